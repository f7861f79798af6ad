"""Plot observed degree frequencies against a degree distribution, with matplotlib."""

from typing import Any

import numpy as np

from ..core.edge_partition import compute_degree_sequences
from ..core.edge_schema import compute_max_degree
from ..core.errors import ParameterError
from ..core.network import FloatArray, IntArray, Network
from ..core.plotting import add_legend, import_pyplot, validate_axes
from ..core.row_operations import simplify_network
from ..interop import ParsedInput, ReadOptions
from .distributions import (
    EmpiricalDistribution,
    FixedDegrees,
    build_empirical_distribution,
    get_source_network,
    weights,
)
from .pmf import DegreePMF, count_degree_columns, parse_degree_distribution, tabulate_pmf

# The degree axis is logarithmic if the maximum degree and the variance-to-mean ratio (1 for a
# Poisson distribution) exceed these thresholds.
_LOG_AXIS_MIN_DEGREE, _LOG_AXIS_MIN_DISPERSION = 20, 4


def plot_degree_distribution(
    G: Any, degree_distribution: Any = None, *, directed: bool | None = None, ax: Any = None
) -> Any:
    """Plot the fraction of nodes with each degree, and optionally a degree distribution.

    Parameters
    ----------
    G : network
        A digraph has one series each for in- and out-degree, a bipartite graph one per node set, a
        multiplex one per layer, and a simplicial complex one per size of top simplex.
    degree_distribution : degree distribution or list, optional
        One distribution for all series, a list with one per series, or a digraph's joint
        distribution.
    directed : bool, optional
        Required for an edge list or a triangular matrix. False reads a digraph as undirected.
    ax : matplotlib axes, optional
        The axes to draw on. By default a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Raises
    ------
    ParameterError
        If the distributions do not match the series.

    Examples
    --------
    >>> distribution = nxe.power_law(2.5, 2, "structural")
    >>> G = nxe.exchangeable_graph(10**4, distribution, seed=1)
    >>> ax = nxe.plot_degree_distribution(G, distribution)
    >>> ax.get_xscale()
    'log'
    """
    network = simplify_network(ParsedInput(G, ReadOptions(directed=directed)).network)[0]
    series = compute_degree_sequences(network)
    distributions = _split_distribution(series, degree_distribution, network)
    max_degree = max((int(degrees.max(initial=0)) for degrees in series.values()), default=0)
    is_heavy_tailed = max_degree > _LOG_AXIS_MIN_DEGREE and any(
        k.var() > _LOG_AXIS_MIN_DISPERSION * k.mean() for k in series.values() if len(k)
    )

    ax = import_pyplot().subplots(layout="constrained")[1] if ax is None else validate_axes(ax)
    for (name, degrees), distribution in zip(series.items(), distributions, strict=True):
        if network.layers is not None and not degrees.any():
            continue
        fractions = np.bincount(degrees) / max(len(degrees), 1)
        x, y = _select_visible_points(fractions, is_heavy_tailed)
        (points,) = ax.plot(x, y, "o", markersize=4, label=name, gid=name)
        if distribution is not None and len(degrees):
            fractions = _compute_dense_pmf(distribution, len(degrees), network)[: len(fractions)]
            x, y = _select_visible_points(fractions, is_heavy_tailed)
            label = f"{name}, distribution".removeprefix("observed, ")
            ax.plot(x, y, color=points.get_color(), label=label, gid=label)
    ax.set(xscale="log" if is_heavy_tailed else "linear", yscale="log")
    ax.set(xlabel="degree k", ylabel="fraction of nodes p(k)")
    add_legend(ax)
    return ax


def _select_visible_points(
    fractions: FloatArray, is_logarithmic: bool
) -> tuple[IntArray, FloatArray]:
    degrees = np.flatnonzero(fractions)
    degrees = degrees[degrees >= is_logarithmic]
    return degrees, fractions[degrees]


def _split_distribution(
    series: dict[str, IntArray], distribution: Any, network: Network
) -> list[Any]:
    """Return a univariate distribution, or None, for each of ``series``."""
    if distribution is None:
        return [None] * len(series)
    if isinstance(distribution, list | tuple) and (len(series) > 1 or network.layers is not None):
        if len(distribution) != len(series):
            raise ParameterError(
                f"degree_distribution must have one distribution for each of {list(series)}; "
                f"got {len(distribution)}"
            )
        return list(distribution)
    advice = f"pass a list with a univariate distribution for each of {list(series)}"
    if isinstance(distribution, dict) and not all(map(np.isscalar, distribution.values())):
        raise ParameterError(
            "degree_distribution must not be keyed by multilink type, because a multiplex is "
            f"plotted by layer; got the keys {list(distribution)!r:.60}; {advice}"
        )
    parsed = parse_degree_distribution(distribution, network.num_nodes)
    if (source := get_source_network(parsed)) and source.description == network.description:
        source_series = compute_degree_sequences(source)
        if len(source_series) != len(series):
            raise ParameterError(
                "degree_distribution was read from a network with the series "
                f"{list(source_series)}; {advice}"
            )
        return [build_empirical_distribution(degrees) for degrees in source_series.values()]
    node_sets = () if network.node_sets is None else network.node_sets
    if (
        isinstance(parsed, EmpiricalDistribution | FixedDegrees)
        and len(parsed.observed.degrees) == len(node_sets) > 0
    ):
        return [
            build_empirical_distribution(parsed.observed.degrees[np.equal(node_sets, node_set)])
            for node_set in (0, 1)
        ]
    if count_degree_columns(parsed) == 1:
        return [parsed] * len(series)
    if count_degree_columns(parsed) != 2 or not network.directed:
        raise ParameterError(
            "degree_distribution must be univariate, or bivariate for a digraph; "
            f"got {count_degree_columns(parsed)} degrees per node; {advice}"
        )
    pmf = _tabulate_distribution(parsed, network.num_nodes, network)
    return [weights(dict(enumerate(np.bincount(column, pmf.p)))) for column in pmf.rows.T]


def _tabulate_distribution(distribution: Any, n: int, network: Network) -> DegreePMF:
    parsed = parse_degree_distribution(distribution, n)
    if isinstance(parsed, FixedDegrees):
        parsed = build_empirical_distribution(parsed.observed.degrees)
    return tabulate_pmf(parsed, n, compute_max_degree(network.num_nodes, network.edges.shape[1]))


def _compute_dense_pmf(distribution: Any, n: int, network: Network) -> FloatArray:
    pmf = _tabulate_distribution(distribution, n, network)
    return np.bincount(pmf.rows[:, 0], pmf.p).astype(float)
