"""The public interface of every ensemble."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from . import interop
from .core.network import Network, Structure
from .core.random_state import Seed, create_rng, to_seed_sequence
from .core.row_operations import simplify_network
from .core.validation import validate_integer
from .interop.alignment import read_aligned_network
from .model import Model


class Ensemble[M: Model = Model]:
    """A random network model, prepared once. Immutable, picklable and safe across threads."""

    def __init__(self, model: M) -> None:
        self._model = model

    @property
    def num_nodes(self) -> int:
        """The number of nodes of every sample.

        Examples
        --------
        >>> nxe.BipartiteEnsemble(30, None, {2: 1}, {3: 1}).num_nodes
        50
        """
        return self._model.empty_network.num_nodes

    @property
    def directed(self) -> bool:
        """Whether samples are directed.

        Examples
        --------
        >>> nxe.null_model(nx.DiGraph([(0, 1)])).directed
        True
        """
        return self._model.empty_network.directed

    @property
    def structure(self) -> Structure:
        """``"graph"``, ``"bipartite"``, ``"multiplex"`` or ``"simplicial"``.

        Examples
        --------
        >>> nxe.null_model(nx.davis_southern_women_graph()).structure
        'bipartite'
        """
        return self._model.empty_network.structure

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.num_nodes:,} nodes>"

    def sample(self, seed: Seed = None, create_using: Any = None) -> Any:
        """Draw one network.

        Parameters
        ----------
        seed : int, random generator, SeedSequence or None
            As in networkx. One seed gives the same edges in every output type.
        create_using : class or graph, optional
            The type of the result, or a graph to clear and fill.

        Returns
        -------
        networkx.Graph, or what ``create_using`` names
            The sample. That of a null model has the form of the observed network.

        Raises
        ------
        ParameterError
            If that type cannot hold the sample, or the sample would not fit in memory.
        UnfeasibleError
            If no structure is found with degrees from the distribution.

        Examples
        --------
        >>> nxe.GraphEnsemble(10, {3: 1}).sample(seed=1, create_using=np.ndarray).shape
        (15, 2)
        """
        return self._create_writer(create_using)(self._model.sample_network(create_rng(seed)))

    def samples(self, count: int, seed: Seed = None, create_using: Any = None) -> Iterator[Any]:
        """Draw independent networks, lazily.

        Parameters
        ----------
        count : int
            The number of networks.
        seed : int, random generator, SeedSequence or None
            As in networkx.
        create_using : class, optional
            The type of each network.

        Returns
        -------
        iterator
            Over the samples.

        Raises
        ------
        TypeError
            If ``create_using`` is a graph, which every sample would overwrite.
        ParameterError, UnfeasibleError
            As for :meth:`sample`.

        Examples
        --------
        >>> [len(G) for G in nxe.GraphEnsemble(10, {3: 1}).samples(2, seed=1)]
        [10, 10]
        """
        count = validate_integer("count", count)
        write, parent = (
            self._create_writer(validate_output_class(create_using)),
            to_seed_sequence(seed),
        )
        return (
            write(self._model.sample_network(create_rng(parent.derive_child(i))))
            for i in range(count)
        )

    def log_probability(self, G: Any) -> float:
        """Return the natural logarithm of the probability that a sample has the edges of ``G``.

        It compares models of one network, and is biased upward for a model that was fitted to that
        network; :doc:`fitting` says by how much, and how accurate each value is. It is available
        for the exchangeable ensembles, for hidden values that are given node by node, and for the
        nulls ``"degrees"``, ``"degree_distribution"`` and ``"expected_degrees"``.

        Parameters
        ----------
        G : network
            A network of the ensemble's size and structure. Its edge attributes are ignored.

        Returns
        -------
        float
            Minus infinity if no sample could be ``G``, as when it has a self-loop. The null of a
            network with self-loops or parallel edges removes those from ``G`` too.

        Raises
        ------
        ParameterError
            If ``G`` has another size or structure, or the probability is not known: for the other
            models, and for complexes and multilink types with degrees above the structural cutoff.

        Examples
        --------
        >>> ensemble = nxe.GraphEnsemble(6, {2: 1})  # has 70 graphs
        >>> round(float(np.exp(-ensemble.log_probability(nx.cycle_graph(6)))))
        70
        >>> ensemble.log_probability(nx.path_graph(6))
        -inf
        """
        network, num_self_loops, num_parallel = simplify_network(self._read_network(G))
        result = self._model.log_probability(network)
        # An edge list may list an edge twice, but only a graph object has parallel edges.
        has_parallel_edges = num_parallel and interop.has_parallel_edge_support(G)
        return -math.inf if num_self_loops or has_parallel_edges else result

    def _read_network(self, G: Any) -> Network:
        """Read ``G`` as a possible sample."""
        return read_aligned_network(G, self._model.empty_network, interop.ReadOptions())

    def _create_writer(self, create_using: Any) -> Callable[[Network], Any]:
        return interop.create_writer(
            create_using, self._model.empty_network, self._model.expected_num_edges
        )

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_"):
            raise AttributeError(f"an ensemble is immutable; create a new one to change {name!r}")
        super().__setattr__(name, value)


def validate_output_class(create_using: Any) -> Any:
    """Return ``create_using`` if it is None or a class, which can serve for many samples."""
    if create_using is not None and not isinstance(create_using, type):
        raise TypeError(
            "create_using must be a class, because every sample would overwrite an instance; "
            f"got an instance of {type(create_using).__name__}"
        )
    return create_using


def get_model[M: Model](ensemble: Ensemble[M]) -> M:
    """Return the ensemble's model, for the analyses that need no graph object."""
    return ensemble._model
