"""R against the number of nodes, plotted with matplotlib."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import ParameterError
from ..core.plotting import add_legend, import_pyplot, validate_axes
from ..core.random_state import Seed, to_seed_sequence
from ..ensemble import Ensemble
from ..hidden.ensemble import HiddenVariableEnsemble
from .exact import exact_fluctuations
from .simulated import relative_fluctuations

_DEFAULT_SAMPLES = 1000


def plot_fluctuations(
    ensembles: Any,
    motifs: Any,
    *,
    sampling: str = "symmetric",
    samples: int | None = None,
    ax: Any = None,
    seed: Seed = None,
    n_jobs: int | None = None,
) -> Any:
    """Plot R against n: a line where it is exact, and points with 95% intervals where simulated.

    A count self-averages where its R falls towards zero. An interval without an upper bound is
    drawn as an arrow. No point is drawn if R is zero or the motif never occurs. A later call on the
    same axes reuses the color of each label.

    Parameters
    ----------
    ensembles : list or mapping
        Ensembles of one model at several sizes, or a mapping from a label to each such list.
    motifs : name, graph, list or mapping
        As for :func:`motif_counts`.
    sampling : str
        The sampling scheme, as for :func:`relative_fluctuations`.
    samples : int, optional
        The number of samples to draw from every ensemble. By default, only the ensembles that
        :func:`exact_fluctuations` does not support are simulated, with 1,000 samples.
    ax : matplotlib axes, optional
        The axes to draw on. By default a new figure is created.
    seed : seed, optional
        The seed of the simulations.
    n_jobs : int, optional
        The number of joblib workers.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Raises
    ------
    ParameterError
        If a list is empty or contains one size twice, or as for :func:`relative_fluctuations`.
    TypeError
        If an item of a list is not an ensemble.

    Examples
    --------
    >>> hidden = nxe.hidden_power_law(2.5, h_min=2)
    >>> ensembles = [nxe.HiddenVariableEnsemble(10**digits, hidden) for digits in range(2, 8)]
    >>> [line.get_label() for line in nxe.plot_fluctuations(ensembles, ["wedge", "paw"]).lines]
    ['wedge', 'paw']
    """
    by_label = ensembles if isinstance(ensembles, Mapping) else {None: ensembles}
    series = {label: _index_by_size(ensemble_list) for label, ensemble_list in by_label.items()}
    if ax is not None:
        validate_axes(ax)
    plt, seed_sequence = import_pyplot(), to_seed_sequence(seed)
    tables = {}
    for series_index, (label, by_size) in enumerate(series.items()):
        exact, simulated = {}, {}
        for n, ensemble in by_size.items():
            if (table := _try_exact_fluctuations(ensemble, motifs, sampling)) is not None:
                exact[n] = table
            if table is None or samples is not None:
                simulated[n] = relative_fluctuations(
                    ensemble,
                    motifs,
                    sampling=sampling,
                    samples=_DEFAULT_SAMPLES if samples is None else samples,
                    seed=seed_sequence.derive_child(series_index, n).to_int(),
                    n_jobs=n_jobs,
                )
        tables[label] = exact, simulated

    ax = plt.subplots(layout="constrained")[1] if ax is None else ax
    ax.set(xscale="log", yscale="log", xlabel="nodes n", ylabel="relative fluctuation R")
    for label, (exact, simulated) in tables.items():
        motif_labels = next(iter((exact | simulated).values())).index
        for row, motif in enumerate(motif_labels):
            label_parts = (
                [motif] if label is None else [label] if len(motif_labels) == 1 else [label, motif]
            )
            name = ", ".join(map(str, label_parts))
            _plot_series(ax, name, *(_select_motif_rows(by_n, row) for by_n in (exact, simulated)))
    ax.tick_params("x", which="minor", labelbottom=False)  # they would overlap
    add_legend(ax)
    return ax


def _index_by_size(ensembles: Any) -> dict[int, Ensemble]:
    ensemble_list = list(ensembles) if isinstance(ensembles, Iterable) else [ensembles]
    if invalid_items := [item for item in ensemble_list if not isinstance(item, Ensemble)]:
        raise TypeError(
            f"ensembles must be a list of ensembles; got the item {invalid_items[0]!r:.60}"
        )
    by_size = {
        item.num_nodes: item for item in sorted(ensemble_list, key=lambda item: item.num_nodes)
    }
    if not ensemble_list or len(by_size) < len(ensemble_list):
        sizes = [item.num_nodes for item in ensemble_list]
        raise ParameterError(
            f"ensembles must be a non-empty list with distinct sizes; got sizes {sizes!r:.60}. "
            "For several models, pass a mapping from each label to its list"
        )
    return by_size


def _try_exact_fluctuations(ensemble: Ensemble, motifs: Any, sampling: str) -> pd.DataFrame | None:
    """Return the exact table, or None. The simulation raises again for an invalid argument."""
    if not isinstance(ensemble, HiddenVariableEnsemble):
        return None
    try:
        return exact_fluctuations(ensemble, motifs, sampling=sampling)
    except ParameterError:
        return None


def _select_motif_rows(tables: dict[int, pd.DataFrame], row: int) -> pd.DataFrame:
    """Return one motif's ``row`` of each table, indexed by n."""
    rows = {n: table.iloc[row] for n, table in tables.items()}
    return pd.DataFrame.from_dict(rows, orient="index", columns=["R", "R_low", "R_high"])


def _plot_series(ax: Any, label: str, exact: pd.DataFrame, simulated: pd.DataFrame) -> None:
    color = next((line.get_color() for line in ax.lines if line.get_gid() == label), None)
    for table, style in (exact, "-" if len(exact) > 1 else "_"), (simulated, "o"):
        if len(table):
            ratios = table["R"].where(table["R"] > 0)
            (line,) = ax.plot(ratios, style, color=color, label=label, gid=label, markersize=4)
            color = line.get_color()
    is_unbounded = np.isinf(simulated["R_high"].to_numpy(float))
    bounded, unbounded = simulated[~is_unbounded], simulated[is_unbounded]
    if len(bounded):
        ax.vlines(bounded.index, bounded["R_low"], bounded["R_high"], color=color)
    for n, low in unbounded["R_low"].items():
        arrow_tip = {"xy": (n, 1), "xycoords": ("data", "axes fraction")}
        arrow_style = {"arrowstyle": "->", "color": color, "shrinkA": 0}
        ax.annotate("", **arrow_tip, xytext=(n, low), textcoords="data", arrowprops=arrow_style)
