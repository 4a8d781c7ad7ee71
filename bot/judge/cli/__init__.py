"""The entry points: where I/O is built and handed to the stages."""
