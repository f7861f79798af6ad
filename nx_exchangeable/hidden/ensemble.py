"""Graphs whose edges are independent given a hidden variable at each node.

The public class validates arguments and exposes exact results; model.py does the sampling.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.errors import ParameterError
from ..core.random_state import Seed, create_rng, to_seed_sequence
from ..core.validation import validate_choice, validate_integer, validate_positive
from ..degrees.observed import to_numeric_array
from ..ensemble import Ensemble
from .builtin_kernels import BUILTIN_KERNELS, BuiltinKernel
from .callable_kernels import CallableKernel
from .degree_moments import compute_degree_moment
from .distributions import HiddenDistribution, HiddenValues
from .kernel import Kernel
from .model import HiddenModel
from .parse_distribution import parse_hidden_distribution


class HiddenVariableEnsemble(Ensemble[HiddenModel]):
    """Graphs in which nodes i and j are adjacent when a uniform q_ij is below p(h_i, h_j).

    Parameters
    ----------
    n : int
        The number of nodes. Sizes too large to sample are allowed, for exact results.
    hidden : distribution or array_like
        :func:`hidden_power_law`, a continuous scipy distribution, :func:`weights`, or ``n`` fixed
        scalars or vectors.
    kernel : {"logistic", "chung_lu", "poisson"} or callable
        With ``z = h * h2 / scale``, the names stand for ``z / (1 + z)``, ``min(1, z)`` and
        ``1 - exp(-z)``, and take time linear in nodes plus edges. A callable of two hidden
        variables must be symmetric with values in [0, 1], and is evaluated on every pair.
    scale : float, optional
        For a built-in kernel; ``n`` times the mean of ``hidden`` by default.
    link_seed : seed, optional
        Fixes the q of every pair, independently of the hidden variables and the kernel.

    Raises
    ------
    ParameterError
        If ``hidden`` has the wrong length or a cutoff that is invalid for ``n``; if a built-in
        kernel gets vectors, negative values, or an infinite mean without ``scale``; or if
        ``scale`` is passed with a callable kernel.
    TypeError
        If ``hidden`` is none of the forms above.

    References
    ----------
    M. Ostilli, "Fluctuations analysis in complex networks modeled by hidden variable
    models. Necessity of a large cut-off in hidden-variable models" (2014).

    Examples
    --------
    >>> ensemble = nxe.HiddenVariableEnsemble(100, [4] * 100, kernel="chung_lu")
    >>> ensemble.link_probability(4, 10)
    0.1
    >>> ensemble.sample(seed=1).nodes[0]
    {'hidden': 4}
    """

    def __init__(
        self,
        n: int,
        hidden: Any,
        *,
        kernel: str | Callable[[Any, Any], Any] = "logistic",
        scale: float | None = None,
        link_seed: Seed = None,
    ) -> None:
        n = validate_integer("n", n)
        distribution = parse_hidden_distribution(hidden, n)
        # A stream that no sample uses, so that h and q are independent even if the seeds are equal.
        pair_seed = None if link_seed is None else to_seed_sequence(link_seed).derive_child(0, 0)
        edge_kernel = _build_kernel(kernel, scale, distribution, n)
        super().__init__(HiddenModel(n, distribution, edge_kernel, pair_seed))

    def __repr__(self) -> str:
        kernel = self._model.kernel
        argument = kernel.function if isinstance(kernel, CallableKernel) else kernel.name
        return f"<HiddenVariableEnsemble of {self.num_nodes:,} nodes, kernel={argument!r}>"

    @property
    def structural_cutoff(self) -> float:
        """The square root of ``scale``, below which p is close to ``h * h2 / scale``.

        Returns
        -------
        float
            The hidden value at which two equal nodes have ``z = 1``.

        Raises
        ------
        ParameterError
            If the kernel is a callable, which has no scale.

        Examples
        --------
        >>> nxe.HiddenVariableEnsemble(100, [4] * 100).structural_cutoff
        20.0
        """
        if self._model.kernel.scale is None:
            raise ParameterError(
                f"kernel must be one of {list(BUILTIN_KERNELS)} to have a structural cutoff; "
                "got a callable"
            )
        return math.sqrt(self._model.kernel.scale)

    def link_probability(self, k: Any = None, k2: Any = None) -> Any:
        """Return the probability that two nodes are adjacent.

        Parameters
        ----------
        k, k2 : array_like, optional
            The hidden variables of the two nodes; arrays broadcast. Without them, the result is
            the mean over all pairs and samples.

        Returns
        -------
        float or numpy.ndarray
            One probability for each pair.

        Raises
        ------
        ParameterError
            If the values are invalid for the kernel, or if the mean is requested and
            :meth:`degree_moment` cannot compute it.
        TypeError
            If only one of ``k`` and ``k2`` is given, or if they are not numbers.

        Examples
        --------
        >>> ensemble = nxe.HiddenVariableEnsemble(100, nxe.weights({1: 1, 3: 1}), kernel="chung_lu")
        >>> round(ensemble.link_probability(), 6), round(ensemble.link_probability(3, 3), 6)
        (0.02, 0.045)
        """
        if k is None and k2 is None:
            return self.degree_moment(1) / (self.num_nodes - 1) if self.num_nodes > 1 else 0.0
        if k is None or k2 is None:
            raise TypeError(
                f"k and k2 must both be given or both be None; got k={k!r:.60}, k2={k2!r:.60}"
            )
        h, other = (
            to_numeric_array(np.ravel(x), "hidden values").reshape(np.shape(x)) for x in (k, k2)
        )
        kernel, shape = self._model.kernel, self._model.distribution.value_shape
        if kernel.name:
            _check_nonnegative(kernel.name, min(h.min(initial=0), other.min(initial=0)))
        if shape and not h.shape[-1:] == other.shape[-1:] == shape:
            raise ParameterError(
                f"k and k2 must be vectors of length {shape[0]}, like the hidden variables; "
                f"got the shapes {h.shape} and {other.shape}"
            )
        p = kernel(h, other)
        return p if p.ndim else float(p)

    def degree_moment(self, order: int) -> float:
        """Compute the exact mean of ``degree ** order``, over nodes and samples.

        Parameters
        ----------
        order : int
            The power, from 0 to 20.

        Returns
        -------
        float
            The moment, with a relative error of at most 1e-6.

        Raises
        ------
        ParameterError
            If ``order`` is out of range, if there are over 10¹⁵ nodes or 20,000 distinct hidden
            values, or if the integral does not converge, as for a kernel with a jump or a very
            narrow peak.

        Examples
        --------
        >>> hidden = nxe.hidden_power_law(2.5, h_min=2)
        >>> round(nxe.HiddenVariableEnsemble(1000, hidden).degree_moment(1), 4)
        5.2266
        """
        return compute_degree_moment(self._model, order)

    def sample_hidden(self, seed: Seed = None) -> HiddenValues:
        """Return the hidden variables of ``sample(seed)``, without sampling its edges.

        Parameters
        ----------
        seed : seed, optional
            As for :meth:`sample`.

        Returns
        -------
        numpy.ndarray
            A new array, with a scalar or a row for each node.

        Raises
        ------
        ParameterError
            If there are too many nodes to sample.

        Examples
        --------
        >>> ensemble = nxe.HiddenVariableEnsemble(50, nxe.hidden_power_law(2.5))
        >>> bool(ensemble.sample_hidden(7)[3] == ensemble.sample(7).nodes[3]["hidden"])
        True
        """
        self._model.check_node_limits()
        return self._model.distribution.sample_values(self.num_nodes, create_rng(seed)).copy()


def _build_kernel(kernel: Any, scale: Any, distribution: HiddenDistribution, n: int) -> Kernel:
    """Validate the arguments ``kernel`` and ``scale``, and build the kernel that they specify."""
    if callable(kernel):
        if scale is not None:
            raise ParameterError(
                f"scale must be None for a callable kernel; got {scale!r}. Scale h in the callable"
            )
        return CallableKernel(kernel, distribution.value_shape)
    name = validate_choice("kernel", kernel, BUILTIN_KERNELS)
    if distribution.value_shape:
        raise ParameterError(
            f"hidden must hold scalars for kernel={name!r}; got vectors of length "
            f"{distribution.value_shape[0]}. Pass scalars, or a callable kernel of two vectors"
        )
    _check_nonnegative(name, distribution.support_min)
    if scale is not None:
        return BuiltinKernel(name, validate_positive("scale", scale))
    if not math.isfinite(default_scale := n * distribution.mean):
        raise ParameterError(
            f"hidden must have a finite mean for kernel={name!r}; got {distribution.mean}. "
            "Truncate the distribution, or pass scale"
        )
    return BuiltinKernel(name, default_scale or 1.0)  # if every h is zero, any scale gives no edges


def _check_nonnegative(kernel: str, min_value: float) -> None:
    if min_value < 0:
        raise ParameterError(
            f"hidden variables must be >= 0 for kernel={kernel!r}; got a minimum of {min_value:g}. "
            "Negative values require a callable kernel"
        )
