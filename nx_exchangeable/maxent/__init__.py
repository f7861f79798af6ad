"""Maximum-entropy models: independent edges that match counts, such as degrees, in expectation.

`newton` fits the parameters. Sums over the possible edges come from `edge_classes`, which
enumerates them by class, or from `block_solver`, whose cost is linear in the number of degree
classes. `degree_classes` builds the edge classes of a graph, and `forced_pairs` finds the node
pairs whose adjacency the degrees determine.
"""
