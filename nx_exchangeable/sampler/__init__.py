"""The sampler: from an edge schema and its degrees to edges."""
