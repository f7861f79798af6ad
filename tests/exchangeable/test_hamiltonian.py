import numpy as np
import pytest
from scipy import stats

import nx_exchangeable as nxe
from nx_exchangeable.exchangeable.birth_death import estimate_relaxation_sweeps


@pytest.mark.parametrize(
    ("distribution", "options", "message"),
    [
        ({1: 1, 3: 1}, {}, "gap"),
        ({(1, 1): 1, (2, 2): 1}, {"directed": True}, "gap"),
        (stats.poisson(3), {}, "k_max"),
        (nxe.power_law(3), {}, "k_max"),
        (nxe.fixed_degrees([2] * 100), {}, "fixed_degrees"),
        ({1: 1, 2: 1}, {"num_edges": "free"}, "fixed edge count"),
    ],
)
def test_hamiltonian_rejects_unsupported_arguments(distribution, options, message):
    with pytest.raises(nxe.ParameterError, match=message):
        nxe.GraphEnsemble(100, distribution, method="hamiltonian", **options)


def test_hamiltonian_warns_and_undersamples_hubs_above_half_cutoff():
    with pytest.warns(UserWarning, match="too few hubs"):
        ensemble = nxe.GraphEnsemble(2000, nxe.power_law(2.5, 2, 200), method="hamiltonian")
    assert np.mean(np.bincount(ensemble.sample(1, np.ndarray).ravel()) ** 2) < 65


def test_hamiltonian_warns_of_degree_condensation():
    ensemble = nxe.GraphEnsemble(
        2000,
        nxe.exponential(3, 1, 10),
        correlation=lambda k, q: np.exp(-abs(k - q) / 3),
        method="hamiltonian",
        sweeps=400,
    )
    with pytest.warns(UserWarning, match="far from degree_distribution"):
        edges = ensemble.sample(1, np.ndarray)
    frequencies = np.bincount(np.bincount(edges.ravel()), minlength=11)[1:] / 2000
    distribution = np.exp(-np.arange(10) / 3)
    assert abs(frequencies - distribution / distribution.sum()).sum() / 2 > 0.15


@pytest.mark.parametrize("tail_weight", [3e-2, 3e-4])
def test_default_sweeps_grow_inversely_with_acceptance_rate(tail_weight):
    """A leaf and a node of degree 3 appear, or disappear, about once per 1 / tail_weight sweeps."""
    distribution = {1: tail_weight, 2: 1, 3: tail_weight}
    G = nxe.exchangeable_graph(3000, distribution, num_edges=3000, method="hamiltonian", seed=1)
    assert G.graph["sweeps"] > 1 / tail_weight


def test_relaxation_sweeps_match_random_walk_on_path():
    node_counts = np.r_[np.zeros(10**4), np.ones(20)]
    rate = 10**4 * 2 * (1 - np.cos(np.pi / 20))
    assert estimate_relaxation_sweeps(node_counts, 1, 0) == pytest.approx(1 / rate, rel=0.01)
    assert estimate_relaxation_sweeps(node_counts, 0.25, 0.25) == pytest.approx(2 / rate, rel=0.01)


def test_default_sweeps_are_proportional_to_degree_range():
    with pytest.warns(UserWarning, match="too few hubs"):
        narrow, wide = (
            nxe.exchangeable_graph(1000, nxe.power_law(2.5, 2, k_max), method="hamiltonian", seed=1)
            for k_max in (30, 120)
        )
    assert 2 < wide.graph["sweeps"] / narrow.graph["sweeps"] < 6


def test_hamiltonian_requires_sweeps_for_long_mixing_time():
    distribution = {2: 1, 3: 1e-9, 4: 1}
    with pytest.raises(nxe.ParameterError, match="sweeps"):
        nxe.exchangeable_graph(2000, distribution, method="hamiltonian", seed=1)


def test_default_sweeps_are_few_when_num_edges_determines_degrees():
    G = nxe.exchangeable_graph(
        10**4, nxe.exponential(3, 1, 10), num_edges=5000, method="hamiltonian", seed=1
    )
    assert G.graph["sweeps"] < 100
