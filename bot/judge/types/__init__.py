"""The frozen values that travel from one stage to the next."""
