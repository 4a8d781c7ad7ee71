"""The planner and the collectors. They read runs and start none."""
