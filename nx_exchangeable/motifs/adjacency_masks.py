"""Adjacency bitmasks of small patterns, for isomorphism and subgraph tests.

The mask of a pattern on v nodes is Σ 2^(v i + j) over its arcs i→j, where an undirected edge is two
arcs. The canonical mask is the minimum over all relabelings, so isomorphic patterns share it and it
can be a dict key. networkx has no canonical form. All v! relabelings are tried, for v <= 7.
"""

from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import permutations

import networkx as nx
import numpy as np

from ..core.network import IntArray

# Holds every labeled pattern on six nodes, and bounds the memory of a census on seven.
_MASK_CACHE_SIZE = 2**16


def encode_mask(edges: Iterable[tuple[int, int]], size: int, directed: bool) -> int:
    """Return the mask of the pattern with ``edges`` on ``size`` nodes."""
    mask = 0
    for source, target in edges:
        mask |= 1 << (size * source + target)
        if not directed:
            mask |= 1 << (size * target + source)
    return mask


def decode_mask(mask: int, size: int) -> list[tuple[int, int]]:
    """Return the arcs encoded in ``mask``."""
    return [divmod(bit, size) for bit in range(size * size) if (mask >> bit) & 1]


def compute_pattern_mask(pattern: nx.Graph) -> int:
    """Return the canonical mask of a pattern on the nodes ``0..v-1``."""
    size = len(pattern)
    return compute_canonical_mask(encode_mask(pattern.edges, size, pattern.is_directed()), size)


@lru_cache(maxsize=_MASK_CACHE_SIZE)
def compute_canonical_mask(mask: int, size: int) -> int:
    """Return the minimum of ``mask`` over all node permutations."""
    return int(compute_permuted_masks(mask, size).min())


def count_spanning_copies(inner: int, outer: int, size: int) -> int:
    """Count the copies of the mask ``inner`` in the mask ``outer``, both on ``size`` nodes."""
    permuted_masks = np.unique(compute_permuted_masks(inner, size))
    missing_arcs = permuted_masks & ~outer
    return int(np.count_nonzero(missing_arcs == 0))


def find_isomorphisms(mask: int, image: int, size: int) -> IntArray:
    """Return the node permutations that map ``mask`` to ``image``, one per row."""
    return np.asarray(_get_permutations(size)[compute_permuted_masks(mask, size) == image])


def compute_permuted_masks(mask: int, size: int) -> IntArray:
    """Return the image of ``mask`` under each node permutation."""
    sources, targets = np.array(decode_mask(mask, size)).T
    images = _get_permutations(size)
    bits = size * images[:, sources] + images[:, targets]
    masks: IntArray = (1 << bits).sum(axis=1)
    return masks


@cache
def _get_permutations(size: int) -> IntArray:
    return np.array(list(permutations(range(size))), np.int64)
