"""Time and memory benchmarks against other libraries: ``python -m benchmarks [suite ...]``."""
