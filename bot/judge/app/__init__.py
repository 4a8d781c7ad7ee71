"""The application: a contest and settings give a verdict. Whatever does I/O is built here and passed in."""
