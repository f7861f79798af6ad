"""Exact counts of small connected patterns.

`api` holds the public functions. They parse the motifs with `patterns`, and `counter` assigns each
motif to an engine: `undirected_engine`, which evaluates `formulas` on `local_counts`;
`typed_engine`, for directions and types; or one of the `matchers`, which enumerate copies.
`orbit_tables` evaluates the same formulas per node.
"""
