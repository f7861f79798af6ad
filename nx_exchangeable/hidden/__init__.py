"""Ostilli's hidden-variable graphs: distributions of h, kernels, sampling and degree moments."""
