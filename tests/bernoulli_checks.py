"""Edge probabilities and a goodness-of-fit test for models with independent edges."""

import numpy as np
from scipy import stats

from tests.assertions import MIN_EXPECTED_COUNT


def compute_bernoulli_pvalue(samples, p):
    """Return the p-value of the edge arrays `samples` under the probability matrix `p`.

    Combines tests of each pair's frequency and of the mean and variance of the edge count.
    `p[u, v]` must be zero if the row `(u, v)` cannot occur in an edge array.
    """
    pair_counts, edge_counts = np.zeros(p.shape), []
    for edges in samples:
        assert len(np.unique(edges[:, 0] * len(p) + edges[:, 1])) == len(edges)
        pair_counts[edges[:, 0], edges[:, 1]] += 1
        edge_counts.append(len(edges))
    num_samples, variances = len(edge_counts), p * (1 - p)
    assert (pair_counts[variances == 0] == num_samples * p[variances == 0]).all()
    is_testable = num_samples * variances > MIN_EXPECTED_COUNT
    chi_square = (
        (pair_counts - num_samples * p)[is_testable] ** 2 / (num_samples * variances[is_testable])
    ).sum()
    z_scores = (np.array(edge_counts) - p.sum()) / variances.sum() ** 0.5
    p_values = [
        stats.chi2.sf(chi_square, is_testable.sum()) if is_testable.any() else 1,
        stats.chi2.sf(z_scores.sum() ** 2 / num_samples, 1),
        stats.ttest_1samp(z_scores**2, 1).pvalue,
    ]
    return len(p_values) * min(p_values)  # Bonferroni


def compute_edge_probabilities(model):
    """Return the probability of each row `(u, v)` in a sample of an `ExpectedDegreesModel`."""
    p = np.zeros((model.empty_network.num_nodes,) * 2)
    p[tuple(model._forced_network.edges.T)] = 1
    for sources, targets in model._blocks:
        column_classes = targets or sources
        odds = np.outer(sources.fugacities, column_classes.fugacities)
        block = odds / (1 + odds)
        p[np.ix_(sources.nodes, column_classes.nodes)] += block if targets else np.triu(block, 1)
    np.fill_diagonal(p, 0)
    return p
