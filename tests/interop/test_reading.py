"""Inputs that a reader could get silently wrong. Each has one right result, or is an error."""

import io
import re
import warnings

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nx_exchangeable as nxe

KARATE, MISERABLES = nx.karate_club_graph(), nx.les_miserables_graph()
EDGES, ADJACENCY = nx.to_pandas_edgelist(KARATE), nx.to_pandas_adjacency(KARATE, dtype=int)
PAW = np.array([[0, 1, 1, 0], [1, 0, 1, 0], [1, 1, 0, 1], [0, 0, 1, 0]])
COUNTS = pd.DataFrame(
    np.random.default_rng(1).poisson(1.5, (12, 7)), columns=[f"bee {i}" for i in range(7)]
)
VISITS = COUNTS.rename("plant {}".format).stack().rename_axis(["plant", "insect"]).rename("visits")
VISITS = VISITS[VISITS > 0].reset_index()
MELTED_PIVOT = (
    EDGES.pivot(index="source", columns="target", values="weight")
    .reset_index()
    .melt("source", value_name="weight")
)
NAMED_EDGES = nx.to_pandas_edgelist(MISERABLES)
TIME = 1_400_000_000
RATINGS = np.array(
    [(1, 2, 5, TIME), (2, 3, -1, TIME), (3, 1, 2, TIME), (3, 4, 1, TIME), (4, 5, 3, TIME)]
)
CONFUSION = np.array([[50, 3, 2, 1], [4, 60, 5, 2], [1, 6, 40, 3], [2, 1, 7, 55]])
UNDIRECTED = {"directed": False}


def read_text(text, **options):
    return pd.read_csv(io.StringIO(text), **options)


def count_edges_and_triangles(G, **options):
    return tuple(nxe.motif_counts(G, ["edge", "triangle"], **options).values())


def list_both_directions(frame):
    return pd.concat([frame, frame.rename(columns={"source": "target", "target": "source"})])


def raise_one_cell():
    matrix = ADJACENCY.to_numpy(float, copy=True)
    matrix[0, 1] += 0.01
    return matrix


def sample_totals(G, **options):
    return nxe.null_model(G, "totals", **options).sample(1)


def sum_weights(G):
    return nxe.null_model(G).sample(1, nx.Graph).size("weight")


@pytest.mark.parametrize(
    "names",
    [("src", "dst"), (" Source", "TARGET "), ("from_id", "to_id"), ("u", "v"), ("Node1", "Node2")],
)
def test_usual_endpoint_names_select_edge_list(names):
    frame = EDGES.assign(t=TIME).set_axis([*names, "weight", "t"], axis=1)
    for G in frame, frame.iloc[:, ::-1]:
        assert count_edges_and_triangles(G, **UNDIRECTED) == (78, 45)


#: The input, its options, a pattern of the error, and the number of calls that it advises.
AMBIGUOUS_INPUTS = {
    "unnamed rows": (RATINGS, {}, "edge list.*biadjacency", 2),
    "unnamed arcs": (RATINGS, {"directed": True}, "edge list.*biadjacency", 2),
    "three columns": (EDGES.to_numpy(), UNDIRECTED, "layers.*hyperedges", 4),
    "two rows": (EDGES.to_numpy()[:, :2].T, UNDIRECTED, "edge index", 2),
    "two by two": (np.array([[0, 1], [1, 2]]), {}, "adjacency", 3),
    "header only": (pd.DataFrame(PAW, columns=list("abcd")), {}, "labels differ", 2),
    "R names": (pd.DataFrame(PAW, range(1, 5), ["V1", "V2", "V3", "V4"]), {}, "labels differ", 2),
    "shared labels": (ADJACENCY.iloc[:30, 3:], {}, "share some labels", 2),
    "confusion matrix": (CONFUSION, {}, "diagonal", 2),
    "pivot": (VISITS.pivot(index="plant", columns="insect", values="visits"), {}, "NaN", 2),
    "one cell raised": (raise_one_cell(), UNDIRECTED, "4.01 and 4.0", 3),
    "count column": (EDGES.rename(columns={"weight": "visits"}), UNDIRECTED, "'visits'", 2),
    "unusual names": (VISITS, UNDIRECTED, "source='plant', target='insect'", 1),
    "text column": ([(*edge, "x") for edge in KARATE.edges], UNDIRECTED, "source=0, target=1", 1),
    "three nodes": (EDGES.set_axis(["node1", "node2", "node3"], axis=1), UNDIRECTED, "hyper", 2),
    "two pairs": (
        EDGES.iloc[:, [0, 1, 1, 0]].set_axis(["src", "dst", "i", "j"], axis=1),
        UNDIRECTED,
        "'i'",
        2,
    ),
    "melted values": (
        ADJACENCY.rename_axis("source").reset_index().melt("source", var_name="target"),
        UNDIRECTED,
        "every pair.*'value'",
        1,
    ),
    "melted pivot": (MELTED_PIVOT, {"directed": True}, "every pair.*NaN", 2),
    "nearly mirrored": (list_both_directions(EDGES)[1:], UNDIRECTED, "nearly every edge", 3),
    "numbered rows": (COUNTS.rename_axis("site").reset_index(), {}, "'site'.*row labels", 1),
    "numeric header": (read_text(COUNTS.to_csv(header=False, index=False)), {}, "first row", 1),
    "edge list total": (
        pd.DataFrame([*NAMED_EDGES.to_numpy(), ("all", "edges", 820)], columns=NAMED_EDGES.columns),
        UNDIRECTED,
        "sum of the others",
        1,
    ),
    "totals row": (pd.concat([COUNTS, COUNTS.sum().to_frame("All").T]), {}, "'All'.*sum", 1),
    "totals column": (COUNTS.assign(total=COUNTS.sum(axis=1)), {}, "'total'.*sum", 1),
    "unmarked bipartite": (nx.Graph(nx.complete_bipartite_graph(6, 7).edges), {}, "odd", 2),
}


def list_advised_calls(error):
    return re.findall(r"parse_network\(G[^()]*\)", str(error))


@pytest.mark.parametrize("name", AMBIGUOUS_INPUTS)
def test_advice_of_ambiguity_error_works(name):
    G, options, pattern, num_calls = AMBIGUOUS_INPUTS[name]
    with pytest.raises(nxe.ParameterError, match=pattern) as caught:
        sample_totals(G, **options)
    calls = list_advised_calls(caught.value)
    assert len(calls) == num_calls
    for call in calls:
        network = eval(call, {"parse_network": nxe.parse_network, "G": G})
        if name == "unusual names":  # only now can it be seen to be bipartite
            network = nxe.parse_network(network, structure="bipartite")
        assert type(nxe.null_model(network).sample(1)) is type(G)


def test_selected_format_gives_intended_network():
    parse = nxe.parse_network
    assert count_edges_and_triangles(parse(RATINGS, format="edge_list", **UNDIRECTED)) == (5, 1)
    for name in "header only", "R names":
        G = AMBIGUOUS_INPUTS[name][0]
        assert count_edges_and_triangles(parse(G, format="adjacency")) == (4, 1)
    overlapping = parse(ADJACENCY.iloc[:30, 3:], format="adjacency", **UNDIRECTED)
    expected = nx.Graph(edge for edge in KARATE.to_directed().edges if edge[0] < 30 and edge[1] > 2)
    assert nxe.motif_census(overlapping, 3) == nxe.motif_census(expected, 3)
    sample = sample_totals(parse(CONFUSION, format="biadjacency"))
    assert sample.sum(axis=1).tolist() == [56, 71, 50, 65]
    pivot = AMBIGUOUS_INPUTS["pivot"][0]
    sample = sample_totals(parse(pivot, missing="absent"))
    assert sample.sum().equals(pivot.sum())
    assert not sample.isna().equals(pivot.isna())
    assert sample_totals(parse(pivot, missing="unknown")).isna().equals(pivot.isna())


@pytest.mark.parametrize(("duplicates", "factor"), [("sum", 2), ("mean", 1), ("max", 1)])
def test_duplicates_selects_how_weights_combine(duplicates, factor):
    network = nxe.parse_network(raise_one_cell(), directed=False, duplicates=duplicates)
    extra = 0.005 if duplicates == "mean" else 0.01
    assert sum_weights(network) == pytest.approx(factor * 231 + extra, abs=1e-9)


@pytest.mark.parametrize(
    ("G", "pattern"),
    [
        (read_text(pd.DataFrame(PAW).to_csv()), "'Unnamed: 0'.*index_col=0"),
        (read_text(COUNTS.to_csv()), "'Unnamed: 0'.*index_col=0"),
        (read_text(COUNTS.rename_axis("site").to_csv()), "'site'.*index_col=0"),
        (read_text(EDGES.to_csv(sep=";", index=False)), "sep=';'"),
        (read_text(EDGES.to_csv(sep="\t", index=False)), r"sep='\\t'"),
        (read_text(EDGES.to_csv(header=False, index=False)), "header=None"),
        (read_text(EDGES.to_csv(index=False), header=None), "looks like a header"),
        (
            read_text((EDGES / [1, 1, 8]).to_csv(sep=";", decimal=","), sep=";").iloc[:, 1:],
            "decimal",
        ),
        (COUNTS.rename("plant {}".format).assign(note="x"), "'note'. hold text"),
        (read_text(COUNTS.to_csv(sep=";"), index_col=0), "sep=';'"),
        (list(KARATE.edges(data=True)), r"dict.*networkx.Graph\(G\)"),
        (read_text("Table 1,,\n" + EDGES.to_csv(index=False)), "skiprows"),
        (sparse.coo_array(([1, 1], ([0, 1], [1, 0])), (2 * 10**9,) * 2), "memory|limit"),
    ],
)
def test_misread_file_error_names_remedy(G, pattern):
    with pytest.raises(nxe.ParameterError, match=pattern):
        nxe.motif_counts(G, "triangle", **UNDIRECTED)


def test_trailing_commas_are_ignored():
    text = COUNTS.to_csv(index=False).replace("\n", ",\n")
    tables = [
        nxe.significance(x, "nodf", samples=5, seed=1).table for x in (read_text(text), COUNTS)
    ]
    pd.testing.assert_frame_equal(*tables)


@pytest.mark.parametrize("shape", [(400, 4), (30, 9), (9, 30), (5, 4), (50, 2), (50, 3), (2, 50)])
def test_binary_matrix_of_any_shape_is_biadjacency(shape):
    matrix = np.random.default_rng(1).integers(0, 2, shape)
    assert nxe.motif_counts(matrix, "edge") == {"edge": matrix.sum()}


@pytest.mark.parametrize("shape", [(400, 4), (2000, 6), (30, 9), (9, 30)])
def test_count_matrix_of_any_shape_is_biadjacency(shape):
    matrix = np.random.default_rng(1).poisson(2, shape)
    assert nxe.motif_counts(matrix, "edge") == {"edge": np.count_nonzero(matrix)}


@pytest.mark.parametrize(
    "columns",
    [
        pd.cut([5, 15, 25, 35], [0, 10, 20, 30, 40]).categories,
        pd.IntervalIndex.from_tuples([(0, 3), (1, 4), (2, 5), (3, 6)]),
        pd.MultiIndex.from_product([[1, 2], [3, 4]]),
        range(2011, 2015),
    ],
)
def test_square_frame_with_other_column_labels_is_biadjacency(columns):
    frame = pd.DataFrame(CONFUSION, range(1, 5), columns)
    assert sample_totals(frame).sum(axis=1).tolist() == [56, 71, 50, 65]


def test_padded_ids_are_stripped():
    frame = read_text("a , b\nb , c\nc , a\n", header=None)
    assert nxe.motif_degrees(frame, "triangle", **UNDIRECTED).to_dict() == dict.fromkeys("abc", 1)


def test_melted_matrix_keeps_only_nonzero_rows():
    frame = nx.to_pandas_adjacency(nx.path_graph("abcd")).rename_axis("source").reset_index()
    melted = frame.melt("source", var_name="target", value_name="weight")
    assert count_edges_and_triangles(melted, **UNDIRECTED) == (3, 0)
    assert nxe.null_model(melted, **UNDIRECTED).sample(1).shape == melted.shape


def test_edges_listed_in_both_directions_count_once():
    once = nx.to_pandas_edgelist(MISERABLES)
    twice = list_both_directions(once)
    options = {"null": "totals", "samples": 10, "seed": 1, **UNDIRECTED}
    tables = [nxe.significance(G, "clustering", **options).table for G in (once, twice)]
    pd.testing.assert_frame_equal(*tables)
    sample = sample_totals(twice, **UNDIRECTED)
    assert sample.groupby("source").weight.sum().to_dict() == dict(
        MISERABLES.degree(weight="weight")
    )


def test_symmetric_edge_index_keeps_its_shape():
    edge_index = np.array(KARATE.to_directed().edges).T
    network = nxe.parse_network(edge_index, format="edge_index", num_nodes=36, **UNDIRECTED)
    assert nxe.motif_degrees(network, "edge").tolist() == [*dict(KARATE.degree).values(), 0, 0]
    sample = nxe.null_model(network).sample(1)
    assert sample.shape == (2, 156)
    assert set(zip(*sample, strict=True)) == set(zip(*sample[::-1], strict=True))


@pytest.mark.parametrize("name", ["WEIGHT", " weight"])
def test_weight_column_matches_in_any_case_and_padding(name):
    assert sample_totals(EDGES.rename(columns={"weight": name}), **UNDIRECTED)[name].sum() == 231


def test_totals_use_multiplicity_of_unweighted_edges():
    G = nx.MultiGraph(5 * [(0, 1)] + 3 * [(1, 2)] + [(2, 3), (0, 3), (0, 2)])
    assert dict(sample_totals(G).degree(weight="weight")) == {0: 7, 1: 8, 2: 5, 3: 2}


def test_differing_attribute_of_repeated_rows_is_combined_or_warned_of():
    rows = pd.DataFrame({"source": list("aabc"), "target": list("bbcd"), "amount": [1, 2, 4, 8]})
    assert nxe.null_model(rows, directed=True, weight="amount").sample(1).amount.sum() == 15
    with pytest.warns(UserWarning, match="'amount'"):
        nxe.null_model(rows, directed=True)
    with warnings.catch_warnings(action="error"):
        nxe.motif_significance(rows, directed=True, samples=500)


def test_parallel_weights_do_not_overflow():
    rows = pd.DataFrame({"source": [0, 0], "target": [1, 1], "weight": np.float16([2048, 1])})
    assert nxe.null_model(rows, directed=True).sample(1).weight.tolist() == [2049]
    with pytest.raises(nxe.ParameterError, match="overflows int64"):
        nxe.null_model(rows.assign(weight=2**62), directed=True)


def test_adjacency_diagonal_may_be_infinite():
    with np.errstate(divide="ignore"):
        matrix = np.arctanh(np.where(np.eye(4), 1, PAW / 2))
    assert np.isfinite(nxe.null_model(matrix).sample(1)).all()


def test_partly_weighted_edge_list_matches_its_graph():
    G = nx.Graph([(0, 1, {"weight": 2.5}), (1, 2), (2, 3)])
    assert sum_weights(nxe.parse_network(nx.to_pandas_edgelist(G), **UNDIRECTED)) == 4.5


def test_one_node_simplex_is_kept():
    K = nxe.from_simplices([(0,), (1, 2, 3), (3, 4, 5)])
    for complex_ in K, nxe.null_model(K).sample(1):
        assert sorted(map(len, nxe.simplices(complex_))) == [1, 3, 3]
        assert (0,) in nxe.simplices(complex_)


def test_weight_column_is_never_read_as_node_of_simplex():
    with pytest.raises(nxe.ParameterError, match="could be an edge list"):
        nxe.simplices(EDGES)


def test_negative_gudhi_vertices_are_kept():
    tree = pytest.importorskip("gudhi").SimplexTree()
    for start in range(-20, -12):
        tree.insert([start, start + 1, start + 2])
    assert list(nxe.null_model(tree).sample(1).get_skeleton(0)) == list(tree.get_skeleton(0))


def test_string_dtype_rows_are_read():
    rows = np.array([["a", "b"], ["b", "c"], ["c", "a"], ["c", "d"]], np.dtypes.StringDType())
    assert count_edges_and_triangles(rows, **UNDIRECTED) == (4, 1)
    assert nxe.null_model(rows, **UNDIRECTED).sample(1).dtype == rows.dtype


@pytest.mark.parametrize("dtype", ["float16", ">f8", ">i4"])
def test_unusual_dtypes_convert_to_usable_output(dtype):
    null = nxe.null_model(ADJACENCY.to_numpy().astype(dtype))
    matrix = null.sample(1, sparse.csr_array)
    assert (matrix @ np.ones(34)).sum() == 2 * 231
    assert null.sample(1, pd.DataFrame).groupby("source").weight.sum().sum() == 231


def test_per_node_results_have_same_nodes():
    rows = np.array([[0, 1], [1, 2], [2, 0], [2, 5]])
    degrees = nxe.motif_degrees(rows, "edge", **UNDIRECTED)
    assert degrees.to_dict() == {0: 2, 1: 2, 2: 3, 5: 1}
    assert nxe.orbit_counts(rows, **UNDIRECTED).index.equals(degrees.index)


def test_input_and_its_attributes_are_never_changed():
    G = nx.karate_club_graph()
    G.graph |= {"sweeps": "mine", "log": []}
    G.nodes[0]["log"], G.edges[0, 1]["log"] = [], []

    def append_to_logs(H):
        logs = [H.graph["log"], H.nodes[0]["log"], *nx.get_edge_attributes(H, "log").values()]
        for log in logs:
            log.append(1)
        return sum(map(len, logs))

    result = nxe.significance(G, append_to_logs, samples=3, seed=1)
    assert [result.table.observed.item(), *result.samples.statistic] == [3] * 4
    assert G.graph["log"] == G.nodes[0]["log"] == G.edges[0, 1]["log"] == []
    assert nxe.null_model(G).sample(1).graph["sweeps"] == "mine"


@pytest.fixture
def shuffled_graph(gt):
    rng = np.random.default_rng(1)
    g = gt.Graph(rng.permutation(KARATE.edges), directed=False)
    return g, g.new_ep("int", vals=rng.integers(1, 9, 78))


def test_observed_value_uses_edge_indices_of_input(shuffled_graph):
    g, weights = shuffled_graph

    def sum_squared_strengths(h):
        return (h.degree_property_map("total", h.own_property(weights)).a ** 2).sum()

    table = nxe.significance(g, sum_squared_strengths, samples=5, seed=1).table
    assert table.observed.item() == sum_squared_strengths(g)
    assert "parsed" not in table


def test_property_maps_match_attribute_names(gt, shuffled_graph):
    g, weights = shuffled_graph
    signs, clubs = g.new_ep("int", vals=weights.a % 2), g.new_vp("int", vals=np.arange(34) // 17)
    named = g.copy()
    for name, x in {"weight": weights, "sign": signs, "club": clubs}.items():
        named.properties[x.key_type(), name] = named.own_property(x).copy()
    sample, expected = sample_totals(g, weight=weights), sample_totals(named)
    assert np.array_equal(*(h.get_edges([h.ep.weight]) for h in (sample, expected)))
    by_map, by_name = {"link_type": signs, "node_type": clubs}, {"link_type": "sign"}
    by_name["node_type"] = "club"
    inputs = (g, by_map), (named, by_name)
    assert np.array_equal(*(list(nxe.motif_census(h, 3, **x).values()) for h, x in inputs))
    by_map["weight"] = weights
    tables = [nxe.motif_significance(h, 3, samples=5, seed=1, **x).table for h, x in inputs]
    assert np.array_equal(*(table.to_numpy() for table in tables), equal_nan=True)
    expected = nxe.null_model(named, groups="club").sample(1).get_edges()
    block_state = pytest.importorskip("graph_tool.inference").BlockState(g, b=clubs)
    for groups in clubs, block_state, clubs.a[:, None]:
        assert np.array_equal(nxe.null_model(g, groups=groups).sample(1).get_edges(), expected)


@pytest.mark.parametrize(
    ("G", "options"),
    [
        *((KARATE, {name: x}) for name, x in [("format", "adjacency"), ("num_nodes", 40)]),
        (KARATE, {"missing": "absent"}),
        (ADJACENCY, {"num_nodes": 40}),
        (EDGES, {"num_nodes": 10, **UNDIRECTED}),
        (EDGES, {"source": "a", "target": "b", **UNDIRECTED}),
        (EDGES, {"missing": "absent", **UNDIRECTED}),
        (EDGES, {"weight": "strength", **UNDIRECTED}),
        (EDGES, {"format": "csv"}),
    ],
)
def test_option_that_does_not_apply_is_rejected(G, options):
    with pytest.raises(nxe.ParameterError, match=next(iter(options))):
        nxe.parse_network(G, **options)


def test_parsed_network_is_accepted_as_pattern():
    square = nxe.parse_network([(0, 1), (1, 2), (2, 3), (3, 0)], **UNDIRECTED)
    expected = nxe.motif_counts(KARATE, {"square": nx.cycle_graph(4)})
    assert nxe.motif_counts(KARATE, {"square": square}) == expected
    assert nxe.motif_counts(KARATE, square) == {square: expected["square"]}


def test_repr_describes_what_was_read():
    rows = pd.concat([EDGES, EDGES[:2], EDGES[:1].assign(target=0)])
    text = repr(nxe.parse_network(rows, **UNDIRECTED))
    parts = (
        "34 nodes and 78 edges",
        "'edge_list'",
        "weight: 'weight'",
        "1 self-loops and 2 parallel",
    )
    assert [part for part in parts if part not in text] == []


def test_unsupported_type_error_gives_qualified_name():
    with pytest.raises(TypeError, match=r"got polars\..*LazyFrame"):
        nxe.parse_network(pytest.importorskip("polars").LazyFrame())
