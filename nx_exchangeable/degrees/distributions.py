"""The public degree distributions.

A distribution only records its parameters and is independent of n; pmf.py tabulates it for the
number of nodes of an ensemble. Ensembles share a distribution's arrays, so these are read-only.
"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..core.errors import ParameterError
from ..core.grouping import Classes
from ..core.network import FloatArray, IntArray, Network
from ..core.validation import validate_choice, validate_integer, validate_positive, validate_real
from .observed import ObservedDegrees, read_array_degrees, read_degrees, to_numeric_array

type Cutoff = int | Literal["structural", "natural"] | None

# Faster decay puts all the mass on one degree, and the log weights would overflow.
_MAX_DECAY_RATE = 1e100
# exp(43) is near 2**62, which exceeds any degree. A larger cutoff could overflow.
_MAX_LOG_CUTOFF = 43
# Keeps 1000 ** (1 / 3) from rounding down to 9.
_CUTOFF_ATOL = 1e-9


@dataclass(frozen=True, eq=False)
class _ReadOnlyArrays:
    """Base class that makes a distribution's arrays read-only, also in copies and pickles."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            array = value.degrees if isinstance(value, ObservedDegrees) else value
            array.flags.writeable = False

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        # Call the constructor, because copied arrays are writeable again.
        return type(self), tuple(getattr(self, attribute.name) for attribute in fields(self))


@dataclass(frozen=True, eq=False)
class FiniteDistribution(_ReadOnlyArrays):
    """A distribution on finitely many scalars or vectors."""

    values: NDArray[Any]
    probabilities: FloatArray


@dataclass(frozen=True, eq=False)
class EmpiricalDistribution(FiniteDistribution):
    """The frequencies of observed degrees."""

    observed: ObservedDegrees = field(repr=False)


@dataclass(frozen=True, eq=False)
class FixedDegrees(_ReadOnlyArrays):
    """A prescribed degree or degree vector for each node."""

    observed: ObservedDegrees


@dataclass(frozen=True)
class PowerLaw:
    """p(k) ∝ k^-gamma."""

    gamma: float
    k_min: int
    k_max: Cutoff

    def get_support(self, n: int) -> tuple[int, float]:
        """Return the minimum and maximum degree for ``n`` nodes. The maximum may be infinite."""
        if self.k_max == "natural":
            log_cutoff = min(math.log(n) / (self.gamma - 1), _MAX_LOG_CUTOFF)
            return self.k_min, int(math.exp(log_cutoff) + _CUTOFF_ATOL)
        return self.k_min, _resolve_cutoff(self.k_max, n)

    def compute_log_weights(self, degrees: IntArray) -> FloatArray:
        """Return ln p(k) on the support, up to an additive constant."""
        return -self.gamma * np.log(degrees)


@dataclass(frozen=True)
class ExponentialDistribution:
    """p(k) ∝ exp(-k/scale)."""

    scale: float
    k_min: int
    k_max: Cutoff

    def get_support(self, n: int) -> tuple[int, float]:
        """Return the minimum and maximum degree for ``n`` nodes. The maximum may be infinite."""
        return self.k_min, _resolve_cutoff(self.k_max, n)

    def compute_log_weights(self, degrees: IntArray) -> FloatArray:
        """Return ln p(k) on the support, up to an additive constant."""
        return degrees / -self.scale


def _resolve_cutoff(k_max: Cutoff, n: int) -> float:
    """Return the maximum degree for a ``k_max`` that is None, an integer or "structural" (√n)."""
    if k_max is None:
        return math.inf
    return k_max if isinstance(k_max, int) else math.isqrt(n)


def _validate_cutoff(k_max: Any, k_min: int, choices: list[str]) -> Any:
    if isinstance(k_max, str):
        return validate_choice("k_max, if a string,", k_max, choices)
    return None if k_max is None or k_max == math.inf else validate_integer("k_max", k_max, k_min)


def power_law(gamma: float, k_min: int = 1, k_max: Cutoff = None) -> PowerLaw:
    """Return the degree distribution p(k) ∝ k^-gamma on ``k_min..k_max``.

    Parameters
    ----------
    gamma : float
        The exponent. At 2 or below, few degree sequences are graphical unless ``k_max`` is small.
    k_min : int
        The minimum degree, at least 1.
    k_max : int, "structural", "natural" or None
        The maximum degree: an integer, √n, or n^(1/(gamma-1)). The distribution is always
        truncated at the maximum possible degree of a node.

    Returns
    -------
    degree distribution
        To pass to a generator or an ensemble with any number of nodes.

    Raises
    ------
    ParameterError
        If ``gamma`` is not finite, ``k_min`` is below 1 or above ``k_max``, or ``k_max`` is
        ``"natural"`` and ``gamma`` is not above 1.

    Examples
    --------
    >>> G = nxe.exchangeable_graph(400, nxe.power_law(2.5, 2, "structural"), seed=1)
    >>> all(2 <= k <= 20 for _, k in G.degree)
    True
    """
    gamma, k_min = validate_real("gamma", gamma), validate_integer("k_min", k_min, 1)
    k_max = _validate_cutoff(k_max, k_min, ["structural", "natural"])
    if abs(gamma) > _MAX_DECAY_RATE:
        raise ParameterError(f"abs(gamma) must be <= {_MAX_DECAY_RATE:g}; got gamma={gamma}")
    if k_max == "natural" and gamma <= 1:
        raise ParameterError(f"gamma must be > 1 for k_max='natural'; got {gamma}")
    return PowerLaw(gamma, k_min, k_max)


def exponential(scale: float, k_min: int = 1, k_max: Cutoff = None) -> ExponentialDistribution:
    """Return the degree distribution p(k) ∝ exp(-k/scale) on ``k_min..k_max``.

    Parameters
    ----------
    scale : float
        The increase in degree over which the probability falls by a factor of e.
    k_min : int
        The minimum degree, at least 0.
    k_max : int, "structural" or None
        The maximum degree: an integer, or √n. The distribution is always truncated at the maximum
        possible degree of a node.

    Returns
    -------
    degree distribution
        To pass to a generator or an ensemble with any number of nodes.

    Raises
    ------
    ParameterError
        If ``scale`` is not positive, or ``k_min`` is negative or above ``k_max``.

    Examples
    --------
    >>> nxe.exchangeable_graph(1000, nxe.exponential(3, k_max=10), seed=1).number_of_edges()
    1579
    """
    scale, k_min = validate_positive("scale", scale), validate_integer("k_min", k_min)
    return ExponentialDistribution(
        max(scale, 1 / _MAX_DECAY_RATE), k_min, _validate_cutoff(k_max, k_min, ["structural"])
    )


def weights(mapping: Mapping[Any, float]) -> FiniteDistribution:
    """Return the distribution that gives each key of ``mapping`` its weight.

    Parameters
    ----------
    mapping : mapping or pandas.Series
        Keys are degrees, tuples of degrees for a joint distribution, or values of a hidden
        variable. The weights need not sum to one.

    Returns
    -------
    distribution
        Its read-only arrays ``values`` and ``probabilities`` hold the keys of positive weight,
        sorted, and their normalized weights.

    Raises
    ------
    ParameterError
        If a key or a weight is not finite, a weight is negative, or none is positive.
    TypeError
        If ``mapping`` is not a mapping from numbers, or tuples of numbers, to numbers.

    Examples
    --------
    >>> nxe.weights({1: 3, 4: 1}).probabilities
    array([0.75, 0.25])
    """
    if not hasattr(mapping, "items"):
        raise TypeError(
            f"mapping must map values to weights, such as {{1: 0.5, 2: 0.5}}; got {mapping!r:.60}"
        )
    items = list(mapping.items())
    values = to_numeric_array([value for value, _ in items], "the keys of a distribution")
    masses = to_numeric_array([mass for _, mass in items], "weights").astype(float)
    if masses.ndim != 1:
        raise TypeError(f"each weight must be a scalar; got {items[0][1]!r:.60}")
    if (masses < 0).any():
        raise ParameterError(f"weights must be >= 0; got {masses.min()}")
    if not masses.any():
        raise ParameterError(f"a distribution must have a positive weight; got {mapping!r:.60}")
    # Sort, so that a seeded sample does not depend on the order of the mapping.
    values, inverse = np.unique(values, axis=0, return_inverse=True)
    merged_masses = np.bincount(inverse.ravel(), masses / masses.max())
    is_positive = merged_masses > 0
    return FiniteDistribution(values[is_positive], merged_masses[is_positive] / merged_masses.sum())


def compute_frequencies(degrees: IntArray) -> tuple[IntArray, FloatArray]:
    """Return the distinct degrees or degree vectors, and the fraction of nodes that has each."""
    rows, _, sizes = Classes.from_keys(degrees.reshape(len(degrees), -1))
    return rows.reshape(-1, *degrees.shape[1:]), sizes / len(degrees)


def empirical(degrees_or_graph: Any, *, directed: bool | None = None) -> EmpiricalDistribution:
    """Return the distribution that gives each degree its observed frequency.

    Parameters
    ----------
    degrees_or_graph : array_like, mapping or network
        Any input of :func:`fixed_degrees`, except a ``Counter`` or the result of ``value_counts``,
        which could hold either degrees or their frequencies.
    directed : bool, optional
        As in :func:`fixed_degrees`.

    Returns
    -------
    degree distribution
        For any number of nodes. Its read-only arrays ``values`` and ``probabilities`` hold the
        distinct degrees and the fraction of nodes that has each.

    Raises
    ------
    ParameterError
        If there are no degrees, a degree is not an integer >= 0, or the input holds counts.
    TypeError
        If the input holds neither numbers nor a network.

    Examples
    --------
    >>> distribution = nxe.empirical(nx.karate_club_graph())
    >>> nxe.exchangeable_graph(3400, distribution, seed=1).number_of_edges()
    7800
    """
    is_value_counts = str(getattr(degrees_or_graph, "name", "")) in ("count", "proportion")
    if isinstance(degrees_or_graph, Counter) or (
        is_value_counts and hasattr(degrees_or_graph, "index")
    ):
        raise ParameterError(
            f"degrees_or_graph is ambiguous; got a {type(degrees_or_graph).__name__} of counts. "
            "Pass weights(counts) if it maps a degree to its frequency, or "
            "empirical(dict(counts)) if it maps a node to its degree"
        )
    return _build_from_observed(read_degrees(degrees_or_graph, directed))


def build_empirical_distribution(degrees: IntArray) -> EmpiricalDistribution:
    """Return the empirical distribution of an array with a degree or degree vector per node."""
    return _build_from_observed(read_array_degrees(degrees))


def _build_from_observed(observed: ObservedDegrees) -> EmpiricalDistribution:
    if not observed.degrees.size:
        raise ParameterError("an empirical distribution needs at least 1 degree; got 0")
    return EmpiricalDistribution(*compute_frequencies(observed.degrees), observed)


def fixed_degrees(degrees_or_graph: Any, *, directed: bool | None = None) -> FixedDegrees:
    """Prescribe the exact degree of every node, instead of sampling it.

    Parameters
    ----------
    degrees_or_graph : array_like, mapping or network
        Degrees, or vectors such as ``(k_in, k_out)``, as a sequence, array or iterator; a mapping,
        Series or degree view from node to degree; or a network, whose self-loops and parallel
        edges are ignored. Node i gets the i-th degree, or that of label i if the labels are
        ``0..n-1``. A multiplex or a simplicial complex supplies its multidegrees or generalized
        degrees to the matching generator, and a bipartite network supplies the degrees of each
        node set to that node set.
    directed : bool, optional
        Required for an edge list. If it is set, an array, a DataFrame or a list is read as a
        network instead of as degrees.

    Returns
    -------
    degree distribution
        To pass to a generator or an ensemble with the same number of nodes. It copies the degrees.

    Raises
    ------
    ParameterError
        If a degree is not an integer >= 0, rows differ in length, or an array is square.
    TypeError
        If the input holds neither numbers nor a network.

    Examples
    --------
    >>> G = nxe.exchangeable_graph(5, nxe.fixed_degrees([3, 2, 1, 2, 2]), seed=1)
    >>> [k for _, k in G.degree]
    [3, 2, 1, 2, 2]
    """
    return FixedDegrees(read_degrees(degrees_or_graph, directed))


def get_source_network(distribution: object) -> Network | None:
    """Return the bipartite graph, multiplex or complex that ``distribution`` was read from."""
    if isinstance(distribution, EmpiricalDistribution | FixedDegrees):
        return distribution.observed.source_network
    return None


def replace_degrees(
    distribution: object, degrees: IntArray
) -> EmpiricalDistribution | FixedDegrees:
    """Return a distribution of the same type as ``distribution``, built from ``degrees``."""
    observed = read_array_degrees(degrees)
    if isinstance(distribution, EmpiricalDistribution):
        return _build_from_observed(observed)
    return FixedDegrees(observed)
