"""The sandbox that runs each job in a container of its own, through the engine's socket."""
