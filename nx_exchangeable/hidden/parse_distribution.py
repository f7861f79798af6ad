"""Convert each accepted form of the argument ``hidden`` to a `HiddenDistribution`.

Input arrays are copied, so that later changes to them do not affect the distribution.
"""

import math
from collections.abc import Iterable, Mapping, Set
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Literal

import networkx as nx
import numpy as np

from .. import interop
from ..core.errors import ParameterError
from ..core.validation import validate_choice, validate_positive, validate_real
from ..degrees.distributions import FiniteDistribution
from ..degrees.observed import read_node_values
from ..degrees.scipy_distributions import (
    extract_finite_distribution,
    is_discrete,
    is_random_variable,
)
from .distributions import (
    DiscreteDistribution,
    FixedValues,
    HiddenDistribution,
    HiddenValues,
    TruncatedPareto,
)
from .scipy_distribution import RandomVariableAdapter, ScipyContinuousDistribution

# These are iterable, but do not yield the nodes' values in order.
_REJECTED_ITERABLES = Mapping, Set, str, nx.classes.reportviews.DiDegreeView


# The cutoff, and its ratio to h_min, have at most this many digits, so that products are finite.
_MAX_CUTOFF_DIGITS = 100


@dataclass(frozen=True)
class HiddenPowerLaw:
    """The result of :func:`hidden_power_law`: a power law whose cutoff may depend on n.

    The cutoff is ``h_max``, or ``n ** cutoff_exponent`` where that is None.
    """

    gamma: float
    h_min: float
    h_max: float | None
    cutoff_exponent: float


def hidden_power_law(
    gamma: float,
    h_min: float = 1.0,
    h_max: float | Literal["structural", "natural"] | None = None,
    *,
    cutoff_exponent: float | None = None,
) -> HiddenPowerLaw:
    """Return the continuous hidden-variable distribution with density ∝ ``h ** -gamma``.

    Parameters
    ----------
    gamma : float
        The exponent, positive.
    h_min : float
        The minimum value, positive.
    h_max : float, "structural" or "natural", optional
        The maximum value: a number, ``n ** 0.5``, or ``n ** (1 / (gamma - 1))``. By default it is
        ``n``, the number of nodes of the ensemble that uses the distribution.
    cutoff_exponent : float, optional
        Sets the maximum value to ``n ** cutoff_exponent``, instead of ``h_max``.

    Returns
    -------
    HiddenPowerLaw
        A distribution to pass as ``hidden``.

    Raises
    ------
    ParameterError
        If a number is out of range, if both ``h_max`` and ``cutoff_exponent`` are given, or if the
        natural cutoff is requested with ``gamma`` at most 1.
    TypeError
        If an argument that should be a number is not one.

    References
    ----------
    M. Ostilli, "Fluctuations analysis in complex networks modeled by hidden variable
    models. Necessity of a large cut-off in hidden-variable models" (2014).

    Examples
    --------
    >>> hidden = nxe.hidden_power_law(2.5, h_min=2, h_max="structural")
    >>> h = nxe.HiddenVariableEnsemble(10_000, hidden).sample_hidden(seed=1)
    >>> bool(2 <= h.min() < h.max() <= 100)
    True
    """
    gamma, h_min = validate_positive("gamma", gamma), validate_positive("h_min", h_min)
    if h_max is None:
        exponent = 1.0 if cutoff_exponent is None else cutoff_exponent
        return HiddenPowerLaw(gamma, h_min, None, validate_positive("cutoff_exponent", exponent))
    if cutoff_exponent is not None:
        raise ParameterError(
            "h_max and cutoff_exponent are mutually exclusive; "
            f"got h_max={h_max!r} and cutoff_exponent={cutoff_exponent!r}"
        )
    if not isinstance(h_max, str):
        if validate_real("h_max", h_max) < h_min:
            raise ParameterError(f"h_max must be >= h_min={h_min:g}; got {h_max!r}")
        return HiddenPowerLaw(gamma, h_min, float(h_max), 0.0)
    if validate_choice("h_max", h_max, ("structural", "natural")) == "structural":
        return HiddenPowerLaw(gamma, h_min, None, 0.5)
    if gamma <= 1:
        raise ParameterError(f"gamma must be > 1 for h_max='natural'; got {gamma:g}")
    return HiddenPowerLaw(gamma, h_min, None, 1 / (gamma - 1))


def parse_hidden_distribution(hidden: Any, n: int) -> HiddenDistribution:
    """Convert the argument ``hidden`` to a distribution for ``n`` nodes."""
    if isinstance(hidden, HiddenPowerLaw):
        return _resolve_power_law(hidden, n)
    hidden = extract_finite_distribution(hidden) or hidden
    if isinstance(hidden, FiniteDistribution):
        values, probabilities = _widen_to_64_bits(hidden.values), hidden.probabilities
        # Vectors have no order, so there the rarest count as the hubs.
        hubs_first = values.argsort()[::-1] if values.ndim == 1 else probabilities.argsort()
        return DiscreteDistribution(values[hubs_first], probabilities[hubs_first])
    if is_discrete(hidden):
        type_name = type(getattr(hidden, "dist", hidden)).__name__
        raise TypeError(
            "hidden must be continuous or rv_discrete(values=...) if it is a scipy distribution; "
            f"got a discrete {type_name}. Tabulate it, for example as "
            "nxe.weights({k: rv.pmf(k) for k in range(99)})"
        )
    if is_random_variable(hidden):
        _check_scalar_parameters(hidden, f"{hidden!r:.80}")
        return ScipyContinuousDistribution(RandomVariableAdapter(hidden), type(hidden).__name__)
    if getattr(hidden, "numargs", None) == 0:  # no shape parameters, as for rv_histogram
        hidden = hidden.freeze()
    if hasattr(hidden, "dist") and hasattr(hidden.dist, "pdf"):
        return _wrap_frozen_distribution(hidden)
    if (
        interop.is_network(hidden)
        or isinstance(hidden, _REJECTED_ITERABLES)
        or not isinstance(hidden, Iterable)
    ):
        raise TypeError(
            "hidden must be nxe.hidden_power_law(...), a frozen continuous scipy distribution such "
            "as scipy.stats.lognorm(1), nxe.weights({value: weight}), or a sequence of one scalar "
            f"or vector for each node; got {hidden!r:.80}"
        )
    values = _widen_to_64_bits(read_node_values(hidden, "hidden values"))
    if len(values) != n:
        raise ParameterError(
            f"hidden must hold one scalar or vector for each of the {n} nodes; got {len(values)}"
        )
    values.setflags(write=False)
    return FixedValues(values)


def _resolve_power_law(power_law: HiddenPowerLaw, n: int) -> HiddenDistribution:
    # Work in logarithms, because the cutoff itself may overflow.
    if power_law.h_max:
        log10_cutoff = math.log10(power_law.h_max)
    else:
        log10_cutoff = power_law.cutoff_exponent * math.log10(max(n, 1))
    if max(log10_cutoff, log10_cutoff - math.log10(power_law.h_min)) > _MAX_CUTOFF_DIGITS:
        raise ParameterError(
            f"the cutoff of hidden is too large: about 1e{log10_cutoff:.0f}; pass an h_max below "
            f"1e{_MAX_CUTOFF_DIGITS} and within that factor of h_min={power_law.h_min:g}"
        )
    cutoff = power_law.h_max or float(n) ** power_law.cutoff_exponent
    if cutoff > power_law.h_min:
        return TruncatedPareto(power_law.gamma, power_law.h_min, cutoff)
    if cutoff < power_law.h_min and n > 1:
        raise ParameterError(
            f"the cutoff of hidden is {cutoff:g} for n={n}, below h_min={power_law.h_min:g}; "
            "lower h_min or pass a larger h_max"
        )
    return DiscreteDistribution(np.array([power_law.h_min]), np.ones(1))


def _wrap_frozen_distribution(rv: Any) -> ScipyContinuousDistribution:
    from scipy.stats import rv_histogram  # slow to import, and only scipy inputs need it

    parameters = *rv.args, *rv.kwds.values()
    _check_scalar_parameters(rv, f"{rv.dist.name}{parameters}")
    # scipy references the user's arrays. Copy only then: deepcopy is slower than a small sample.
    has_arrays = isinstance(rv.dist, rv_histogram) or np.ndarray in map(type, parameters)
    return ScipyContinuousDistribution(deepcopy(rv) if has_arrays else rv, rv.dist.name)


def _check_scalar_parameters(rv: Any, description: str) -> None:
    if np.ndim(support_min := rv.support()[0]) or np.isnan(support_min):
        raise ParameterError(f"hidden must have valid scalar parameters; got {description}")


def _widen_to_64_bits(values: HiddenValues) -> HiddenValues:
    """Return a 64-bit copy of ``values``, so that products in a kernel do not overflow."""
    return values.astype(np.float64 if values.dtype.kind == "f" else np.int64, order="C")
