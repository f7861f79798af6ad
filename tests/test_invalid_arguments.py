"""Pass invalid types and values to each parameter, one at a time."""

import math
from itertools import product

import networkx as nx
import pytest

import nx_exchangeable as nxe

EDGE_CASE_VALUES = [
    None,
    True,
    -1,
    2.5,
    math.nan,
    math.inf,
    10**30,
    "a",
    [],
    {},
    [[1], [1, 2]],
    len,
]
VALID_CALLS = [
    (nxe.power_law, {"gamma": 2.5, "k_min": 1, "k_max": 3}),
    (nxe.exponential, {"scale": 2, "k_min": 1, "k_max": 3}),
    (nxe.weights, {"mapping": {1: 1}}),
    (nxe.empirical, {"degrees_or_graph": [1, 1]}),
    (nxe.exchangeable_graph, {"n": 6, "degree_distribution": {1: 1}, "num_edges": 3, "sweeps": 1}),
    (nxe.exchangeable_multiplex, {"n": 6, "degree_distribution": {1: 1}, "multilinks": [(1,)]}),
    (nxe.exchangeable_simplicial_complex, {"n": 6, "degree_distribution": {1: 1}, "dimension": 2}),
    (nxe.GraphEnsemble(6, {1: 1}).sample, {"seed": 1, "create_using": None}),
    (nxe.from_simplices, {"rows": [(0, 1)], "nodes": None}),
    (nxe.null_model, {"G": nx.path_graph(4), "keep": "degrees", "top_nodes": None, "sweeps": 1}),
    (nxe.significance, {"G": nx.path_graph(4), "statistic": len, "null": "degrees", "samples": 2}),
]
# The EDGE_CASE_VALUES that are valid for each parameter. All others must raise.
ACCEPTED_VALUES = {
    "gamma": [-1, 2.5, 10**30],
    "scale": [2.5, 10**30],
    "k_max": [None, math.inf, 10**30],
    "seed": [None, True, -1, 10**30],
    "rows": [[], {}, [[1], [1, 2]]],
    "statistic": [len],
    **{name: [None] for name in ["num_edges", "sweeps", "create_using", "nodes", "top_nodes"]},
    "samples": [None],
}


@pytest.mark.parametrize(
    ("function", "valid_arguments"), VALID_CALLS, ids=[f.__name__ for f, _ in VALID_CALLS]
)
def test_invalid_argument_raises_documented_error(function, valid_arguments):
    function(**valid_arguments)
    for name, value in product(valid_arguments, EDGE_CASE_VALUES):
        arguments = {**valid_arguments, name: value}
        if value in ACCEPTED_VALUES.get(name, []):
            function(**arguments)
        else:
            with pytest.raises((nxe.ParameterError, nxe.UnfeasibleError, TypeError)):
                function(**arguments)
