"""A page and a JSON API over the statistics and the ranking. It takes data only."""
