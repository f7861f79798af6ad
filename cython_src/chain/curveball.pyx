"""Curveball trades on a bit matrix, which mix a dense matrix much faster than edge swaps.

In a trade, two rows keep the columns in which they agree, and the other columns are reassigned at
random, preserving both row sums. This is the Curveball algorithm of Strona et al. (2014); Carstens
et al. (2018) extend it to graphs and digraphs. Each row has one or more trade slots, and a round
pairs all slots at random.
"""

import numpy as np

from libc.stdint cimport int64_t, uint32_t, uint64_t

from interrupts cimport poll_interrupt
from intrinsics cimport count_bits, count_trailing_zeros
from rng cimport Rng, draw_bounded_int, draw_uint64, map_to_range, seed_rng

cdef enum:
    WORD_BITS = 64
    LOG2_WORD_BITS = 6
    # With at least this many candidates per word, one is selected by rejection sampling.
    MIN_DENSE_CANDIDATES = 7
    # The number of binary digits of the probability in the initial assignment of columns.
    PROBABILITY_BITS = 4


def pack_entries(const int64_t[:, ::1] entries, size_t num_rows, size_t num_columns):
    """Return the bit matrix with a one at each (row, column) pair in `entries`."""
    matrix = np.zeros((num_rows, (num_columns + WORD_BITS - 1) // WORD_BITS), np.uint64)
    cdef uint64_t[:, ::1] words = matrix
    cdef size_t entry, row, column
    cdef int64_t work_done = 0
    with nogil:
        for entry in range(<size_t>entries.shape[0]):
            row, column = entries[entry, 0], entries[entry, 1]
            if row >= num_rows or column >= num_columns:
                raise ValueError(
                    f"entries contains ({row}, {column}), out of range for shape ({num_rows}, "
                    f"{num_columns})"
                )
            words[row, column // WORD_BITS] |= <uint64_t>1 << (column % WORD_BITS)
            poll_interrupt(&work_done, 1)
    return matrix


def unpack_edges(
    const uint64_t[:, ::1] words,
    const int64_t[::1] row_nodes,
    const int64_t[::1] column_nodes,
    Py_ssize_t num_edges,
    bint is_symmetric,
    bint is_transposed,
):
    """Return the `num_edges` edges of a bit matrix; if `is_symmetric`, of its upper triangle."""
    edges = np.empty((num_edges, 2), np.int64)
    cdef int64_t[:, ::1] endpoints = edges
    cdef Py_ssize_t row, word, column, count = 0
    cdef int64_t work_done = 0
    cdef uint64_t bits
    with nogil:
        for row in range(min(words.shape[0], row_nodes.shape[0])):
            for word in range(row // WORD_BITS if is_symmetric else 0, words.shape[1]):
                bits = words[row, word]
                if is_symmetric and word == row // WORD_BITS:
                    bits &= ~<uint64_t>0 << (row % WORD_BITS)
                while bits:
                    column = word * WORD_BITS + count_trailing_zeros(bits)
                    if count == num_edges or column >= column_nodes.shape[0]:
                        raise ValueError(
                            f"words must have at most {num_edges} ones, within "
                            f"{column_nodes.shape[0]} columns; got an extra one at ({row}, "
                            f"{column})"
                        )
                    endpoints[count, is_transposed] = row_nodes[row]
                    endpoints[count, not is_transposed] = column_nodes[column]
                    count += 1
                    bits &= bits - 1
            poll_interrupt(&work_done, WORD_BITS * words.shape[1])
    return edges[:count]


# The `num_words` words in which two rows differ.
cdef struct DifferingColumns:
    size_t num_words
    uint32_t* word_indices
    uint64_t* columns  # the columns to reassign
    uint64_t* first_row_bits  # the subset assigned to the first row


cdef inline uint64_t select_set_bit(uint64_t bits, int64_t rank) noexcept nogil:
    """Return the set bit that has `rank` set bits below it, by branchless binary search."""
    cdef int64_t offset = 0, half = WORD_BITS // 2, in_lower_half, is_above
    for _ in range(LOG2_WORD_BITS):
        in_lower_half = count_bits((bits >> offset) & ((<uint64_t>1 << half) - 1))
        is_above = -<int64_t>(rank >= in_lower_half)
        offset += half & is_above
        rank -= in_lower_half & is_above
        half >>= 1
    return <uint64_t>1 << offset


cdef inline uint64_t get_assigned_columns(
    const DifferingColumns* differing, size_t i, uint64_t second_row_mask
) noexcept nogil:
    """Return the first row's columns in word `i`, or the second row's if the mask is all ones."""
    return (differing.first_row_bits[i] ^ second_row_mask) & differing.columns[i]


cdef inline void flip_random_columns(
    DifferingColumns* differing,
    int64_t num_flips,
    uint64_t second_row_mask,
    int64_t num_candidates,
    Rng* rng,
) noexcept nogil:
    """Flip `num_flips` columns, drawn uniformly from the `num_candidates` assigned to one row."""
    cdef uint64_t bits, selected_bit
    cdef int64_t rank
    cdef size_t i
    # For dense candidates, rejection sampling is faster than selection by rank.
    while num_flips and num_candidates >= MIN_DENSE_CANDIDATES * <int64_t>differing.num_words:
        bits = draw_uint64(rng)
        i = map_to_range(rng, bits >> 32, differing.num_words)
        selected_bit = (
            get_assigned_columns(differing, i, second_row_mask) & <uint64_t>1 << (bits % WORD_BITS)
        )
        differing.first_row_bits[i] ^= selected_bit
        num_flips -= selected_bit != 0
        num_candidates -= selected_bit != 0
    for _ in range(num_flips):
        rank, i = draw_bounded_int(rng, num_candidates), 0
        while rank >= count_bits(get_assigned_columns(differing, i, second_row_mask)):
            rank -= count_bits(get_assigned_columns(differing, i, second_row_mask))
            i += 1
        differing.first_row_bits[i] ^= select_set_bit(
            get_assigned_columns(differing, i, second_row_mask), rank
        )
        num_candidates -= 1


cdef inline void assign_columns(
    DifferingColumns* differing, int64_t first_row_count, int64_t num_columns, Rng* rng
) noexcept nogil:
    """Assign a uniformly random subset of `first_row_count` columns to the first row.

    Each column is first assigned independently, with probability close to `first_row_count /
    num_columns`. Uniformly drawn columns are then added or removed. Both steps are symmetric in the
    columns, so all subsets are equally likely.
    """
    cdef int64_t probability = (
        ((first_row_count << PROBABILITY_BITS) + num_columns // 2) // num_columns
    )
    cdef int64_t num_assigned = 0
    cdef int digit, last_digit = count_trailing_zeros(probability | 1 << PROBABILITY_BITS)
    cdef uint64_t bits
    cdef size_t i
    for i in range(differing.num_words):
        # OR with random bits halves the probability of a zero; AND halves that of a one.
        bits = -<uint64_t>(probability >> PROBABILITY_BITS)
        for digit in range(last_digit, PROBABILITY_BITS):
            bits = bits | draw_uint64(rng) if probability >> digit & 1 else bits & draw_uint64(rng)
        differing.first_row_bits[i] = bits & differing.columns[i]
        num_assigned += count_bits(differing.first_row_bits[i])
    if num_assigned < first_row_count:
        flip_random_columns(
            differing, first_row_count - num_assigned, ~<uint64_t>0, num_columns - num_assigned, rng
        )
    else:
        flip_random_columns(differing, num_assigned - first_row_count, 0, num_assigned, rng)


cdef struct BitMatrix:
    uint64_t* words
    const uint64_t* forbidden  # the entries that never change, such as the diagonal
    size_t row_words
    bint is_symmetric


cdef inline void mirror_changes(
    BitMatrix matrix, size_t first, size_t second, const DifferingColumns* changes, size_t num_rows
) noexcept nogil:
    """Flip columns `first` and `second` in the `num_rows` rows listed in `changes.columns`.

    A single loop covers all words, because the exit of a per-word loop would be mispredicted.
    """
    cdef size_t i = 0
    cdef uint64_t bits = changes.columns[0], is_exhausted
    cdef uint64_t* row
    for _ in range(num_rows):
        row = (
            matrix.words
            + (changes.word_indices[i] * WORD_BITS + count_trailing_zeros(bits)) * matrix.row_words
        )
        row[first // WORD_BITS] ^= <uint64_t>1 << (first % WORD_BITS)
        row[second // WORD_BITS] ^= <uint64_t>1 << (second % WORD_BITS)
        bits &= bits - 1
        is_exhausted = bits == 0
        bits |= changes.columns[i + 1] & -is_exhausted
        i += is_exhausted


cdef inline bint trade_rows(
    BitMatrix matrix, size_t first, size_t second, DifferingColumns* differing, Rng* rng
) noexcept nogil:
    """Run one trade between rows `first` and `second`. Return True if they changed."""
    cdef size_t row_words = matrix.row_words, word, i
    cdef uint64_t* first_row = matrix.words + first * row_words
    cdef uint64_t* second_row = matrix.words + second * row_words
    cdef uint64_t columns, changed
    cdef int64_t first_row_count = 0, num_columns = 0
    cdef size_t num_changed = 0, num_changed_words = 0
    differing.num_words = 0
    for word in range(row_words):
        columns = first_row[word] ^ second_row[word]
        columns &= ~(
            matrix.forbidden[first * row_words + word] | matrix.forbidden[second * row_words + word]
        )
        first_row_count += count_bits(columns & first_row[word])
        num_columns += count_bits(columns)
        differing.word_indices[differing.num_words] = word
        differing.columns[differing.num_words] = columns
        differing.num_words += columns != 0
    if first_row_count == 0 or first_row_count == num_columns:
        return False

    assign_columns(differing, first_row_count, num_columns, rng)
    for i in range(differing.num_words):
        word = differing.word_indices[i]
        changed = (first_row[word] ^ differing.first_row_bits[i]) & differing.columns[i]
        first_row[word] ^= changed
        second_row[word] ^= changed
        num_changed += count_bits(changed)
        differing.word_indices[num_changed_words] = word
        differing.columns[num_changed_words] = changed
        num_changed_words += changed != 0
    if matrix.is_symmetric:
        mirror_changes(matrix, first, second, differing, num_changed)
    return num_changed != 0


def run_curveball_trades(
    uint64_t[:, ::1] words,
    const uint64_t[:, ::1] forbidden,
    uint32_t[::1] trade_slots,
    const int64_t[::1] group_starts,
    bint is_symmetric,
    int64_t num_rounds,
    generator,
):
    """Run `num_rounds` rounds on `words`. Return the counts of all trades and of nontrivial ones.

    `trade_slots` contains row indices, grouped by `group_starts`, and is shuffled in place. A row
    trades only within its group. The groups are visited in forward or reverse order with equal
    probability, so a run is reversible. A trade is nontrivial if it changes the rows.
    """
    cdef size_t row_words = words.shape[1], num_groups = group_starts.shape[0] - 1
    if (
        group_starts[0]
        or np.diff(group_starts).min() < 0
        or group_starts[num_groups] > len(trade_slots)
    ):
        raise ValueError(
            f"group_starts must start at 0, be nondecreasing and not exceed {len(trade_slots)}; "
            f"got {np.asarray(group_starts).tolist()!r:.60}"
        )
    if np.max(trade_slots) >= words.shape[0]:
        raise ValueError(
            f"trade_slots contains row index {np.max(trade_slots)}, out of range for "
            f"{words.shape[0]} rows"
        )
    if (
        forbidden.shape[0] != words.shape[0]
        or forbidden.shape[1] != words.shape[1]
        or not row_words
    ):
        raise ValueError(
            "words and forbidden must have the same shape and at least one column; got "
            f"{np.shape(words)} and {np.shape(forbidden)}"
        )
    cdef uint32_t[::1] word_indices = np.empty(row_words + 1, np.uint32)
    cdef uint64_t[:, ::1] scratch = np.empty((2, row_words + 1), np.uint64)
    cdef DifferingColumns differing = DifferingColumns(
        0, &word_indices[0], &scratch[0, 0], &scratch[1, 0]
    )
    cdef BitMatrix matrix = BitMatrix(&words[0, 0], &forbidden[0, 0], row_words, is_symmetric)
    cdef Rng rng = seed_rng(generator)
    cdef bint is_reversed = draw_bounded_int(&rng, 2)
    cdef int64_t num_attempted = 0, num_accepted = 0, work_done = 0
    cdef size_t step, group, group_size, i, j
    cdef uint32_t* rows
    with nogil:
        for _ in range(num_rounds):
            for step in range(num_groups):
                group = num_groups - 1 - step if is_reversed else step
                rows = &trade_slots[0] + group_starts[group]
                group_size = group_starts[group + 1] - group_starts[group]
                for i in range(1, group_size):
                    j = draw_bounded_int(&rng, i + 1)
                    rows[i], rows[j] = rows[j], rows[i]
                for i in range(1, group_size, 2):
                    num_accepted += trade_rows(matrix, rows[i - 1], rows[i], &differing, &rng)
                num_attempted += group_size // 2
                poll_interrupt(&work_done, WORD_BITS * row_words * group_size)
    return num_attempted, num_accepted
