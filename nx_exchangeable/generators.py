"""The five generators. Each wraps an ensemble class, which is faster for repeated sampling."""

from collections.abc import Mapping, Sequence
from typing import Any

from .core.edge_partition import Multilink
from .core.random_state import Seed
from .degrees.edge_counts import EdgeCountSpec
from .exchangeable.bipartite import BipartiteEnsemble
from .exchangeable.graph import GraphEnsemble
from .exchangeable.multiplex import MultiplexEnsemble
from .exchangeable.part_model import SamplingMethod
from .exchangeable.simplicial import SimplicialEnsemble
from .hidden.ensemble import HiddenVariableEnsemble
from .sampler.correlation import Correlation


def exchangeable_graph(
    n: int,
    degree_distribution: Any,
    *,
    directed: bool = False,
    connected: bool = False,
    correlation: Correlation | None = None,
    num_edges: EdgeCountSpec = None,
    method: SamplingMethod = "switching",
    sweeps: int | None = None,
    seed: Seed = None,
    create_using: Any = None,
) -> Any:
    """Return a random simple graph with a given degree distribution.

    Degrees are drawn independently, conditioned on their sum and on being graphical. The graph is
    then uniform among those with these degrees, or weighted by the product of Q over its edges. No
    edge is discarded and hubs need no cutoff. Time and memory are linear in the number of edges.

    Parameters
    ----------
    n : int
        The number of nodes, which are ``0..n-1``.
    degree_distribution : degree distribution
        A mapping from degree to weight, a discrete scipy distribution, or the result of
        :func:`power_law`, :func:`exponential`, :func:`weights`, :func:`empirical` or
        :func:`fixed_degrees`.
    directed : bool
        If true, ``degree_distribution`` is a joint distribution of ``(k_in, k_out)``, a pair
        ``(in_distribution, out_distribution)`` of independent ones, or one distribution for both.
    connected : bool
        If true, the degrees are conditioned on having a connected realization, and the graph is
        drawn among the connected graphs. Undirected only, and not for ``"hamiltonian"``.
    correlation : callable, optional
        Q(k, k'): symmetric, positive, and written for arrays or for scalars. Undirected only.
    num_edges : int, "free" or None
        By default, the feasible edge count nearest to the expected one. Any other count tilts the
        distribution exponentially. A fixed count excludes the rare giant hubs of an unbounded
        distribution, so use ``"free"`` to study tails and fluctuations.
    method : "switching" or "hamiltonian"
        The distribution described above, or the paper's Metropolis-Hastings chain, whose
        stationary distribution underrepresents hubs.
    sweeps : int, optional
        The chain length, in attempted moves per edge. The default depends on the input.
    seed : int, random generator, SeedSequence or None
        As in networkx. A seed gives the same edges in every output type.
    create_using : type or graph, optional
        A networkx or graph-tool graph class or instance, ``igraph.Graph``, ``numpy.ndarray`` for
        rows ``(u, v)``, ``pandas.DataFrame`` or ``scipy.sparse.csr_array``.

    Returns
    -------
    networkx.Graph, networkx.DiGraph, or the type of ``create_using``
        A graph object records ``sweeps`` and ``acceptance_rate`` as graph attributes.

    Raises
    ------
    ParameterError
        If an argument is invalid, or the graph exceeds the size limits.
    UnfeasibleError
        If no graph satisfies the constraints.

    References
    ----------
    G. Bianconi, "Statistical physics of exchangeable sparse simple networks, multiplex networks,
    and simplicial complexes", Phys. Rev. E 105, 034310 (2022).

    Examples
    --------
    >>> G = nxe.exchangeable_graph(1000, {1: 0.5, 2: 0.3, 3: 0.2}, seed=1)
    >>> G.number_of_edges()
    850
    """
    return GraphEnsemble(
        n,
        degree_distribution,
        directed=directed,
        connected=connected,
        correlation=correlation,
        num_edges=num_edges,
        method=method,
        sweeps=sweeps,
    ).sample(seed, create_using)


def exchangeable_bipartite(
    n: int,
    m: int | None,
    top_distribution: Any,
    bottom_distribution: Any,
    *,
    num_edges: EdgeCountSpec = None,
    method: SamplingMethod = "switching",
    sweeps: int | None = None,
    seed: Seed = None,
    create_using: Any = None,
) -> Any:
    """Return a random bipartite graph with a degree distribution for each node set.

    The two distributions must imply the same edge count, within 1%, unless ``num_edges`` is given.

    Parameters
    ----------
    n : int
        The number of top nodes, ``0..n-1``, whose attribute ``bipartite`` is 0.
    m : int or None
        The number of bottom nodes, ``n..n+m-1``. None selects the value for which the two
        distributions imply the same edge count.
    top_distribution, bottom_distribution : degree distribution
        The distribution of each node set, in any form that :func:`exchangeable_graph` accepts.
    num_edges : int, "free" or None
        By default, the feasible edge count nearest to the expected one. With ``"free"`` it varies
        between samples, and the degree sums of the two node sets need only be equal.
    method : "switching" or "hamiltonian"
        The sampling method, as in :func:`exchangeable_graph`.
    sweeps : int, optional
        The chain length, in attempted moves per edge. The default depends on the input.
    seed : int, random generator, SeedSequence or None
        As in networkx. A seed gives the same edges in every output type.
    create_using : type or graph, optional
        The output type, as in :func:`exchangeable_graph`.

    Returns
    -------
    networkx.Graph, or the type of ``create_using``
        A graph on both node sets, with edges only between the sets.

    Raises
    ------
    ParameterError
        If an argument is invalid, the distributions imply different edge counts, or the graph
        exceeds the size limits.
    UnfeasibleError
        If no graph satisfies the constraints.

    References
    ----------
    G. Bianconi, "Statistical physics of exchangeable sparse simple networks, multiplex networks,
    and simplicial complexes", Phys. Rev. E 105, 034310 (2022).

    Examples
    --------
    >>> B = nxe.exchangeable_bipartite(300, None, {2: 1}, {4: 0.5, 8: 0.5}, seed=1)
    >>> len(B), B.number_of_edges()
    (400, 600)
    """
    return BipartiteEnsemble(
        n,
        m,
        top_distribution,
        bottom_distribution,
        num_edges=num_edges,
        method=method,
        sweeps=sweeps,
    ).sample(seed, create_using)


def exchangeable_multiplex(
    n: int,
    degree_distribution: Any,
    *,
    multilinks: Sequence[Sequence[int]] | None = None,
    num_edges: EdgeCountSpec | Sequence[EdgeCountSpec] | Mapping[Multilink, EdgeCountSpec] = None,
    method: SamplingMethod = "switching",
    sweeps: int | None = None,
    seed: Seed = None,
    create_using: Any = None,
) -> Any:
    """Return a random multiplex network, with independent layers or with a chosen overlap.

    A node pair's *multilink type* has a 1 for each layer in which the pair is adjacent.

    Parameters
    ----------
    n : int
        The number of nodes.
    degree_distribution : list, mapping or degree distribution
        A list with a distribution for each independent layer; a mapping from multilink type to
        distribution; or a joint distribution of a node's number of multilinks of each type.
    multilinks : list of tuples, optional
        The multilink type of each column of a joint distribution. Not needed for a distribution
        that was read from a multiplex.
    num_edges : list, mapping, "free" or None
        An edge count for each layer or type. By default each is fixed near its expected value,
        but all are ``"free"`` if a joint distribution has too many types to fix them together.
    method : "switching" or "hamiltonian"
        The sampling method, as in :func:`exchangeable_graph`.
    sweeps : int, optional
        The chain length, in attempted moves per edge. The default depends on the input.
    seed : int, random generator, SeedSequence or None
        As in networkx. A seed gives the same edges in every output type.
    create_using : type or graph, optional
        A networkx multigraph or graph-tool class or instance, ``igraph.Graph`` or
        ``numpy.ndarray``.

    Returns
    -------
    networkx.MultiGraph, or the type of ``create_using``
        An edge has its layer index as its key and as its attribute ``layer``. An array has
        rows ``(u, v, layer)``.

    Raises
    ------
    ParameterError
        If an argument is invalid, or the multiplex exceeds the size limits.
    UnfeasibleError
        If no multiplex satisfies the constraints.

    References
    ----------
    G. Bianconi, "Statistical physics of exchangeable sparse simple networks, multiplex networks,
    and simplicial complexes", Phys. Rev. E 105, 034310 (2022).

    Examples
    --------
    >>> M = nxe.exchangeable_multiplex(100, {(1, 0): {2: 1}, (1, 1): {1: 1}}, seed=1)
    >>> layers = [layer for _, _, layer in M.edges(data="layer")]
    >>> layers.count(0), layers.count(1)
    (150, 50)
    """
    return MultiplexEnsemble(
        n,
        degree_distribution,
        multilinks=multilinks,
        num_edges=num_edges,
        method=method,
        sweeps=sweeps,
    ).sample(seed, create_using)


def exchangeable_simplicial_complex(
    n: int,
    degree_distribution: Any,
    dimension: int | Sequence[int] = 2,
    *,
    correlation: Correlation | Sequence[Correlation | None] | None = None,
    num_simplices: EdgeCountSpec | Sequence[EdgeCountSpec] = None,
    method: SamplingMethod = "switching",
    sweeps: int | None = None,
    seed: Seed = None,
    create_using: Any = None,
) -> Any:
    """Return a random simplicial complex, where a node's degree counts its top simplices.

    Parameters
    ----------
    n : int
        The number of nodes.
    degree_distribution : degree distribution or list
        In any form that :func:`exchangeable_graph` accepts.
    dimension : int or list
        A top simplex has ``dimension + 1`` nodes. With a list, each dimension is drawn
        independently, and a simplex is kept even if it is a face of a larger one.
        ``degree_distribution``, ``correlation`` and ``num_simplices`` may then be lists too, in the
        same order.
    correlation : callable or list, optional
        Q of the ``dimension + 1`` degrees in a top simplex: symmetric and positive.
    num_simplices : int, "free", None or list
        The number of top simplices, like ``num_edges`` in :func:`exchangeable_graph`.
    method : "switching" or "hamiltonian"
        The sampling method, as in :func:`exchangeable_graph`.
    sweeps : int, optional
        The chain length, in attempted moves per simplex. The default depends on the input.
    seed : int, random generator, SeedSequence or None
        As in networkx. A seed gives the same simplices in every output type.
    create_using : type or graph, optional
        A graph class, ``numpy.ndarray``, ``xgi.Hypergraph`` or ``gudhi.SimplexTree``.

    Returns
    -------
    networkx.Graph, or the type of ``create_using``
        A graph is the 1-skeleton, from which :func:`simplices` lists the top simplices.

    Raises
    ------
    ParameterError
        If an argument is invalid, or the complex exceeds the size limits.
    UnfeasibleError
        If no complex satisfies the constraints.

    References
    ----------
    G. Bianconi, "Statistical physics of exchangeable sparse simple networks, multiplex networks,
    and simplicial complexes", Phys. Rev. E 105, 034310 (2022).

    Examples
    --------
    >>> K = nxe.exchangeable_simplicial_complex(90, {2: 1}, seed=1)
    >>> len(nxe.simplices(K))
    60
    >>> K = nxe.exchangeable_simplicial_complex(90, [{1: 1}, {2: 1}], dimension=[1, 2], seed=1)
    >>> sorted(map(len, nxe.simplices(K))) == [2] * 45 + [3] * 60
    True
    """
    return SimplicialEnsemble(
        n,
        degree_distribution,
        dimension,
        correlation=correlation,
        num_simplices=num_simplices,
        method=method,
        sweeps=sweeps,
    ).sample(seed, create_using)


def hidden_variable_graph(
    n: int,
    hidden: Any,
    *,
    kernel: Any = "logistic",
    scale: float | None = None,
    link_seed: Seed = None,
    seed: Seed = None,
    create_using: Any = None,
) -> Any:
    """Return a random graph with independent edges that depend on hidden node variables.

    A built-in kernel takes time linear in nodes plus edges; a callable is evaluated on every pair.

    Parameters
    ----------
    n : int
        The number of nodes. Each stores its h as the attribute ``hidden``; outside graph-tool, a
        vector is ``hidden_0``, ``hidden_1`` and so on.
    hidden : distribution or array_like
        :func:`hidden_power_law`, a continuous scipy distribution, :func:`weights`, or n fixed
        values or vectors. A hub's expected degree is below its h; see :func:`fit_hidden`.
    kernel : "logistic", "chung_lu", "poisson" or callable
        With z = h h' / scale, a pair is adjacent with probability z / (1 + z), min(1, z) or
        1 - exp(-z). A callable must be symmetric in h and h', and return the probability.
    scale : float, optional
        By default, n times the mean of h.
    link_seed : int, random generator or SeedSequence, optional
        Fixes the uniform variate against which each pair's probability is compared, so that at
        a fixed ``scale`` increasing an h only adds edges.
    seed : int, random generator, SeedSequence or None
        As in networkx. A seed gives the same edges in every output type.
    create_using : type or graph, optional
        The output type, as in :func:`exchangeable_graph`.

    Returns
    -------
    networkx.Graph, or the type of ``create_using``
        A simple graph on the nodes ``0..n-1``.

    Raises
    ------
    ParameterError
        If an argument is invalid, the kernel returns a value outside [0, 1], or the graph exceeds
        the size limits.

    References
    ----------
    M. Ostilli, "Fluctuations analysis in complex networks modeled by hidden variable models.
    Necessity of a large cut-off in hidden-variable models" (2014).

    Examples
    --------
    >>> G = nxe.hidden_variable_graph(1000, nxe.hidden_power_law(2.5, h_min=2), seed=1)
    >>> min(h for _, h in G.nodes(data="hidden")) >= 2
    True
    """
    return HiddenVariableEnsemble(
        n, hidden, kernel=kernel, scale=scale, link_seed=link_seed
    ).sample(seed, create_using)
