"""GitHub: finding an issue's rivals, hearing the maintainers, and posting comments and statuses."""
