"""Size limits, checked before anything large is allocated."""

from .available_memory import get_available_memory
from .errors import ParameterError

# The compiled code indexes nodes, stubs and hash table slots with 32-bit integers.
MAX_NODES = 10**9
MAX_EDGES = 5 * 10**8

# For allocations up to this size, querying the available memory takes longer than the operation.
_MAX_UNCHECKED_BYTES = 2**26


def check_size(num_nodes: float, num_edges: float = 0) -> None:
    """Raise ParameterError if ``num_nodes`` or ``num_edges`` is too large for 32-bit indices."""
    if num_nodes > MAX_NODES:
        raise ParameterError(f"node count {int(num_nodes):,} exceeds the limit of {MAX_NODES:,}")
    if num_edges > MAX_EDGES:
        raise ParameterError(f"edge count {int(num_edges):,} exceeds the limit of {MAX_EDGES:,}")


def check_memory(num_bytes: float, purpose: str) -> None:
    """Raise ParameterError, naming ``purpose``, if ``num_bytes`` exceeds the available memory."""
    if num_bytes > _MAX_UNCHECKED_BYTES and num_bytes > (available := get_available_memory()):
        raise ParameterError(
            f"{purpose} needs about {num_bytes / 2**30:,.1f} GiB of memory, but only "
            f"{available / 2**30:,.1f} GiB is available; reduce the problem size"
        )
