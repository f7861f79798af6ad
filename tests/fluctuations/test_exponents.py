import math

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import linprog

import nx_exchangeable as nxe
from nx_exchangeable.fluctuations.overlaps import build_motif_diagrams, count_overlap_diagrams

SAMPLINGS = ["symmetric", "hidden_first"]


@pytest.mark.parametrize(
    ("motif", "gamma", "symmetric", "hidden_first"),
    [
        ("wedge", 2.75, 0.75, 0.75),
        ("triangle", 2.25, -0.375, -0.375),
        ("triangle", 2.75, 0.5, 0.5),
        ("triangle", 3.5, 0.5, 0.5),
        ("triangle", 5, 0, -1),
        ("star3", 5, 1, 1),
        ("cycle4", 2.75, 1.5, 1.5),
        ("clique4", 3.5, 1, 1),
        ("clique4", 5, 2, 1),
    ],
)
def test_fluctuation_exponent_matches_reference_values(motif, gamma, symmetric, hidden_first):
    assert nxe.fluctuation_exponent(motif, gamma) == symmetric
    assert nxe.fluctuation_exponent(motif, gamma, sampling="hidden_first") == hidden_first


@pytest.mark.parametrize(
    ("motif", "symmetric", "hidden_first"),
    [
        ("edge", None, None),
        ("wedge", (2, 4), (2, 4)),
        ("triangle", (2.5, 4), (2.5, 4)),
        ("star3", (2, 6), (2, 6)),
        ("cycle4", (2, 4), (2, 4)),
        ("clique4", (3, math.inf), (3, 6)),
    ],
)
def test_divergence_interval_matches_reference_values(motif, symmetric, hidden_first):
    assert nxe.divergence_interval(motif) == symmetric
    assert nxe.divergence_interval(motif, sampling="hidden_first") == hidden_first


def solve_exponent(diagram, gamma, cutoff):
    """Solve a linear program, with a variable per node and edge, for the mean count's exponent."""
    size, edges = diagram
    rows = np.zeros((len(edges), size + len(edges)))
    for row, (u, v, _) in enumerate(edges):
        rows[row, [u, v, size + row]] = -1, -1, 1
    costs = [gamma - 1] * size + [-power for _, _, power in edges]
    bounds = [(0, cutoff)] * size + [(None, 0)] * len(edges)
    return size - linprog(costs, rows, -np.ones(len(edges)), bounds=bounds).fun


@pytest.mark.parametrize("cutoff", [0.3, 0.6, 0.85, 1.4])
@pytest.mark.parametrize(
    ("motif", "gamma", "sampling"),
    [
        ("triangle", 2.3, "symmetric"),
        ("cycle4", 2.9, "hidden_first"),
        ("clique5", 3.2, "symmetric"),
    ],
)
def test_fluctuation_exponent_matches_linear_program(motif, gamma, sampling, cutoff):
    (diagram,) = build_motif_diagrams(motif).values()
    unions = count_overlap_diagrams(diagram, 1 + (sampling == "hidden_first"))
    expected = max(solve_exponent(union, gamma, cutoff) for union in unions)
    expected -= 2 * solve_exponent(diagram, gamma, cutoff)
    actual = nxe.fluctuation_exponent(motif, gamma, sampling=sampling, cutoff_exponent=cutoff)
    assert actual == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("sampling", SAMPLINGS)
@pytest.mark.parametrize(
    ("motif", "gamma", "cutoff"),
    [("wedge", 2.5, 1), ("triangle", 3.5, 1), ("paw", 4.5, 0.75), ("clique4", 5, 1)],
)
def test_fluctuation_exponent_matches_growth_of_exact_ratio(motif, gamma, cutoff, sampling):
    distribution = nxe.hidden_power_law(gamma, cutoff_exponent=cutoff)
    small, large = (
        nxe.exact_fluctuations(
            nxe.HiddenVariableEnsemble(n, distribution), motif, sampling=sampling
        ).R.item()
        for n in (10**11, 10**12)
    )
    exponent = nxe.fluctuation_exponent(motif, gamma, sampling=sampling, cutoff_exponent=cutoff)
    assert math.log10(large / small) == pytest.approx(exponent, abs=0.02)


@pytest.mark.parametrize("cutoff", [0.4, 0.5, 0.7, 1])
@pytest.mark.parametrize("sampling", SAMPLINGS)
@pytest.mark.parametrize("motif", ["triangle", "paw", "diamond", "bowtie"])
def test_divergence_interval_is_where_exponent_is_positive(motif, sampling, cutoff):
    options = {"sampling": sampling, "cutoff_exponent": cutoff}
    low, high = nxe.divergence_interval(motif, **options) or (0, 0)
    for gamma in np.arange(2.013, 10, 0.1):
        assert (nxe.fluctuation_exponent(motif, gamma, **options) > 0) == (low < gamma < high)


def test_divergence_interval_accepts_pattern_graph():
    assert nxe.divergence_interval(nx.cycle_graph("abc")) == (2.5, 4)


@pytest.mark.parametrize(
    ("motif", "options", "error", "message"),
    [
        ("wedge", {"gamma": 2}, nxe.ParameterError, "gamma must be > 2"),
        ("wedge", {"gamma": "3"}, TypeError, "gamma"),
        ("wedge", {"cutoff_exponent": 0}, nxe.ParameterError, "positive"),
        ("wedge", {"sampling": "links_first"}, nxe.ParameterError, "hidden_first"),
        ("clique6", {}, nxe.ParameterError, "at most 5 nodes"),
        ("bifan", {}, nxe.ParameterError, "directed"),
        (["wedge", "triangle"], {}, TypeError, "one name"),
    ],
)
def test_fluctuation_exponent_rejects_invalid_arguments(motif, options, error, message):
    with pytest.raises(error, match=message):
        nxe.fluctuation_exponent(motif, **{"gamma": 3, **options})
