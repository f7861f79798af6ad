"""Shared infrastructure: array-based networks, validation, seeds, size limits and exceptions."""
