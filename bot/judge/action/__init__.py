"""Judging on GitHub: the Action, and the same work from a terminal."""
