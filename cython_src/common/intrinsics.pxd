# Word-level operations that standard C lacks.

from libc.stdint cimport int64_t, uint16_t, uint32_t, uint64_t


cdef extern from "intrinsics.h" nogil:
    void prefetch "nxe_prefetch"(const void* address)
    uint64_t multiply_high "nxe_multiply_high"(uint64_t a, uint64_t b)
    int count_trailing_zeros "nxe_count_trailing_zeros"(uint64_t bits)
    bint unlikely "nxe_unlikely"(bint condition)
    # Return one byte for each of eight aligned `tags`: 255 if it equals `tag`, otherwise 0. `tag`
    # must repeat the 16-bit value in both halves.
    uint64_t match_tags "nxe_match_tags"(const uint16_t* tags, uint32_t tag)


cdef inline int64_t count_bits(uint64_t bits) noexcept nogil:
    # Compilers turn this into one instruction where the target has it. The builtin would be a
    # library call on baseline x86-64.
    bits -= (bits >> 1) & 0x5555555555555555ULL
    bits = (bits & 0x3333333333333333ULL) + ((bits >> 2) & 0x3333333333333333ULL)
    bits = (bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0FULL
    return (bits * 0x0101010101010101ULL) >> 56
