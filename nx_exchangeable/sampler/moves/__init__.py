"""The moves of the chain. Each is a `Move`, and declares the constraints that it supports."""
