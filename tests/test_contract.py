"""Contract tests for every exchangeable ensemble, with both sampling methods."""

import functools
import math
import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
from scipy import sparse, stats

import nx_exchangeable as nxe
from tests.assertions import SIGNIFICANCE_LEVEL, assert_interruptible, compute_chi_square_pvalue
from tests.enumeration import encode_outcome

PMF = {1: 0.4, 2: 0.3, 3: 0.2, 4: 0.1}
JOINT_PMF = {(k, q): PMF[k] * PMF[q] * (2 if k == q else 1) for k in PMF for q in PMF}
MARGINAL_PMF = {k: sum(JOINT_PMF[k, q] for q in PMF) for k in PMF}


def compute_disassortative_correlation(*degrees):
    return 1 + (sum(k * k for k in degrees) - sum(degrees) ** 2 / len(degrees)) / 20


ENSEMBLE_FACTORIES = {
    "simple": lambda n, **options: nxe.GraphEnsemble(n, PMF, **options),
    "correlated": lambda n, **options: nxe.GraphEnsemble(
        n, PMF, correlation=compute_disassortative_correlation, **options
    ),
    "directed": lambda n, **options: nxe.GraphEnsemble(n, PMF, directed=True, **options),
    "directed, joint": lambda n, **options: nxe.GraphEnsemble(
        n, JOINT_PMF, directed=True, **options
    ),
    "bipartite": lambda n, **options: nxe.BipartiteEnsemble(n // 2, n // 2, PMF, PMF, **options),
    "layers": lambda n, **options: nxe.MultiplexEnsemble(n, [PMF, PMF], **options),
    "multilinks": lambda n, **options: nxe.MultiplexEnsemble(
        n, {(1, 0, 0): PMF, (0, 1, 1): PMF}, **options
    ),
    "multilinks, joint": lambda n, **options: nxe.MultiplexEnsemble(
        n, JOINT_PMF, multilinks=[(1, 0, 0), (0, 1, 1)], **options
    ),
    "simplicial": lambda n, **options: nxe.SimplicialEnsemble(n, PMF, **options),
    "simplicial, correlated": lambda n, **options: nxe.SimplicialEnsemble(
        n, PMF, correlation=compute_disassortative_correlation, **options
    ),
    "dimension 1": lambda n, **options: nxe.SimplicialEnsemble(n, PMF, 1, **options),
}

pytestmark = pytest.mark.filterwarnings("ignore:.*reaches degree")


@pytest.fixture(params=ENSEMBLE_FACTORIES)
def structure_name(request):
    return request.param


@pytest.fixture(params=["switching", "hamiltonian"])
def make_ensemble(request, structure_name):
    return functools.partial(ENSEMBLE_FACTORIES[structure_name], method=request.param)


def sample_first_layer(ensemble, seed):
    """Return the edges of one sample; for a multiplex, only those of layer 0."""
    rows = ensemble.sample(seed, np.ndarray)
    return rows[rows[:, 2] == 0, :2] if ensemble.structure == "multiplex" else rows


def compute_endpoint_degrees(ensemble, edges):
    """Return, for each endpoint index, every node's degree in the stub class of that endpoint."""
    if ensemble.directed or ensemble.structure == "bipartite":
        return [np.bincount(column, minlength=ensemble.num_nodes) for column in edges.T]
    return [np.bincount(edges.ravel(), minlength=ensemble.num_nodes)] * edges.shape[1]


def compute_edge_probability(ensemble, *degrees):
    if ensemble.structure != "multiplex":
        return ensemble.link_probability(*degrees)
    return ensemble.link_probability(*degrees, multilink=next(iter(ensemble.structural_cutoff)))


def test_sample_has_distinct_edges_and_expected_edge_count(make_ensemble, structure_name):
    ensemble = make_ensemble(600)
    rows = ensemble.sample(1, np.ndarray)
    assert rows.dtype == np.int64
    assert len(encode_outcome(ensemble, rows)) == len(rows)
    edges = sample_first_layer(ensemble, 1)
    assert all(len(set(edge)) == len(edge) for edge in edges.tolist())
    pmf = MARGINAL_PMF if "joint" in structure_name else PMF
    num_stubs = 600 * np.average(list(pmf), weights=list(pmf.values()))
    assert len(edges) == round(num_stubs / (1 if ensemble.directed else edges.shape[1]))


def test_degrees_match_degree_distribution(make_ensemble, structure_name):
    ensemble = make_ensemble(6000)
    pmf = MARGINAL_PMF if "joint" in structure_name else PMF
    for degrees in compute_endpoint_degrees(ensemble, sample_first_layer(ensemble, 2)):
        degrees = degrees[degrees > 0] if ensemble.structure == "bipartite" else degrees
        assert compute_chi_square_pvalue(degrees.tolist(), pmf) > SIGNIFICANCE_LEVEL


def test_all_edges_are_equally_probable(make_ensemble):
    ensemble, num_samples = make_ensemble(8), 600
    observed = Counter()
    for seed in range(num_samples):
        edges = sample_first_layer(ensemble, seed)
        observed.update(map(tuple, (edges if ensemble.directed else np.sort(edges)).tolist()))
    p = compute_edge_probability(ensemble)
    assert len(observed) * p == pytest.approx(len(edges))
    assert all(
        stats.binomtest(k, num_samples, p).pvalue > SIGNIFICANCE_LEVEL / len(observed)
        for k in observed.values()
    )


def test_edge_counts_by_degree_match_link_probability(make_ensemble):
    ensemble = make_ensemble(6000)
    edges = sample_first_layer(ensemble, 3)
    endpoint_degrees = compute_endpoint_degrees(ensemble, edges)
    expected = {}
    for degrees in np.ndindex((5,) * len(endpoint_degrees)):
        num_tuples = math.prod(
            np.count_nonzero(column == k)
            for column, k in zip(endpoint_degrees, degrees, strict=True)
        )
        if weight := num_tuples * compute_edge_probability(ensemble, *degrees):
            expected[degrees] = weight
    is_ordered = ensemble.directed or ensemble.structure == "bipartite"
    num_orderings = 1 if is_ordered else math.factorial(len(endpoint_degrees))
    assert sum(expected.values()) / num_orderings == pytest.approx(len(edges), rel=0.01)
    if not is_ordered:
        edges = np.random.default_rng(1).permuted(edges, axis=1)
    observed = zip(
        *(column[nodes] for column, nodes in zip(endpoint_degrees, edges.T, strict=True)),
        strict=True,
    )
    assert compute_chi_square_pvalue(observed, expected) > SIGNIFICANCE_LEVEL


def test_seeded_sample_is_reproducible_across_pickling_and_threads(make_ensemble):
    ensemble = make_ensemble(200)
    rows = ensemble.sample(5, np.ndarray)
    assert np.array_equal(pickle.loads(pickle.dumps(ensemble)).sample(5, np.ndarray), rows)
    assert not np.array_equal(ensemble.sample(6, np.ndarray), rows)
    with ThreadPoolExecutor(8) as pool:
        copies = pool.map(lambda _: ensemble.sample(5, np.ndarray), range(16))
    assert all(np.array_equal(copy, rows) for copy in copies)
    first, second = ensemble.samples(2, 5, np.ndarray)
    assert not np.array_equal(first, second)
    assert np.array_equal(next(ensemble.samples(10**12, 5, np.ndarray)), first)


def test_ensemble_is_immutable(make_ensemble):
    with pytest.raises(AttributeError, match="immutable"):
        make_ensemble(20).n = 30


def to_edge_array(G, ensemble):
    if ensemble.structure == "simplicial":
        return np.array(nxe.simplices(G))
    if isinstance(G, nx.Graph):
        return np.array(list(G.edges))
    if hasattr(G, "get_edgelist"):
        layers = [G.es["layer"]] if ensemble.structure == "multiplex" else []
        return np.column_stack([G.get_edgelist(), *layers])
    return G.get_edges(list(G.ep.values()))


def check_graph_type(ensemble, create_using):
    G, rows = ensemble.sample(4, create_using), ensemble.sample(4, np.ndarray)
    assert G.is_directed() == ensemble.directed
    assert encode_outcome(ensemble, to_edge_array(G, ensemble)) == encode_outcome(ensemble, rows)
    assert ensemble.hamiltonian(G) == pytest.approx(ensemble.hamiltonian(rows))
    return G


def test_networkx_output_matches_edge_array(make_ensemble, tmp_path):
    ensemble = make_ensemble(60)
    G = check_graph_type(ensemble, None)
    assert [(node, type(node)) for node in G] == [(node, int) for node in range(60)]
    assert G.graph["sweeps"] > 0 < G.graph["acceptance_rate"] <= 1
    nx.write_graphml(G, tmp_path / "G.graphml")
    nx.write_gml(G, tmp_path / "G.gml")
    for copy in (
        pickle.loads(pickle.dumps(G)),
        nx.read_graphml(tmp_path / "G.graphml", node_type=int, force_multigraph=G.is_multigraph()),
        nx.read_gml(tmp_path / "G.gml", destringizer=None, label="id"),
    ):
        actual = encode_outcome(ensemble, to_edge_array(copy, ensemble))
        assert actual == encode_outcome(ensemble, to_edge_array(G, ensemble))


def test_graph_tool_output_matches_edge_array(make_ensemble, gt):
    g = check_graph_type(make_ensemble(60), gt.Graph)
    assert g.num_vertices() == 60
    assert g.gp["sweeps"] > 0


def test_igraph_output_matches_edge_array(make_ensemble):
    g = check_graph_type(make_ensemble(60), pytest.importorskip("igraph").Graph)
    assert g.vcount() == 60
    assert g["sweeps"] > 0


def test_sparse_output_matches_networkx_or_raises(make_ensemble):
    ensemble = make_ensemble(60)
    if ensemble.structure in ("multiplex", "simplicial"):
        with pytest.raises(nxe.ParameterError, match="cannot represent"):
            ensemble.sample(4, sparse.csr_array)
    else:
        matrix = ensemble.sample(4, sparse.csr_array)
        assert isinstance(matrix, sparse.csr_array)
        assert (matrix != nx.to_scipy_sparse_array(ensemble.sample(4))).nnz == 0


def test_sample_is_interruptible(make_ensemble):
    ensemble = make_ensemble(2000, sweeps=10**9)
    assert_interruptible(ensemble.sample, interrupt_delay=0.05)


def test_sample_with_zero_nodes_is_empty(make_ensemble):
    assert len(make_ensemble(0).sample(1)) == 0
