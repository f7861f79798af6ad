"""`motif_instances` yields each copy once, lazily, in the order of the pattern's nodes."""

from itertools import combinations, islice

import networkx as nx
import pytest

import nx_exchangeable as nxe
from tests.assertions import assert_interruptible
from tests.motifs import oracle


@pytest.mark.parametrize("induced", [False, True])
@pytest.mark.parametrize("name", ["cycle6", "bowtie", "star4", "G44", "bifan", "id4740"])
def test_instances_of_symmetric_patterns_match_brute_force(name, induced):
    pattern = nxe.motif_graph(name)
    G = nx.disjoint_union(nx.gnp_random_graph(7, 0.5, seed=1, directed=True), nx.DiGraph(pattern))
    instances = list(nxe.motif_instances(G, pattern, induced=induced))
    expected = oracle.iterate_copies(G, pattern, induced)
    assert sorted(map(sorted, instances)) == sorted(map(sorted, expected))
    networkx_instances = nxe.motif_instances(G, pattern, induced=induced, engine="networkx")
    assert sorted(networkx_instances) == sorted(instances)


def test_instances_hold_labels_in_pattern_node_order():
    G = nx.DiGraph([((0, 0), "middle"), ("middle", 7)])
    assert list(nxe.motif_instances(G, nx.DiGraph([(1, 0), (2, 1)]))) == [("middle", 7, (0, 0))]


def test_instances_list_each_large_clique_once():
    instances = nxe.motif_instances(nx.complete_graph(15), "clique13")
    assert sorted(map(sorted, instances)) == list(map(list, combinations(range(15), 13)))


@pytest.mark.parametrize("engine", ["auto", "networkx"])
def test_instances_are_generated_lazily(engine):
    copies = nxe.motif_instances(nx.complete_graph(60), "path9", engine=engine)
    assert len(set(islice(copies, 5))) == 5


def test_motif_instances_validates_motif_before_iteration():
    with pytest.raises(nxe.ParameterError, match="is directed"):
        nxe.motif_instances(nx.path_graph(3), "bifan")
    with pytest.raises(nxe.ParameterError, match="at most 500 nodes"):
        nxe.motif_instances(nx.path_graph(3), "path501")


def test_instance_search_without_matches_is_interruptible():
    G = nx.complete_bipartite_graph(40, 40)
    assert_interruptible(lambda: next(nxe.motif_instances(G, "cycle11")))
