"""Exact means and relative fluctuations in hidden-variable graphs, at any n.

The variance of a count is a sum over the overlaps of two copies (overlaps.py), and each term is a
sum over hidden values (contraction.py). iid_hidden.py adds the terms for random hidden values, and
fixed_hidden.py for fixed ones. This module validates the arguments and selects between the two.
"""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import ParameterError
from ..core.validation import validate_choice
from ..ensemble import get_model
from ..hidden.distributions import FixedValues
from ..hidden.ensemble import HiddenVariableEnsemble
from ..hidden.model import HiddenModel
from ..hidden.quadrature.extrapolation import RTOL
from ..hidden.quadrature.grids import check_num_nodes
from . import fixed_hidden, links_first
from .fixed_hidden import FixedHiddenMoments
from .iid_hidden import IidHiddenMoments
from .overlaps import SHARED_EDGE_POWER, Diagram, build_motif_diagrams
from .result import build_fluctuation_table


def exact_fluctuations(
    ensemble: HiddenVariableEnsemble, motifs: Any, *, sampling: str = "symmetric"
) -> pd.DataFrame:
    """Compute the mean count of each motif and its relative fluctuation R, without sampling.

    R is the variance of the number of copies, induced or not, over its squared mean. The formula
    is exact at every n up to 10¹⁵, and its cost hardly depends on n. Its integrals are refined
    until they agree to one part in 10⁶, or 10³ for ``"links_first"``.

    Parameters
    ----------
    ensemble : HiddenVariableEnsemble
        An ensemble with any distribution and kernel, and no ``link_seed``.
    motifs : str, graph, list or mapping
        Connected undirected motifs of up to five nodes, as in `motif_counts`. The limit is three
        nodes for ``"links_first"``, and four if the hidden values are given node by node.
    sampling : {"symmetric", "hidden_first", "links_first"}
        Whether R is that of the count; of its average over the edges, as the hidden variables
        vary; or of its average over the hidden variables, as the uniform q of each pair varies.

    Returns
    -------
    pandas.DataFrame
        A row for each motif, with the columns ``mean``, ``density`` (the mean over n) and ``R``.
        R is NaN for a motif that cannot occur.

    Raises
    ------
    ParameterError
        If the integrals do not converge, as for a kernel with a jump or a very narrow peak over a
        continuous distribution; if a discrete distribution has too many values to sum over; if R is
        too close to its rounding error; if a motif is directed or too large; or if the ensemble has
        a ``link_seed`` or over 10¹⁵ nodes.
    TypeError
        If ``ensemble`` is not a hidden-variable ensemble.

    See Also
    --------
    relative_fluctuations : Estimate R by simulation, for any model.
    fluctuation_exponent : How R grows with n.

    References
    ----------
    M. Ostilli, "Fluctuations analysis in complex networks modeled by hidden variable
    models. Necessity of a large cut-off in hidden-variable models" (2014), whose samplings S, A
    and B these are.

    Examples
    --------
    >>> import nx_exchangeable as nxe
    >>> ensemble = nxe.HiddenVariableEnsemble(3000, nxe.hidden_power_law(3.5, h_min=2))
    >>> nxe.exact_fluctuations(ensemble, ["wedge", "triangle"]).round(3)
                   mean  density      R
    motif
    wedge     27821.297    9.274  0.271
    triangle     26.737    0.009  0.929
    """
    if not isinstance(ensemble, HiddenVariableEnsemble):
        raise TypeError(
            f"ensemble must be a HiddenVariableEnsemble; got {ensemble!r:.60}. "
            "Use relative_fluctuations to simulate other models"
        )
    validate_choice("sampling", sampling, (*SHARED_EDGE_POWER, "links_first"))
    model = get_model(ensemble)
    if model.has_fixed_uniforms:
        raise ParameterError(
            "ensemble must have link_seed=None, because exact_fluctuations averages over the "
            "uniform variables q that link_seed fixes; omit link_seed, or use relative_fluctuations"
        )
    diagrams = build_motif_diagrams(motifs)
    check_num_nodes(model.num_nodes)
    for label, motif in diagrams.items():
        _check_motif_size(label, motif, model, sampling)

    is_fixed = isinstance(model.distribution, FixedValues)
    moments = FixedHiddenMoments(model, sampling) if is_fixed else IidHiddenMoments(model, sampling)
    rows = []
    for motif in diagrams.values():
        if motif.num_nodes > model.num_nodes:
            rows.append((0.0, math.nan))
            continue
        with np.errstate(all="ignore"):  # `find_converged_value` raises on overflow
            mean, ratio, rounding_error = moments.compute_moments(motif)
        _check_rounding(ratio, rounding_error)
        rows.append((mean, ratio))
    return build_fluctuation_table(diagrams, rows, model.num_nodes)


def _check_motif_size(label: Hashable, motif: Diagram, model: HiddenModel, sampling: str) -> None:
    if isinstance(model.distribution, FixedValues):
        limit, condition = fixed_hidden.MAX_MOTIF_NODES, "fixed hidden values"
    elif sampling == "links_first":
        limit, condition = links_first.MAX_MOTIF_NODES, "sampling='links_first'"
    else:
        return
    if motif.num_nodes > limit:
        raise ParameterError(
            f"motif {label!r:.60} must have at most {limit} nodes for exact results with "
            f"{condition}; got {motif.num_nodes}. Use relative_fluctuations for larger motifs"
        )


def _check_rounding(ratio: float, rounding_error: float) -> None:
    if rounding_error > RTOL * ratio:
        raise ParameterError(
            f"R is about {ratio:.1g}, too close to its rounding error of {rounding_error:.1g} for "
            f"the relative tolerance {RTOL:g}; the count is almost constant under this sampling"
        )
