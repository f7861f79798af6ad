"""Null models of an observed network."""
