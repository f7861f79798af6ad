"""Edge and node types in the samples of a null model."""

import networkx as nx
import numpy as np
import pytest

import nx_exchangeable as nxe

pytestmark = pytest.mark.filterwarnings("ignore:too few samples")


def build_signed_graph(directed=False):
    G = nx.gnp_random_graph(25, 0.25, seed=1, directed=directed)
    nx.set_edge_attributes(G, {(u, v): 2.0 if (u - v) % 3 else -0.5 for u, v in G.edges}, "weight")
    nx.set_edge_attributes(G, {(u, v): "xy"[u % 2] for u, v in G.edges}, "kind")
    nx.set_node_attributes(G, {node: "ab"[node < 8] for node in G}, "team")
    return G


def build_multiplex():
    return nxe.from_layers(
        {name: nx.gnp_random_graph(15, 0.3, seed=len(name)) for name in ("a", "bb")}
    )


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    ("null", "types"),
    [
        ("signed_degrees", {"link_type": "sign"}),
        ("degrees", {"link_type": "kind", "node_type": "team"}),
        ("links", {"link_type": "sign"}),
        ("expected_degrees", {"node_type": "team"}),
    ],
)
def test_typed_counts_match_motif_census_of_samples(null, types, directed):
    G, options = build_signed_graph(directed), {"null": null, "samples": 15, "seed": 1}
    result = nxe.motif_significance(G, 3, **types, **options)
    observed = nxe.motif_census(G, 3, **types)
    assert result.table["observed"][lambda counts: counts > 0].to_dict() == observed
    names = list(result.table.index)

    def compute_census(H):
        counts = nxe.motif_census(H, 3, **types)
        assert counts.keys() <= set(names)
        return {name: counts.get(name, 0) for name in names}

    assert result.samples.equals(nxe.significance(G, compute_census, **options).samples)
    by_name = nxe.motif_significance(G, names, induced=True, **types, **options)
    assert result.samples.equals(by_name.samples)


def test_signed_degrees_fix_the_signed_wedges():
    options = {"link_type": "sign", "induced": False, "samples": 20, "seed": 1}
    table = nxe.motif_significance(build_signed_graph(), 3, null="signed_degrees", **options).table
    is_wedge = table.index.str.startswith("wedge")
    assert is_wedge.sum() == 3
    assert ((table["std"] == 0) == is_wedge).all()


def test_layers_can_be_edge_types():
    G = build_multiplex()
    options = {"link_type": "layer", "null": "layer_degrees", "samples": 20, "seed": 1}
    table = nxe.motif_significance(G, 2, **options).table
    assert table["observed"].to_dict() == nxe.motif_census(G, 2, link_type="layer")
    layer_a_sums = table.loc[["edge; link layer: 'a'", "edge; link layer: {'a', 'bb'}"]].sum()
    assert layer_a_sums["mean"] == pytest.approx(layer_a_sums["observed"])
    assert layer_a_sums["std"] > 0


def test_pattern_only_in_observed_or_only_in_samples_gets_row():
    G = nx.disjoint_union(nx.cycle_graph(20), nx.cycle_graph(20))
    G.add_edge(40, 41)
    teams = {node: "abc"[node // 20] for node in G}
    table = nxe.motif_significance(G, 2, node_type=teams, samples=5, seed=1, n_jobs=2).table
    assert table.loc["edge; node type: 'c', 'c'", ["observed", "mean"]].tolist() == [1, 0]
    assert table.loc["edge; node type: 'a', 'b'", "observed"] == 0
    assert table["mean"].sum() == pytest.approx(41)


def test_census_without_motifs_is_empty():
    G = nx.Graph([(0, 1, {"t": 1}), (2, 3, {"t": 2})])
    assert nxe.motif_significance(G, 3, link_type="t", samples=5, seed=1).table.empty


def test_callable_null_supplies_node_types():
    G = nx.Graph(["ab", "bc"])
    nx.set_node_attributes(G, {"a": 1, "b": 0, "c": 0}, "t")

    def build_retyped_graph(seed):
        H = nx.Graph(["bc", "ab"])
        nx.set_node_attributes(H, {"a": 0, "b": 0, "c": 1}, "t")
        return H

    options = {"node_type": "t", "null": build_retyped_graph, "samples": 2, "by_node": True}
    table = nxe.motif_significance(G, "edge; node t: 0, 1", **options).table
    assert np.array_equal(table[["observed", "mean"]].T, [[1, 1, 0], [0, 1, 1]])


def test_invalid_type_arguments_raise_parameter_error():
    G = build_signed_graph()
    with pytest.raises(nxe.ParameterError, match="link_type='sort' is not among"):
        nxe.motif_significance(build_multiplex(), 3, link_type="sort")
    with pytest.raises(nxe.ParameterError, match="by name"):
        nxe.motif_significance(G, 3, link_type="kind", by_node=True)
    with pytest.raises(nxe.ParameterError, match="parallel edges of G differ in link_type='kind'"):
        nxe.motif_significance(
            nx.MultiGraph([*G.edges(data=True), (*next(iter(G.edges)), {"kind": "z"})]),
            3,
            link_type="kind",
        )
    nx.set_edge_attributes(G, {(u, v): (-1) ** u for u, v in G.edges}, "sign")
    with pytest.raises(nxe.ParameterError, match="pass weight='sign'"):
        nxe.motif_significance(G, 3, link_type="sign", null="signed_degrees")
