# A map from pattern codes to Int128: a direct-address table for short codes, else a hash table.

from libc.stdint cimport int64_t, uint64_t

from int128 cimport Int128, add_int128, is_zero
from intrinsics cimport unlikely
from ranked cimport allocate_scratch
from rng cimport get_hash_multiplier
from typed cimport SHORT_CODE_BITS


cdef enum:
    INITIAL_HASH_BITS = 8


cdef struct CodeTable:
    Int128* values
    int64_t* codes  # by slot; NULL if the slot index is the code. No pattern has code 0.
    int bits  # the capacity is 2^bits slots
    Py_ssize_t num_entries
    void* owner  # a list that keeps the memory alive
    void* reserve  # a callback that receives each new capacity and may raise


cdef inline CodeTable create_table(int code_bits, list owner, object reserve) except *:
    if code_bits > SHORT_CODE_BITS:
        return create_hash_table(INITIAL_HASH_BITS, owner, reserve)
    return CodeTable(
        <Int128*>allocate_scratch(owner, sizeof(Int128) << code_bits),
        NULL,
        code_bits,
        0,
        NULL,
        NULL,
    )


cdef inline CodeTable create_table_like(
    const CodeTable* table, list owner, object reserve
) except *:
    """Create an empty table for the entries of `table`.

    It has the same capacity, because codes inserted in hash order cluster in a smaller table.
    """
    return create_hash_table(
        INITIAL_HASH_BITS if table.codes == NULL else table.bits, owner, reserve
    )


cdef inline CodeTable create_hash_table(int bits, list owner, object reserve) except *:
    cdef list arrays = []
    owner += [arrays, reserve]
    cdef Int128* values = <Int128*>allocate_scratch(arrays, sizeof(Int128) << bits)
    cdef int64_t* codes = <int64_t*>allocate_scratch(arrays, sizeof(int64_t) << bits)
    return CodeTable(values, codes, bits, 0, <void*>arrays, <void*>reserve)


cdef inline Py_ssize_t get_capacity(const CodeTable* table) noexcept nogil:
    return <Py_ssize_t>1 << table.bits


cdef inline int64_t get_slot_code(const CodeTable* table, Py_ssize_t slot) noexcept nogil:
    return slot if table.codes == NULL else table.codes[slot]


cdef inline Py_ssize_t find_code_slot(const CodeTable* table, int64_t code) noexcept nogil:
    """Return the slot that contains `code`, or the slot in which to insert it."""
    if table.codes == NULL:
        return code
    cdef Py_ssize_t slot = (<uint64_t>code * get_hash_multiplier()) >> (64 - table.bits)
    while table.codes[slot] != code and table.codes[slot] != 0:
        slot = (slot + 1) & (get_capacity(table) - 1)
    return slot


cdef inline int add_to_table(CodeTable* table, int64_t code, Int128 amount) except -1 nogil:
    if table.codes == NULL:
        add_int128(&table.values[code], amount)
        return 0
    return add_to_hash_table(table, code, amount)


cdef inline int add_to_hash_table(CodeTable* table, int64_t code, Int128 amount) except -1 nogil:
    cdef Py_ssize_t slot = find_code_slot(table, code)
    add_int128(&table.values[slot], amount)
    if unlikely(table.codes[slot] == 0 and not is_zero(amount)):
        table.codes[slot] = code
        table.num_entries += 1
        if 2 * table.num_entries > get_capacity(table):
            grow_table(table)
    return 0


cdef inline int grow_table(CodeTable* table) except -1 with gil:
    cdef list arrays = <list>table.owner
    cdef CodeTable old_table = table[0]
    cdef Py_ssize_t slot, new_slot, capacity = 2 * get_capacity(table)
    (<object>table.reserve)(capacity)
    cdef int64_t* codes = <int64_t*>allocate_scratch(arrays, capacity * sizeof(int64_t))
    table.values = <Int128*>allocate_scratch(arrays, capacity * sizeof(Int128))
    table.codes, table.bits = codes, old_table.bits + 1
    for slot in range(get_capacity(&old_table)):
        if old_table.codes[slot]:
            new_slot = find_code_slot(table, old_table.codes[slot])
            table.codes[new_slot] = old_table.codes[slot]
            table.values[new_slot] = old_table.values[slot]
    del arrays[:2]
    return 0
