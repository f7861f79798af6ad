"""Significance tests against a null model, with their result type and plots."""
