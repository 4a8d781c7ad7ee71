"""Reading changes and test reports, without running anything."""
