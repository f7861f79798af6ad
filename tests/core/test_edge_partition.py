import networkx as nx
import numpy as np
import pytest

import nx_exchangeable as nxe
from nx_exchangeable import interop
from nx_exchangeable.core.edge_partition import EdgePartition
from nx_exchangeable.core.row_operations import simplify_network

DIGRAPH = nx.gnp_random_graph(12, 0.4, seed=1, directed=True)
MULTIPLEX = nxe.from_layers([nx.gnp_random_graph(12, p, seed=1) for p in (0.5, 0, 0.3)])


@pytest.mark.parametrize(
    ("G", "options", "stub_class_counts"),
    [
        (nx.karate_club_graph(), {}, [1]),
        (DIGRAPH, {}, [2]),
        (DIGRAPH, {"mutual_pairs": True}, [3]),
        (nx.davis_southern_women_graph(), {}, [2]),
        (nx.bipartite.random_graph(5, 6, 0.4, seed=1, directed=True), {}, [4]),
        (MULTIPLEX, {}, [2]),
        (MULTIPLEX, {"independent_layers": True}, [1, 1]),
        (nxe.from_simplices(["abc", "bcd"]), {}, [1]),
    ],
)
def test_join_parts_inverts_split_network(G, options, stub_class_counts):
    network = simplify_network(interop.ParsedInput(G).network)[0]
    partition = EdgePartition.from_network(network, **options)
    assert [schema.num_stub_classes for schema in partition.schemas] == stub_class_counts
    joined = partition.join_parts(partition.split_network(network), {})
    expected = interop.write_network(network, np.ndarray).tolist()
    actual = interop.write_network(joined, np.ndarray).tolist()
    assert sorted(actual) == sorted(expected)


def test_compute_degrees_counts_mutual_pairs_separately():
    network = simplify_network(interop.ParsedInput(DIGRAPH).network)[0]
    partition = EdgePartition.from_network(network, mutual_pairs=True)
    ((out_degrees, in_degrees, mutual_degrees),) = partition.compute_degrees(network)
    for node in DIGRAPH:
        heads, tails = set(DIGRAPH.succ[node]), set(DIGRAPH.pred[node])
        expected = len(heads - tails), len(tails - heads), len(heads & tails)
        assert (out_degrees[node], in_degrees[node], mutual_degrees[node]) == expected
