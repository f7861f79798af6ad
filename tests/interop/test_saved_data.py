"""Matrices and edge lists as users save them: each gives the original result or a clear error."""

import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nx_exchangeable as nxe

KARATE = nx.karate_club_graph()
ADJACENCY = nx.to_pandas_adjacency(KARATE)
EDGES = nx.to_pandas_edgelist(KARATE)
COUNTS = pd.DataFrame(
    np.random.default_rng(1).poisson(0.8, (8, 11)),
    [f"plant {i}" for i in range(8)],
    [f"bee {i}" for i in range(11)],
)
COUNTS.iloc[0] = 0


def save_and_load_csv(frame, index=True, **options):
    text = frame.to_csv(index=index, **options)
    return pd.read_csv(io.StringIO(text), index_col=0 if index else None)


def run_motif_test(G, **options):
    return nxe.motif_significance(G, 4, samples=5, seed=1, **options)


def get_notes(G, **options):
    return " ".join(nxe.significance(G, len, samples=2, seed=1, **options).notes)


def add_roundoff(array):
    return array / 7 * (1 + 1e-9 * np.random.default_rng(1).random(array.shape))


def add_roundoff_to_zero(frame):
    frame = frame.copy()
    frame.iloc[0, 9] = 1e-17
    return frame


LOWER_TRIANGLE = np.tri(34, dtype=bool)
UNDIRECTED = {"directed": False}


@pytest.mark.parametrize(
    ("G", "options"),
    [
        (save_and_load_csv(ADJACENCY), {}),
        (save_and_load_csv(ADJACENCY.sample(frac=1, random_state=1)), {}),
        (save_and_load_csv(ADJACENCY > 0), {}),
        (save_and_load_csv(add_roundoff(ADJACENCY), float_format="%.6g"), {}),
        (ADJACENCY.astype("Int64"), {}),
        (ADJACENCY.astype(str), {}),
        (add_roundoff_to_zero(ADJACENCY), {}),
        (add_roundoff(ADJACENCY.to_numpy()), {}),
        (ADJACENCY.to_numpy() + np.eye(34), {}),
        (ADJACENCY.mask(np.eye(34, dtype=bool)), {}),
        (ADJACENCY.to_numpy().view(np.matrix), {}),
        (np.triu(ADJACENCY), UNDIRECTED),
        (ADJACENCY.where(LOWER_TRIANGLE), UNDIRECTED),
        (sparse.coo_array(np.tril(ADJACENCY)), UNDIRECTED),
        (sparse.dok_array(ADJACENCY.to_numpy()), {}),
        (save_and_load_csv(EDGES + 1, index=False), UNDIRECTED),
        (save_and_load_csv(EDGES.astype(float), index=False), UNDIRECTED),
        (EDGES.astype("category"), UNDIRECTED),
        (EDGES.astype("Int32"), UNDIRECTED),
        (EDGES.astype(str), UNDIRECTED),
        (EDGES.rename(columns=str.title), UNDIRECTED),
        (EDGES.iloc[:, :2].set_axis(["a", "b"], axis=1) * 10**11 - 5, UNDIRECTED),
        (EDGES.to_numpy(), {"structure": "graph", **UNDIRECTED}),
        (EDGES.to_numpy()[:, :2].T, {"structure": "graph", **UNDIRECTED}),
        (EDGES.to_numpy()[:, :2].astype(str), UNDIRECTED),
        ([(u + 2**70, v + 2**70) for u, v in KARATE.edges], UNDIRECTED),
        ([((u, "x"), (v, "x")) for u, v in KARATE.edges], UNDIRECTED),
        (set(KARATE.edges), UNDIRECTED),
        (KARATE.edges, UNDIRECTED),
        (nx.MultiGraph(KARATE).edges, UNDIRECTED),
        (nx.DiGraph(list(KARATE.edges)), UNDIRECTED),
    ],
)
def test_saved_input_matches_original_graph(G, options):
    pd.testing.assert_frame_equal(run_motif_test(G, **options).table, run_motif_test(KARATE).table)
    sample = nxe.null_model(G, **options).sample(1)
    expected = nxe.motif_census(nxe.null_model(KARATE).sample(1), 4)
    assert run_motif_test(sample, **options).table.observed.to_dict() == expected
    if hasattr(G, "shape"):
        assert (type(sample), sample.shape) == (type(G), G.shape)
    if isinstance(G, pd.DataFrame) and "category" not in G.dtypes.astype(str).tolist():
        assert sample.dtypes.equals(G.dtypes) or G.dtypes.iloc[0] == "str"


def test_biadjacency_sample_preserves_labels_and_binary_margins():
    biadjacency = save_and_load_csv(
        COUNTS.astype(float).reindex(["none", *COUNTS.index], fill_value=0.0)
    )
    biadjacency["no bee"] = 0
    sample = nxe.null_model(biadjacency).sample(1)
    assert sample.dtypes.equals(biadjacency.dtypes)
    for axis in 0, 1:
        pd.testing.assert_series_equal(
            (sample > 0).sum(axis=axis), (biadjacency > 0).sum(axis=axis)
        )
    assert sorted(sample.to_numpy().flat) == sorted(biadjacency.to_numpy().flat)
    assert not sample.equals(biadjacency)


def test_square_frame_with_disjoint_labels_is_biadjacency():
    assert nxe.null_model(COUNTS.iloc[:, :8]).structure == "bipartite"
    square = COUNTS.to_numpy()[:, :8]
    assert nxe.null_model(square, directed=True).num_nodes == 8
    assert nxe.null_model(square, structure="bipartite").num_nodes == 16


def test_label_on_both_axes_gives_two_nodes():
    biadjacency = COUNTS.set_axis(range(1, 9)).set_axis(range(1, 12), axis=1)
    assert "8 labels, such as 1, name both" in get_notes(biadjacency)
    assert nxe.motif_degrees(biadjacency, "wedge").index[[0, 8]].tolist() == [
        ("row", 1),
        ("column", 1),
    ]


MISSING_MASK = np.zeros(COUNTS.shape, bool)
MISSING_MASK[0, [2, 5]] = True


@pytest.mark.parametrize(
    ("biadjacency", "get_missing_mask"),
    [
        (save_and_load_csv(COUNTS.mask(MISSING_MASK)), pd.DataFrame.isna),
        (COUNTS.astype("Int64").mask(MISSING_MASK), pd.DataFrame.isna),
        (COUNTS.mask(MISSING_MASK).to_numpy(), np.isnan),
        (np.ma.array(COUNTS, mask=MISSING_MASK), np.ma.getmaskarray),
        (sparse.csr_array(COUNTS.mask(MISSING_MASK).to_numpy()), lambda x: np.isnan(x.toarray())),
    ],
)
def test_missing_entries_are_non_edges_and_stay_missing(biadjacency, get_missing_mask):
    zero_filled = COUNTS.mask(MISSING_MASK, 0)
    assert nxe.motif_census(biadjacency, 4) == nxe.motif_census(zero_filled, 4)
    inputs = []
    result = nxe.significance(biadjacency, lambda x: inputs.append(x) or 0, samples=5, seed=1)
    assert "2 node pairs are unknown" in str(result)
    assert all(np.array_equal(get_missing_mask(x), MISSING_MASK) for x in inputs)
    assert str(getattr(inputs[-1], "dtypes", 0)) == str(getattr(biadjacency, "dtypes", 0))


def test_missing_entry_keeps_symmetric_matrix_undirected():
    matrix = ADJACENCY.to_numpy(copy=True)
    matrix[0, 1] = matrix[0, 9] = np.nan  # the transposed entries are an edge and a non-edge
    assert nxe.motif_census(matrix, 3) == nxe.motif_census(KARATE, 3)
    assert "1 node pairs are unknown" in get_notes(matrix)


def test_triangular_matrix_sample_uses_same_triangle():
    sample = nxe.null_model(ADJACENCY.where(LOWER_TRIANGLE), directed=False).sample(1)
    assert np.array_equal(sample.isna(), ~LOWER_TRIANGLE)
    assert sample.sum().sum() == KARATE.size("weight")


def test_parallel_edges_sum_weights_and_are_reported():
    rows = pd.DataFrame({"source": list("abac"), "target": list("bacc"), "weight": np.uint8(200)})
    result = nxe.significance(rows, lambda x: x.weight.max(), directed=False, samples=2)
    assert result.table[["observed", "parsed"]].to_numpy().tolist() == [[200, 400]]
    for fragment in "edge list", "1 self-loops and 1 parallel", "sum", "at random":
        assert fragment in str(result)
    arcs = np.array([[0, 2, 0], [3, 0, 1], [0, 0, 0]])
    assert nxe.null_model(arcs, directed=False).sample(1).max() == 5
    assert "Edge directions were ignored" in get_notes(arcs, directed=False)
    assert "edge attributes were ignored" in str(run_motif_test(KARATE))
    assert "edge attributes" not in str(run_motif_test(nx.petersen_graph()))


def test_edge_list_columns_are_permuted_jointly_with_their_dtypes():
    rows = EDGES.assign(
        weight=EDGES.index + 1,
        when=pd.date_range("2020-01-01", periods=78),
        kind=pd.Categorical(["x", "y", None] * 26),
        note=[f"edge {i}" for i in range(78)],
        count=pd.array([1, None] * 39, "Int64"),
    )
    sample = nxe.null_model(rows, directed=False).sample(1).sort_values("weight", ignore_index=True)
    pd.testing.assert_frame_equal(sample.iloc[:, 2:], rows.iloc[:, 2:])


def test_bipartite_edge_list_keeps_node_sets_in_their_columns():
    rows = COUNTS.set_axis(range(8)).stack().rename_axis(["source", "target"]).rename("visits")
    rows = rows[rows > 0].reset_index()
    null = nxe.null_model(rows, directed=False, structure="bipartite", weight="visits")
    sample = null.sample(1)
    assert sample.dtypes.equals(rows.dtypes)
    assert all(sorted(sample[name]) == sorted(rows[name]) for name in rows)
    assert null.sample(1, sparse.csr_array).sum() == 2 * rows.visits.sum()


def test_string_and_missing_weights_are_converted():
    G = nx.Graph([(0, 1, {"weight": "2.5"}), (1, 2, {"weight": 3}), (2, 3)])
    result = nxe.significance(G, lambda H: H.size("weight"), samples=2)
    assert result.samples.statistic.tolist() == [6.5, 6.5]
    assert "1 edges without a weight have weight 1" in str(result)


def test_large_ids_are_exact_in_mixed_dtype_columns():
    ids = [2**60, 2**60 + 1, 2**60 + 2]
    frame = pd.DataFrame({"a": np.array(ids, np.uint64), "b": np.roll(ids, 1)})
    counts = nxe.motif_counts(frame, ["edge", "triangle"], directed=False)
    assert counts == {"edge": 3, "triangle": 1}
    assert nxe.null_model(frame, directed=True).sample(1).dtypes.equals(frame.dtypes)
    for floats in frame.astype(float), frame.to_numpy(), frame.astype({"b": float}):
        with pytest.raises(nxe.ParameterError, match=r"below 2\*\*53"):
            nxe.motif_counts(floats, "triangle", directed=False)


def test_motif_degrees_of_frame_is_series_indexed_by_id():
    by_node = nxe.motif_degrees(EDGES.iloc[:, :2] + 10**10, "triangle", directed=False)
    assert by_node.to_dict() == {v + 10**10: x for v, x in nx.triangles(KARATE).items()}


def test_masked_rows_are_dropped():
    rows = np.ma.array([[0, 1], [1, 2], [2, 0], [2, 3]], mask=[[0, 0], [0, 0], [0, 1], [0, 0]])
    assert nxe.motif_census(rows, 3, directed=False) == {"wedge": 2, "triangle": 0}
    assert "1 masked rows" in get_notes(rows, directed=False)


def test_canceling_duplicates_and_explicit_zeros_are_non_edges():
    coo = sparse.coo_array(([1, -1, 0, 1], ([0, 0, 0, 1], [1, 1, 2, 2])), (3, 3))
    csr = sparse.csr_array((coo.data, coo.col, [0, 3, 4, 4]), (3, 3))
    for matrix in coo, csr:
        assert nxe.motif_counts(matrix, "edge", directed=False) == {"edge": 1}
        assert matrix.nnz == 4


TRIPLES = EDGES.to_numpy()


@pytest.mark.parametrize(
    ("G", "options", "pattern"),
    [
        (EDGES, {}, "directed=True or directed=False"),
        (np.triu(ADJACENCY), {}, "triangular.*directed=True"),
        (TRIPLES, UNDIRECTED, "'edge_list'.*'multiplex'.*'hyperedges'.*'biadjacency'"),
        (pd.DataFrame(TRIPLES), UNDIRECTED, "'edge_list'.*'hyperedges'.*'biadjacency'"),
        ([(0, 1, 2), (1, 2, 3), (2, 0, 1)], UNDIRECTED, "'edge_list'.*'hyperedges'"),
        (TRIPLES[:, :2].T, UNDIRECTED, "ambiguous.*'edge_index'.*'biadjacency'"),
        (np.ones((2, 2)), {}, "'edge_list'.*'adjacency'.*'biadjacency'"),
        (np.arange(5), UNDIRECTED, r"shape \(5,\)"),
        (pd.read_csv(io.StringIO(COUNTS.to_csv())), {}, "'Unnamed: 0'.*index_col=0"),
        (ADJACENCY.rename(index={33: "x"}), {}, "share some labels.*'x' is only on one axis"),
        (COUNTS.rename(index={"plant 1": "plant 0"}), {}, "duplicate 'plant 0'"),
        (COUNTS, {"directed": True}, "ambiguous.*'edge_list'.*'biadjacency'"),
        (EDGES.mask(EDGES == 33), UNDIRECTED, r"row \d+, \(8, nan\), has a missing id"),
        ([("a", "b"), ("b", None), ("a", "c")], UNDIRECTED, r"\('b', None\), has a missing id"),
        (EDGES / 2, UNDIRECTED, "integers; got 0.5"),
        (EDGES.astype({"target": str}), UNDIRECTED, "number in one column and a string"),
        ([(0, 1), (1, 2, 3)], UNDIRECTED, r"lengths \[2, 3\]"),
    ],
)
def test_invalid_input_error_states_cause(G, options, pattern):
    for call in (
        nxe.null_model,
        run_motif_test,
        get_notes,
        lambda G, **x: nxe.motif_census(G, 3, **x),
    ):
        with pytest.raises(nxe.ParameterError, match=pattern):
            call(G, **options)


@pytest.mark.parametrize(
    ("G", "options", "pattern"),
    [
        (EDGES.assign(weight="high"), UNDIRECTED, "'high'.*weight=None"),
        (EDGES.assign(weight=np.nan), UNDIRECTED, r"got nan for the edge \(0, 1\)"),
        (ADJACENCY.replace(4, np.inf), {}, "inf"),
        (KARATE, {"weight": "strength"}, r"'strength'.*\['weight'\]"),
        (nx.MultiGraph([(0, 1, {"layer": ["a", "b"]})]), {}, r"\['a', 'b'\]"),
        (
            COUNTS,
            {"structure": "graph"},
            "no format for structure='graph'.*structure='auto' it could be a biadj",
        ),
        (KARATE, {"structure": "bipartite"}, "odd"),
        (nx.Graph([(0, 1), (2, 3)]), {"structure": "bipartite"}, "2 components.*top_nodes"),
    ],
)
def test_null_model_error_states_cause(G, options, pattern):
    with pytest.raises(nxe.ParameterError, match=pattern):
        nxe.null_model(G, **options)


class UnsupportedIterable:
    def __iter__(self):
        raise AssertionError("an unsupported object was iterated")


@pytest.mark.parametrize(
    "G", [KARATE.degree, UnsupportedIterable(), "graph.csv", {0: [1]}, EDGES.source, None]
)
def test_unsupported_type_error_lists_supported_types(G):
    for call in nxe.null_model, run_motif_test, nxe.simplices, nxe.plot_degree_distribution:
        with pytest.raises(TypeError, match=r"networkx.*Hypergraph.*DataFrame"):
            call(G)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: nxe.exchangeable_graph(4, {1: 1}, directed=x),
        lambda x: nxe.null_model(EDGES, directed=x),
        lambda x: nxe.null_model(KARATE, weight=bool(x) or []),
        lambda x: nxe.motif_counts(EDGES, "wedge", directed=x),
        lambda x: nxe.fixed_degrees(EDGES, directed=x),
        lambda x: nxe.from_layers([EDGES], directed=x),
        lambda x: nxe.plot_degree_distribution(EDGES, directed=x),
        lambda x: nxe.significance(KARATE, len, progress=x),
        lambda x: nxe.motif_significance(KARATE, induced=x),
        lambda x: nxe.null_model(KARATE, layer=[x]),
    ],
)
@pytest.mark.parametrize("value", ["no", 0])
def test_flags_and_attribute_names_reject_wrong_types(call, value):
    with pytest.raises(TypeError, match="must be"):
        call(value)
