"""Runs rival patches for one issue and says which to merge, and why."""
