"""Measuring how the work of a solution grows with its input."""
