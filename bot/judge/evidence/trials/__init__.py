"""The table of trials: `sources` name inputs, `engine` runs them, and `table` gives the rows."""
