"""Degree distributions, edge counts, and degree sequences conditioned on the edge counts."""
