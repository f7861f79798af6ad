"""The length of a chain: the user's ``sweeps``, or the estimated mixing time."""

import math

from ...core.errors import ParameterError
from ...core.network import IntArray
from ...core.validation import validate_integer
from ..constraints import CorrelationTable
from ..group_blocks import iterate_block_targets
from ..moves.curveball import CurveballTrades
from ..moves.edge_swaps import EdgeSwaps
from ..moves.protocol import Move
from ..moves.stratified_swaps import StratifiedSwaps
from ..target import Target
from .mean_field import MeanFieldModel
from .move_selection import RelaxationCost, select_move_type
from .rate_bounds import estimate_collisions, estimate_connected_acceptance

#: The maximum remaining bias, in standard deviations.
_BIAS_TOLERANCE = 0.05
#: On a small structure, this many moves cost less than the call.
MIN_MOVES = 1500
# A matching with a larger fraction of invalid edges is not a warm start.
_MAX_WARM_INVALID_FRACTION = 0.25
# The assumed number of samples of an ensemble whose degrees are fixed.
_ASSUMED_SAMPLE_COUNT = 100
# A default chain may take this many swaps, a minute or two, or else this many sweeps.
_MAX_DEFAULT_COST, _MAX_DEFAULT_SWEEPS = 2 * 10**10, 1000
_MAX_SWEEPS = 10**9


def validate_sweeps(value: object) -> int | None:
    sweeps = None if value is None else validate_integer("sweeps", value)
    if sweeps and sweeps > _MAX_SWEEPS:
        raise ParameterError(f"sweeps must be <= {_MAX_SWEEPS:,}; got {value!r}")
    return sweeps


def _count_relaxations(distance: float) -> float:
    """Return the relaxation times that reduce a bias of ``distance`` sd to the tolerance."""
    return math.log(1 + distance / _BIAS_TOLERANCE)


class ChainLengthEstimator:
    """The move for one target, with its length from a warm start and from any other state."""

    def __init__(self, target: Target, sweeps: int | None, is_reused: bool) -> None:
        self._target, self._sweeps = target, sweeps
        self._relaxation: RelaxationCost | None = None
        self._warm_distance = num_edges = float(target.num_edges)
        if sweeps == 0 or (sweeps and not target.has(CorrelationTable)):
            return
        collisions = estimate_collisions(target)
        num_invalid = collisions.num_invalid_edges
        if not target.constraints and num_invalid < _MAX_WARM_INVALID_FRACTION * num_edges:
            # Each repair changes a count by an edge or two, and a count of r edges has sd √r.
            self._warm_distance = math.sqrt(1 + num_invalid)
        sample_count = _ASSUMED_SAMPLE_COUNT if is_reused else 1
        relaxation_count = _count_relaxations(self._warm_distance) * sample_count
        self._relaxation = relaxation = select_move_type(target, relaxation_count, collisions)
        if self.mean_field is not None and target.has_only({CorrelationTable}):
            # A state drawn from the mean-field model is biased by no more than its noise.
            self._warm_distance = math.sqrt(num_edges)
        if sweeps is None:
            proposal, count = relaxation.stratified_proposal, _count_relaxations(num_edges)
            needed = proposal.total_moves / num_edges if proposal else max(relaxation.sweeps)
            cause = "this correlation" if target.has(CorrelationTable) else "these degrees"
            check_cost_limit(target, relaxation.cost * count, needed * count, cause)

    @property
    def mean_field(self) -> MeanFieldModel | None:
        """The mean-field model of a correlation, from which a warm start can be drawn."""
        return self._relaxation.mean_field if self._relaxation else None

    def create_move(self, is_warm_start: bool) -> Move:
        target, relaxation = self._target, self._relaxation
        edge_counts, num_edges = target.edge_counts, target.num_edges
        proposal = relaxation.stratified_proposal if relaxation else None
        if (sweeps := self._sweeps) is not None:
            if proposal:
                proposal = proposal.scale_moves(sweeps * num_edges / proposal.total_moves)
                return StratifiedSwaps(target, sweeps, proposal)
            return EdgeSwaps(target, sweeps, [sweeps * count for count in edge_counts])

        assert relaxation is not None
        count = _count_relaxations(self._warm_distance if is_warm_start else num_edges)
        if proposal:
            proposal = proposal.scale_moves(count)
            return StratifiedSwaps(target, math.ceil(proposal.total_moves / num_edges), proposal)
        type_sweeps = [max(each * count, MIN_MOVES / num_edges) for each in relaxation.sweeps]
        sweeps = min(math.ceil(max(type_sweeps)), _MAX_SWEEPS)
        if relaxation.rounds is not None:
            return CurveballTrades(target, sweeps, max(math.ceil(relaxation.rounds * count), 1))
        return EdgeSwaps(target, sweeps, _count_swaps(type_sweeps, edge_counts))


def create_block_swaps(target: Target, edges: IntArray, sweeps: int | None) -> EdgeSwaps:
    """Return the move under `GroupDegrees`. It depends only on the degrees in each block."""
    count = _count_relaxations(target.num_edges)
    acceptance = estimate_connected_acceptance(target)
    edge_counts, block_sweeps = [], []
    for block in iterate_block_targets(target, edges):
        edge_counts.append(block.num_edges)
        if sweeps is None:
            collisions = estimate_collisions(block)
            relaxation = select_move_type(block, count * _ASSUMED_SAMPLE_COUNT, collisions)
            block_sweeps.append(max(relaxation.sweeps[0] * count / acceptance, 1))
        else:
            block_sweeps.append(sweeps)
    swap_counts = _count_swaps(block_sweeps, edge_counts)
    if sweeps is None:
        check_cost_limit(target, sum(swap_counts), max(block_sweeps), "these degrees")
    return EdgeSwaps(target, math.ceil(max(block_sweeps)), swap_counts)


def _count_swaps(sweeps: list[float], edge_counts: list[int]) -> list[int]:
    return [math.ceil(each * count) for each, count in zip(sweeps, edge_counts, strict=True)]


def check_cost_limit(target: Target, cost: float, sweeps: float, cause: str) -> None:
    """Raise ParameterError if a default chain would cost more swaps than the limit."""
    if cost <= max(_MAX_DEFAULT_COST, _MAX_DEFAULT_SWEEPS * target.num_edges):
        return
    raise ParameterError(
        f"the estimated mixing time for {cause} is {sweeps:.1g} sweeps, above the limit for "
        "sweeps=None; pass sweeps=<int> to set the chain length. A shorter chain gives biased "
        "samples"
    )
