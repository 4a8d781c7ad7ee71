"""Evidence becomes scorecards. Pure, and blind to labels, authors and order."""
