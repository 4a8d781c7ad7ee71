"""Carries out the runs that the planner wants: from the cache, in a sandbox, or from other runners' shards."""
