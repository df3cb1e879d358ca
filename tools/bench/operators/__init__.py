"""Each operator and each family of functions alone."""
