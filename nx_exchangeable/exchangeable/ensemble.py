"""Base class of the exchangeable ensembles: sampling, edge probabilities and entropies."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ..core.edge_partition import EdgePartition
from ..core.edge_schema import EdgesByType
from ..core.limits import check_size
from ..core.row_operations import simplify_network
from ..core.validation import validate_boolean, validate_integer
from ..ensemble import Ensemble
from .model import ExchangeableModel
from .part_model import PartModel

if TYPE_CHECKING:
    from .probabilities import PartProbabilities


def validate_node_count(name: str, value: Any) -> int:
    count = validate_integer(name, value)
    check_size(count)
    return count


class ExchangeableEnsemble(Ensemble[ExchangeableModel]):
    """Structures with degrees drawn from a distribution, and random edges given the degrees."""

    def __init__(self, partition: EdgePartition, parts: Sequence[PartModel]) -> None:
        super().__init__(ExchangeableModel(partition, parts))

    def link_probability(self, *degrees: Any, sparse: bool = False) -> Any:
        """Return the probability of an arbitrary edge, or of an edge between nodes of ``degrees``.

        The second form is also valid for hubs. If the degrees are random, it is computed for the
        expected number of nodes of each degree. Simplicial complexes have only Bianconi's formula.

        Parameters
        ----------
        *degrees : int or array_like
            One degree for each node of an edge: ``(k_out, k_in)`` for an arc, and the top node's
            degree first for a bipartite edge. Arrays broadcast.
        sparse : bool
            Whether to use Bianconi's formula, which is valid well below the structural cutoff and
            exceeds 1 above it.

        Returns
        -------
        float or numpy.ndarray
            The probability.

        Raises
        ------
        TypeError
            If the number of degrees is not the number of nodes in an edge.
        ParameterError
            If a degree is negative. Without ``sparse``, also if the graphs are connected, or a
            complex's degrees exceed the structural cutoff.

        Examples
        --------
        >>> karate = nxe.GraphEnsemble(34, nxe.fixed_degrees(nx.karate_club_graph()))
        >>> [round(karate.link_probability(17, 16, sparse=x), 2) for x in (False, True)]
        [0.92, 1.74]
        """
        return self._select_part(degrees).compute_edge_probability(
            degrees, validate_boolean("sparse", sparse)
        )

    @property
    def structural_cutoff(self) -> Any:
        """The degree at which Bianconi's formula gives an edge between such nodes probability 1.

        Examples
        --------
        >>> nxe.GraphEnsemble(100, {4: 1}).structural_cutoff
        20.0
        """
        return self._model.part_probabilities[0].compute_structural_cutoff()

    def entropy(self, G: Any, sparse: bool = False) -> float:
        """Return the entropy of the edges, given the degrees of G.

        Without a correlation it is the logarithm of the number of structures with those degrees.
        See :doc:`fitting` for its accuracy.

        Parameters
        ----------
        G : network
            A network of the ensemble's size and structure.
        sparse : bool
            Whether to return Bianconi's Σ(k), which counts the pairings of stubs, weighted by Q.

        Returns
        -------
        float
            The entropy, in nats.

        Raises
        ------
        ParameterError
            If ``G`` has another size or structure. Without ``sparse``, also if the graphs are
            connected, or the degrees of a complex or of multilink types exceed the cutoff.

        Examples
        --------
        >>> nxe.GraphEnsemble(30, {29: 1}).entropy(nx.complete_graph(30))
        0.0
        >>> round(nxe.GraphEnsemble(40, {2: 1}).entropy(nx.cycle_graph(40)))
        107
        """
        return sum(
            part.compute_entropy(edges_by_type, validate_boolean("sparse", sparse))
            for part, edges_by_type in self._split_into_parts(G)
        )

    def hamiltonian(self, G: Any, sparse: bool = False) -> float:
        """Return H = -Σ ln Q - Σ ln p + Σ(k), summed over the edges and the nodes of G.

        Σ(k) is the logarithm of the number of structures with the degrees of G, weighted by Q. At
        the ensemble's edge counts, a structure's probability is proportional to exp(-H).

        Parameters
        ----------
        G : network
            A network of the ensemble's size and structure.
        sparse : bool
            Whether Σ(k) is Bianconi's formula, as it always is for ``method="hamiltonian"``.

        Returns
        -------
        float
            The Hamiltonian, which is infinite if a degree of ``G`` has probability 0.

        Raises
        ------
        ParameterError
            As for :meth:`entropy`.

        Examples
        --------
        >>> nxe.GraphEnsemble(40, {2: 1}).hamiltonian(nx.path_graph(40))
        inf
        """
        sparse = validate_boolean("sparse", sparse)
        return sum(
            part.compute_hamiltonian(edges_by_type, sparse)
            for part, edges_by_type in self._split_into_parts(G)
        )

    def _select_part(self, degrees: Sequence[Any]) -> PartProbabilities:
        """Return the probabilities of the part whose edges join nodes of ``degrees``."""
        return self._model.part_probabilities[0]

    def _split_into_parts(self, G: Any) -> Iterator[tuple[PartProbabilities, EdgesByType]]:
        model = self._model
        return zip(
            model.part_probabilities,
            model.partition.split_network(simplify_network(self._read_network(G))[0]),
            strict=True,
        )
