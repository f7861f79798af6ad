"""Estimates of the mixing time."""
