"""Bianconi's exchangeable ensembles, one module per structure, and their probabilities."""
