"""Finding the examples in an issue."""
