"""The sandboxes that use this machine's toolchains: bubblewrap and the plain process."""
