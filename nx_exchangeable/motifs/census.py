"""Names of the patterns in a census: one for each connected pattern of a given size.

Undirected patterns come from networkx's atlas, and triads from their codes. Four-node digraphs are
found by enumerating all arc sets.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import permutations, product

from ..core.errors import ParameterError
from .adjacency_masks import (
    compute_canonical_mask,
    compute_pattern_mask,
    compute_permuted_masks,
    decode_mask,
    encode_mask,
)
from .patterns import ATLAS_INDICES, NAMED_GRAPHS, TRIADS, motif_graph

# The sizes at which every digraph has a name.
_DIRECTED_SIZES = 3, 4


@cache
def get_census_names(size: int, directed: bool) -> dict[int, str]:
    """Return the pattern names keyed by canonical mask, in result order."""
    if size not in (_DIRECTED_SIZES if directed else ATLAS_INDICES):
        expected = "3 or 4 for a directed" if directed else "from 2 to 7 for an undirected"
        raise ParameterError(
            f"census size must be {expected} graph; got {size}. "
            "motif_counts accepts individual patterns of any size"
        )
    if directed and size == 4:
        return {mask: f"id{mask}" for mask in _iter_four_node_masks() if _is_connected(mask)}
    names = {}
    for name in TRIADS if directed else _list_undirected_names(size):
        with suppress(ParameterError):  # disconnected, or "cycle2"
            if len(pattern := motif_graph(name)) == size:
                names[compute_pattern_mask(pattern)] = name
    return names


def _list_undirected_names(size: int) -> Iterable[str]:
    """Return candidate names for the undirected patterns on ``size`` nodes.

    A pattern's first name sets its position, and its last name is kept: "triangle", not "G7".
    """
    atlas_names = [f"G{index}" for index in ATLAS_INDICES[size]]
    family_names = f"path{size}", f"star{size - 1}", f"cycle{size}", f"clique{size}"
    return *atlas_names, *family_names, *NAMED_GRAPHS


def _is_connected(mask: int) -> bool:
    skeleton = encode_mask(decode_mask(mask, 4), 4, directed=False)
    return compute_canonical_mask(skeleton, 4) in get_census_names(4, False)


def _iter_four_node_masks() -> Iterator[int]:
    """Yield the canonical masks of the nonempty four-node digraphs, in ascending order."""
    arc_bit_choices = [(0, encode_mask([arc], 4, True)) for arc in permutations(range(4), 2)]
    seen = {0}
    for mask in sorted(map(sum, product(*arc_bit_choices))):
        if mask not in seen:
            seen.update(compute_permuted_masks(mask, 4).tolist())
            yield mask
