"""Where contests come from."""
