"""Null models of an observed network."""

from collections.abc import Callable, Iterable
from typing import Any

from ..core.errors import ParameterError
from ..core.network import Network
from ..core.row_operations import simplify_network
from ..ensemble import Ensemble
from ..interop import ReadOptions
from ..interop.alignment import read_aligned_network
from ..interop.simplification import warn_lost_attributes
from .constraints import ConstraintArguments
from .model import build_null_model
from .observed import ObservedNetwork, parse_observed_input
from .observed_data import ObservedDataModel
from .registry import NULL_MODELS, find_null_model_spec, get_null_model_spec


class NullModel(Ensemble[ObservedDataModel]):
    """The ensemble that :func:`null_model` returns."""

    def __init__(self, observed: ObservedNetwork, keep: str, parameter: str = "keep") -> None:
        observed.check_unambiguous()
        provided = observed.constraint_arguments.list_provided_names()
        spec = get_null_model_spec(parameter, keep, observed.network, provided)
        super().__init__(build_null_model(observed, spec))
        self._observed, self._keep = observed, keep

    def __repr__(self) -> str:
        return (
            f"<null model that keeps the {self._keep} of a {self._model.empty_network.description}>"
        )

    @property
    def keep(self) -> str:
        """What the samples share with the observed network."""
        return self._keep

    def _read_network(self, G: Any) -> Network:
        observed, allowed = self._observed, NULL_MODELS[self._keep].log_probability_options
        if allowed is None:
            names = [name for name, spec in NULL_MODELS.items() if spec.log_probability_options]
            raise ParameterError(
                f"log_probability requires keep to be one of {names}; got {self._keep!r}"
            )
        provided = observed.constraint_arguments.list_provided_names()
        if observed.constraints.fixed_pairs is not None:
            provided.append("unknown pairs")
        if others := [option for option in provided if option not in allowed]:
            raise ParameterError(
                f"log_probability is not available for keep={self._keep!r} with {others[0]}"
            )
        network = read_aligned_network(G, self._model.empty_network, observed.options)
        needs_simplification = observed.was_simplified or _has_singletons(observed)
        return simplify_network(network)[0] if needs_simplification else network

    def _create_writer(self, create_using: Any) -> Callable[[Network], Any]:
        model = self._model
        return self._observed.output_template.create_writer(
            create_using, model.empty_network, model.expected_num_edges
        )


def _has_singletons(observed: ObservedNetwork) -> bool:
    return observed.network.is_complex and bool((observed.network.edge_sizes == 1).any())


def get_observed_network(null: NullModel) -> ObservedNetwork:
    """Return the network that ``null`` was built from."""
    return null._observed


def null_model(
    G: Any,
    keep: str = "degrees",
    *,
    groups: Any = None,
    connected: bool | str = False,
    frozen: Iterable[Any] | None = None,
    weight: Any = "weight",
    directed: bool | None = None,
    structure: str = "auto",
    top_nodes: Iterable[Any] | None = None,
    layer: Any = "layer",
    sweeps: int | None = None,
) -> NullModel:
    """Create the ensemble of random networks that share one feature with ``G``.

    Samples have G's form: its class, labels, order, and node and graph data. They carry its edge
    attributes, permuted at random over their edges within each layer. Self-loops are removed,
    parallel edges are merged by summing their weights, and G is not changed.

    Parameters
    ----------
    G : network
        A graph, hypergraph, adjacency or biadjacency matrix, or edge list, as
        :doc:`networks` describes.
    keep : str
        What the samples share with ``G``.

        - ``"degrees"``: every node's degree. In a multiplex, its number of edges of each
          multilink type, and so the overlap.
        - ``"degree_distribution"``: the number of edges, with degrees drawn from the observed ones.
        - ``"expected_degrees"``: every node's degree on average, with independent edges. For
          simple, directed and bipartite graphs.
        - ``"joint_degrees"``: also the number of edges between each two degrees. Undirected.
        - ``"mutual_degrees"``: every node's one-way arcs in and out, and mutual pairs. Directed.
        - ``"layer_degrees"``: every node's degree in each layer, but not the overlap. Multiplex.
        - ``"group_degrees"``: every node's number of edges to each of the ``groups``.
        - ``"triads"``: the census of three-node motifs, with the degrees, and in a digraph the
          mutual degrees.
        - ``"links"``: the edges. Only their attributes are permuted.
        - ``"signed_degrees"``: every node's numbers of positive and of negative edges.
        - ``"strengths"``: those and the list of weights exactly, and every node's total weight of
          each sign closely.
        - ``"totals"``: every node's total of integer weights, and not the degrees.
    groups : str, mapping, sequence, property map or block state, optional
        A node attribute's name, or each node's group. The number of edges between each two groups
        is kept too: on average under ``"expected_degrees"``, and else exactly.
    connected : bool or "strongly"
        Whether to draw only connected networks. For a digraph, True means weakly.
    frozen : iterable of pairs, optional
        Pairs of nodes that stay as they are: non-adjacent, or adjacent with the same attributes.
    weight : str, property map or None
        The edge attribute that holds the weights. None drops all edge attributes.
    directed : bool, optional
        Needed for an edge list or a triangular matrix. False reads a digraph as undirected.
    structure : "auto", "graph", "bipartite", "multiplex" or "simplicial"
        By default it is read from the shape of a matrix, or from the attributes of a graph.
        ``"bipartite"`` reads any matrix as a biadjacency matrix, and finds the two node sets of a
        connected graph.
    top_nodes : iterable, optional
        One node set of a bipartite graph that has no ``bipartite`` node attribute.
    layer : str or property map
        The attribute that holds the layer of each edge.
    sweeps : int, optional
        The length of the chain. The default follows from the degrees.

    Returns
    -------
    ensemble
        With ``sample`` and ``samples``, as :class:`GraphEnsemble` has, and ``keep``.

    Raises
    ------
    ParameterError
        If ``G`` is ambiguous or cannot be read as ``structure``, or does not support ``keep``.
    UnfeasibleError
        If a sample of ``"triads"`` cannot be found.
    TypeError
        If ``G`` is of no type that holds a network.

    References
    ----------
    S. Maslov and K. Sneppen, "Specificity and stability in topology of protein networks",
    Science 296, 910 (2002).

    R. Milo et al., "Network motifs: simple building blocks of complex networks", Science 298, 824
    (2002).

    F. Milisav, V. Bazinet, R. F. Betzel and B. Misic, "A simulated annealing algorithm for
    randomizing weighted networks", Nature Computational Science 5, 48 (2025).

    Examples
    --------
    >>> G = nx.les_miserables_graph()
    >>> H = nxe.null_model(G).sample(seed=1)
    >>> dict(H.degree) == dict(G.degree)
    True
    >>> H.size("weight") == G.size("weight")
    True
    """
    options = ReadOptions(weight, directed, structure, top_nodes, layer)
    arguments = ConstraintArguments(groups, connected, frozen, sweeps)
    parsed_input, spec = parse_observed_input(G, options), find_null_model_spec(keep)
    observed = ObservedNetwork(parsed_input, constraint_arguments=arguments, spec=spec)
    null = NullModel(observed, keep)
    warn_lost_attributes(observed.lost_attributes)
    return null
