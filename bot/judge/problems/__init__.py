"""Problem folders: rival solutions to one programming problem, judged on its cases."""
