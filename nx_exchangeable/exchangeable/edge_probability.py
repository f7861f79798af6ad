"""Edge probability as a function of two degrees, in the maximum-entropy model of an ensemble.

The model is fitted to the expected number of nodes of each degree. A degree with fewer than one
expected node is treated as that of an added node, which leaves the other nodes' fugacities
unchanged. For fixed degrees, the more accurate Bethe approximation is used between existing nodes.
"""

import numpy as np
from scipy.special import expit, logsumexp

from ..core.errors import ParameterError
from ..core.grouping import Classes
from ..core.network import BoolArray, FloatArray, IntArray
from ..maxent.degree_classes import ClassPairModel, DegreeClasses
from ..sampler.correlation import evaluate_correlation
from .bethe import fit_bethe
from .part_model import PartModel

# Degrees with a smaller expected number of nodes have a negligible effect on the probabilities.
_MIN_EXPECTED_NODE_COUNT = 1e-9
# If there are more distinct degrees, they are merged into this number of logarithmic bins.
_MAX_CLASSES = 600
# A class of at least this size contains one node, up to rounding error.
_ONE_NODE_THRESHOLD = 0.999
# Newton's method stops at this relative error of a degree. Only an infeasible degree reaches the
# step limit, and by then all its edges have probability 1.
_RTOL, _MAX_NEWTON_STEPS = 1e-9, 60
# Number of (degree, class) entries per block.
_BLOCK_SIZE = 2**20


class EdgeProbabilityModel:
    def __init__(self, model: PartModel) -> None:
        self._correlation = model.correlation
        self._pair_model = pair_model = _build_mean_pair_model(model)
        log_q = self._compute_log_q(pair_model.sources.degrees.round()[:, None], pair_model.targets)
        fit = pair_model.fit_fugacities(log_q)
        if not fit.has_converged:
            max_degree = max(pair_model.sources.degrees[-1], pair_model.targets.degrees[-1])
            raise ParameterError(
                "cannot compute the edge probability: no graph has the expected degree histogram "
                f"of this ensemble (n={model.schema.num_nodes}, maximum degree {max_degree:.0f}); "
                "pass sparse=True for the sparse-limit formula"
            )
        self._log_fugacities = fit.log_x, fit.log_y
        self._bethe = fit_bethe(pair_model, log_q) if model.degree_sampler.is_fixed else None

    def __call__(self, source_degrees: FloatArray, target_degrees: FloatArray) -> FloatArray:
        """Return the edge probabilities for two degree arrays of equal shape."""
        has_stubs = (source_degrees > 0) & (target_degrees > 0)
        source_degrees, target_degrees = source_degrees[has_stubs], target_degrees[has_stubs]
        rows, has_row = _find_class_indices(self._pair_model.sources, source_degrees)
        columns, has_column = _find_class_indices(self._pair_model.targets, target_degrees)
        log_x, log_y = self._log_fugacities[0][rows], self._log_fugacities[1][columns]
        log_x[~has_row] = self._solve_added_node_fugacities(
            source_degrees[~has_row], self._pair_model.targets, self._log_fugacities[1]
        )
        log_y[~has_column] = self._solve_added_node_fugacities(
            target_degrees[~has_column], self._pair_model.sources, self._log_fugacities[0]
        )
        log_odds = log_x + log_y
        if self._correlation:
            log_odds += np.log(
                evaluate_correlation(self._correlation, [source_degrees, target_degrees])
            )
        if self._bethe:
            log_odds = np.where(has_row & has_column, self._bethe.log_odds[rows, columns], log_odds)
        p = np.zeros(has_stubs.shape)
        p[has_stubs] = expit(log_odds)
        return p

    def _compute_log_q(self, column: FloatArray, classes: DegreeClasses) -> FloatArray:
        if not self._correlation:
            return np.zeros((len(column), len(classes.degrees)))
        # Integer degrees are passed to Q as ints, as they are during sampling.
        row_degrees = column.astype(np.int64) if (column == column.round()).all() else column
        column_degrees = classes.degrees.round().astype(np.int64)
        return np.log(evaluate_correlation(self._correlation, [row_degrees, column_degrees]))

    def _solve_added_node_fugacities(
        self, degrees: FloatArray, classes: DegreeClasses, class_log_fugacities: FloatArray
    ) -> FloatArray:
        """Return ln x of an added node for each of ``degrees``, with neighbors in ``classes``."""
        unique_degrees, inverse = np.unique(degrees.astype(float), return_inverse=True)
        num_blocks = 1 + len(unique_degrees) * len(classes.sizes) // _BLOCK_SIZE
        log_fugacities = []
        for block in np.array_split(unique_degrees, num_blocks):
            offsets = class_log_fugacities + self._compute_log_q(block[:, None], classes)
            log_fugacities.append(_solve_log_fugacities(block, offsets, classes.sizes))
        return np.concatenate(log_fugacities)[inverse]


def _find_class_indices(classes: DegreeClasses, degrees: FloatArray) -> tuple[IntArray, BoolArray]:
    """Return a class index per degree, and whether that class has a node of exactly that degree."""
    indices = classes.degrees.searchsorted(degrees).clip(max=len(classes.degrees) - 1)
    has_node = classes.sizes[indices] >= _ONE_NODE_THRESHOLD
    return indices, (classes.degrees[indices] == degrees) & has_node


def _solve_log_fugacities(
    degrees: FloatArray, offsets: FloatArray, class_sizes: FloatArray
) -> FloatArray:
    """Solve for the ln x at which the expected degrees equal ``degrees``.

    The expected degree is concave in x, so Newton's method converges monotonically from the sparse
    limit.
    """
    log_x = np.log(degrees) - logsumexp(offsets, axis=1, b=class_sizes)
    active_rows = np.arange(len(degrees))
    for _ in range(_MAX_NEWTON_STEPS):
        p = expit(log_x[active_rows, None] + offsets[active_rows])
        residuals = degrees[active_rows] - p @ class_sizes
        is_active = residuals > _RTOL * degrees[active_rows]
        variances = (p * (1 - p) @ class_sizes)[is_active] + _RTOL
        if not len(active_rows := active_rows[is_active]):
            break
        log_x[active_rows] += np.log1p(residuals[is_active] / variances)
    return np.asarray(log_x)


def _build_mean_pair_model(model: PartModel) -> ClassPairModel:
    """Build the degree classes of a graph with one edge type from its expected degree histogram."""
    endpoint_classes, memberships = [], []
    histograms = model.degree_sampler.compute_mean_histograms()
    for stub_class in dict.fromkeys(model.schema.edge_types[0]):
        population, rows, node_counts = next(
            histogram for histogram in histograms if stub_class in histogram[0].stub_classes
        )
        classes, class_indices = _build_degree_classes(
            rows[:, stub_class - population.stub_classes.start], node_counts
        )
        endpoint_classes.append(classes)
        memberships.append((population, class_indices, node_counts))
    if len(endpoint_classes) == 1:
        return ClassPairModel.create_undirected(endpoint_classes[0])

    sources, targets = endpoint_classes
    source_population, source_indices, node_counts = memberships[0]
    target_population, target_indices, _ = memberships[1]
    self_pair_counts = np.zeros((len(sources.sizes), len(targets.sizes)))
    if source_population is target_population:
        has_both = (source_indices >= 0) & (target_indices >= 0)
        class_pairs = source_indices[has_both], target_indices[has_both]
        np.add.at(self_pair_counts, class_pairs, node_counts[has_both])
    elif source_population.nodes == target_population.nodes:
        self_pair_counts = np.outer(sources.sizes, targets.sizes) / len(source_population.nodes)
    # The two degree sums must be equal, but each matches the edge count only within a tolerance.
    sum_ratio = (sources.degrees @ sources.sizes) / (targets.degrees @ targets.sizes)
    scaled_targets = DegreeClasses(targets.degrees, targets.sizes * sum_ratio)
    return ClassPairModel(sources, scaled_targets, self_pair_counts)


def _build_degree_classes(
    degrees: IntArray, node_counts: FloatArray
) -> tuple[DegreeClasses, IntArray]:
    """Return the classes sorted by degree, and each entry's class index (-1 if it is dropped)."""
    is_kept = (degrees > 0) & (node_counts > _MIN_EXPECTED_NODE_COUNT)
    degrees, node_counts = degrees[is_kept], node_counts[is_kept]
    class_degrees, inverse, _ = Classes.from_keys(degrees.astype(float))
    if len(class_degrees) > _MAX_CLASSES:
        bin_edges = np.geomspace(class_degrees[0], class_degrees[-1], _MAX_CLASSES)
        inverse = Classes.from_keys(bin_edges.searchsorted(degrees)).labels
        stub_counts = np.bincount(inverse, node_counts * degrees)
        class_degrees = stub_counts / np.bincount(inverse, node_counts)
    class_indices = np.full(len(is_kept), -1)
    class_indices[is_kept] = inverse
    class_sizes = np.bincount(inverse, node_counts).astype(float)
    return DegreeClasses(class_degrees, class_sizes), class_indices
