"""Automatic vectorization preserves scalar semantics, and uses array calls where they are valid."""

import math

import networkx as nx
import numpy as np
import pytest
import scipy.linalg
from numpy.linalg import norm
from scipy import special, stats

import nx_exchangeable as nxe
from nx_exchangeable.core.vectorize import AutoVectorizedFunction
from nx_exchangeable.sampler.correlation import tabulate_log_correlation

RNG = np.random.default_rng(1)
SCALARS, VECTORS, CATEGORIES = RNG.random(150), RNG.random((150, 3)), RNG.integers(4, size=150)
LOOKUP_TABLE = RNG.random((4, 4))


def list_all_pairs(values):
    first, second = np.triu_indices(len(values), 1)
    return values[first], values[second]


def is_in_ring(distance):
    """Return True for a few pairs per thousand, none of them equal, adjacent or extreme."""
    return abs(distance - 0.3) < 0.001


@pytest.mark.parametrize(
    ("values", "function"),
    [
        (VECTORS, lambda a, b: a[0] * b[0] * (norm(a[1:] - b[1:]) < 0.05)),
        (VECTORS, lambda a, b: a[0] * b[0] * is_in_ring(norm(a[1:] - b[1:]))),
        (VECTORS, lambda a, b: a[0] * b[0] / 9 + is_in_ring(((a - b) ** 2).sum())),
        (VECTORS, lambda a, b: a[0] * b[0] / 9 + is_in_ring(scipy.linalg.norm(a - b))),
        (VECTORS, lambda a, b: 1.0 * is_in_ring(np.sort(a + b)[0])),
        (SCALARS, lambda a, b: np.exp(-3 * abs(a - b) / np.max([a, b]))),
        (SCALARS, lambda a, b: a * b / 9 + is_in_ring(np.ptp([a, b]))),
        (SCALARS, lambda a, b: a * b / 9 + np.any(is_in_ring(a - b))),
        (SCALARS, lambda a, b: np.asarray(a) * is_in_ring(np.ptp([a, b]))),
        (SCALARS, lambda a, b: math.exp(-abs(a - b))),
        (SCALARS, lambda a, b: 0.5),
    ],
)
def test_reducing_function_keeps_scalar_semantics(values, function):
    first, second = list_all_pairs(values)
    expected = [float(function(a, b)) for a, b in zip(first, second, strict=True)]
    assert any(expected)
    assert list(AutoVectorizedFunction(function, values)(first, second)) == pytest.approx(expected)


def multiply_with_mask(a, b):
    p, is_near = np.zeros(np.shape(a)), abs(a - b) < 0.1
    p[is_near] = (np.asarray(a) * b)[is_near]
    return p


def square_difference_in_place(a, b):
    a -= b
    a *= a
    return a


@pytest.mark.parametrize(
    ("values", "function"),
    [
        (SCALARS, lambda a, b: np.minimum(1, 0.01 / abs(a - b))),
        (SCALARS, lambda a, b: np.where(is_in_ring(a - b), 0.9, 0)),
        (SCALARS, lambda a, b: 0.1 + 0 * a),
        (SCALARS, lambda a, b: special.expit(a + b)),
        (SCALARS, lambda a, b: stats.norm.pdf(a - b) * a),
        (SCALARS, lambda a, b: 1.0 * is_in_ring(np.asarray(a) - np.asarray(b))),
        (SCALARS, lambda a, b: np.max([a, b], axis=0)),
        (SCALARS, lambda a, b: (a < b).astype(float)),
        (SCALARS, multiply_with_mask),
        (SCALARS, square_difference_in_place),
        (CATEGORIES, lambda a, b: LOOKUP_TABLE[a, b]),
        (VECTORS, lambda a, b: norm(a - b, axis=-1) < 0.05),
        (VECTORS, lambda a, b: np.einsum("...i,...i", a, b)),
        (VECTORS, lambda a, b: a[:, 0] * ((a - b) ** 2).sum(axis=1)),
        (VECTORS, lambda a, b: a[..., 0] * b[..., 1]),
    ],
)
def test_elementwise_function_is_called_on_arrays(values, function):
    calls = []

    def record_call(a, b):
        calls.append(None)
        return function(a, b)

    first, second = list_all_pairs(values)
    actual = AutoVectorizedFunction(record_call, values)(first, second)
    assert len(calls) < len(first) / 50
    assert actual == pytest.approx(1.0 * function(first, second))


def test_function_of_vector_components_is_called_on_transposed_arrays():
    shapes = []

    def multiply_components(a, b):
        shapes.append(a.shape)
        _, y, z = a
        return y * b[0] + z

    first, second = list_all_pairs(VECTORS)
    actual = AutoVectorizedFunction(multiply_components, VECTORS)(first, second)
    assert shapes[-1] == (3, len(first))
    assert actual == pytest.approx(first[:, 1] * second[:, 0] + first[:, 2])


def test_sparse_reducing_kernel_matches_scalar_kernel():
    def evaluate_kernel(a, b):
        return a[0] * b[0] * (norm(a[1:] - b[1:]) < 0.2)

    def evaluate_scalar_kernel(a, b):
        return float(evaluate_kernel(a, b))

    actual = nxe.hidden_variable_graph(150, VECTORS, kernel=evaluate_kernel, seed=1)
    expected = nxe.hidden_variable_graph(150, VECTORS, kernel=evaluate_scalar_kernel, seed=1)
    assert actual.number_of_edges() > 100
    assert nx.utils.graphs_equal(nx.Graph(actual.edges), nx.Graph(expected.edges))


def test_reducing_correlation_keeps_scalar_semantics():
    degrees = np.arange(1, 30)
    actual = tabulate_log_correlation(
        lambda k, q: np.exp(-3 * abs(k - q) / np.max([k, q])), degrees, 2
    )
    expected = -3 * abs(degrees - degrees[:, None]) / np.maximum.outer(degrees, degrees)
    assert actual == pytest.approx(expected)
