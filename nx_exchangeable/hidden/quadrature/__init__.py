"""Numerical integration over the hidden variables."""
