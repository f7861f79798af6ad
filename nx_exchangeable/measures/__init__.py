"""Statistics of one network."""
