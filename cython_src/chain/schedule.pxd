# Selection of the stubs of each move.
#
# A schedule is a list of segments. Within a segment, the first stub of each move is taken
# sequentially from one range of positions, which avoids a cache miss and visits every edge in a
# sweep. The second is drawn at random from another range. Each move preserves the stationary
# distribution. A segment has a uniformly random offset and direction, so a schedule in random order
# is reversible as a whole.

from libc.stdint cimport int64_t, uint32_t, uint64_t

from intrinsics cimport multiply_high, unlikely
from rng cimport Rng, draw_bounded_int, draw_uint64


# A position is an edge index, whose endpoints from `first_endpoint` on are eligible. With a stub
# list, it is an index into that list.
cdef struct Range:
    int64_t start, count


cdef struct ScheduleSegment:
    Range first_positions, second_positions
    int64_t first_endpoint, num_moves


cdef struct ScheduleCursor:
    const ScheduleSegment* next_segment
    ScheduleSegment segment  # its `num_moves` counts the remaining moves
    uint32_t offset
    int step


cdef inline void reset_cursor(
    ScheduleCursor* cursor, const ScheduleSegment* schedule
) noexcept nogil:
    cursor.next_segment, cursor.segment.num_moves = schedule, 0


cdef inline uint32_t advance_cursor(ScheduleCursor* cursor, Rng* rng) noexcept nogil:
    """Return the first position of the next move. The schedule must not be exhausted."""
    while unlikely(cursor.segment.num_moves == 0):
        cursor.segment = cursor.next_segment[0]
        cursor.next_segment += 1
        cursor.offset = draw_bounded_int(rng, cursor.segment.first_positions.count)
        cursor.step = 1 if draw_uint64(rng) >> 63 else -1
    cursor.segment.num_moves -= 1
    cursor.offset += cursor.step
    # Unsigned, so this also detects -1.
    if unlikely(cursor.offset >= cursor.segment.first_positions.count):
        cursor.offset = 0 if cursor.step > 0 else cursor.segment.first_positions.count - 1
    return cursor.segment.first_positions.start + cursor.offset


# A swap is its own inverse, so any state-independent proposal preserves the stationary
# distribution. These two functions need not be exactly uniform, so one random word is enough for a
# move.

cdef enum:
    ENDPOINT_BITS = 12


cdef inline uint32_t select_position(Range positions, uint64_t bits) noexcept nogil:
    return positions.start + multiply_high(bits, positions.count)


cdef inline uint32_t select_endpoint(
    uint32_t first_endpoint, uint64_t bits, size_t edge_size
) noexcept nogil:
    if edge_size == 2:
        return (bits & 1) | first_endpoint
    return ((bits & ((1 << ENDPOINT_BITS) - 1)) * edge_size) >> ENDPOINT_BITS
