"""The issue's own examples, run on the base and on each candidate."""
