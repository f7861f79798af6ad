"""Concurrent calls that share ensembles and inputs return the same results as serial calls."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import networkx as nx
import numpy as np
import pytest

import nx_exchangeable as nxe

pytestmark = pytest.mark.filterwarnings("ignore:.*Hamiltonian", "ignore:too few samples")

RNG = np.random.default_rng(1)
DISTRIBUTION = nxe.exponential(2, 1, 5)
KARATE = nx.karate_club_graph()
SIGNED = nx.Graph((u, v, {"weight": (-1) ** (u + v)}) for u, v in KARATE.edges)
DIGRAPH = nx.gnp_random_graph(60, 0.08, seed=1, directed=True)
BIADJACENCY = (RNG.random((30, 200)) < 0.3).astype(int)
HIDDEN_VALUES = RNG.random(200)
NULL_MODEL_NAMES = ["degrees", "links", "strengths", "totals", "triads", "joint_degrees"]
NULL_MODEL_NAMES += ["expected_degrees", "degree_distribution"]


def build_ensembles():
    return [
        nxe.GraphEnsemble(300, nxe.power_law(2.5, 2)),
        nxe.GraphEnsemble(300, DISTRIBUTION, correlation=nxe.fit_correlation(KARATE)),
        nxe.GraphEnsemble(300, DISTRIBUTION, correlation=lambda *ks: 1 / (1 + np.var(ks, axis=0))),
        nxe.GraphEnsemble(300, DISTRIBUTION, connected=True),
        nxe.GraphEnsemble(300, DISTRIBUTION, method="hamiltonian"),
        nxe.GraphEnsemble(300, {(1, 2): 1, (2, 1): 1, (0, 0): 1}, directed=True),
        nxe.BipartiteEnsemble(300, None, DISTRIBUTION, {3: 1}),
        nxe.MultiplexEnsemble(
            300, {(1, 0): DISTRIBUTION, (0, 1): DISTRIBUTION, (1, 1): DISTRIBUTION}
        ),
        nxe.SimplicialEnsemble(300, DISTRIBUTION),
        nxe.SimplicialEnsemble(300, DISTRIBUTION, [1, 2]),
        nxe.HiddenVariableEnsemble(300, nxe.hidden_power_law(2.5)),
        nxe.HiddenVariableEnsemble(200, HIDDEN_VALUES, kernel=lambda a, b: a * b / 5),
        *(nxe.null_model(KARATE, keep) for keep in NULL_MODEL_NAMES),
        nxe.null_model(KARATE, "group_degrees", groups="club", connected=True),
        nxe.null_model(SIGNED, "signed_degrees", frozen=[(0, 1)]),
        nxe.null_model(DIGRAPH, "mutual_degrees"),
        nxe.null_model(BIADJACENCY),
    ]


def sample_as_lists(ensemble, seed):
    G = ensemble.sample(seed)
    if isinstance(G, np.ndarray):
        return G.tolist()
    return G.graph, list(G.nodes(data=True)), list(G.edges(data=True))


def run_test_as_text(test, *args, seed, **options):
    result = test(*args, samples=10, seed=seed, **options)
    return repr(result), result.table.to_csv()


def build_jobs():
    """Return calls on new ensembles, so that threads race on their lazy initialization."""
    statistics = ["rich_club", "path_length", "weighted_clustering"]
    null = nxe.null_model(KARATE)
    calls = [
        *(partial(sample_as_lists, ensemble) for ensemble in build_ensembles()),
        partial(run_test_as_text, nxe.motif_significance, KARATE, 4),
        partial(run_test_as_text, nxe.motif_significance, SIGNED, 3, link_type="sign"),
        partial(run_test_as_text, nxe.significance, KARATE, nx.transitivity),
        partial(run_test_as_text, nxe.significance, KARATE, statistics, connected=True),
        partial(run_test_as_text, nxe.significance, BIADJACENCY, ["nodf", "cooccurrence"]),
        lambda seed: null.log_probability(KARATE),
        lambda seed: nxe.simplices(
            nxe.exchangeable_simplicial_complex(60, DISTRIBUTION, seed=seed)
        ),
        lambda seed: nxe.motif_census(nxe.exchangeable_graph(200, DISTRIBUTION, seed=seed), 4),
        lambda seed: nxe.motif_census(KARATE, 5),
        lambda seed: nxe.motif_census(DIGRAPH, 4),
        lambda seed: nxe.motif_census(KARATE, 4, node_type="club"),
        lambda seed: list(nxe.motif_instances(KARATE, "paw")),
        lambda seed: nxe.orbit_counts(KARATE, 5).to_csv(),
        lambda seed: nx.triangles(KARATE, backend="exchangeable"),
        lambda seed: nx.clustering(KARATE, weight="weight", backend="exchangeable"),
        lambda seed: list(nx.random_reference(KARATE, seed=seed, backend="exchangeable").edges),
    ]
    return [partial(call, seed=seed) for call in calls for seed in range(4)]


def test_concurrent_calls_match_serial_results():
    with ThreadPoolExecutor(16) as pool:
        futures = [pool.submit(job) for job in build_jobs()]
    assert [future.result() for future in futures] == [job() for job in build_jobs()]
