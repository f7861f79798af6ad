/* The only C in the project: a few extensions of GCC and Clang, each with a standard C fallback.

   Other compilers, and builds with NXE_PLAIN_C, use the fallbacks, which give the same results. */

#ifndef NXE_INTRINSICS_H
#define NXE_INTRINSICS_H

#include <stdint.h>

#if defined(__GNUC__) && defined(__SIZEOF_INT128__) && !defined(NXE_PLAIN_C)

#define NXE_ALWAYS_INLINE inline __attribute__((always_inline))
#define nxe_unlikely(condition) __builtin_expect(!!(condition), 0)
#define nxe_prefetch(address) __builtin_prefetch(address)
#define nxe_count_trailing_zeros(bits) __builtin_ctzll(bits)

static NXE_ALWAYS_INLINE uint64_t nxe_multiply_high(uint64_t a, uint64_t b) {
    return (unsigned __int128)a * b >> 64;
}

static NXE_ALWAYS_INLINE uint64_t nxe_match_tags(const uint16_t *tags, uint32_t tag) {
    typedef uint16_t Tags __attribute__((vector_size(16), may_alias));
    typedef uint32_t Words __attribute__((vector_size(16)));
    typedef int8_t Flags __attribute__((vector_size(8)));
    Words repeated = {tag, tag, tag, tag};
    return (uint64_t)__builtin_convertvector(*(const Tags *)tags == (Tags)repeated, Flags);
}

#else

#define NXE_ALWAYS_INLINE inline
#define nxe_unlikely(condition) (condition)
#define nxe_prefetch(address) ((void)(address))

/* Each mask tests one bit of the index of the lowest set bit. */
static inline int nxe_count_trailing_zeros(uint64_t bits) {
    uint64_t lowest = bits & (0 - bits);
    return ((lowest & 0xAAAAAAAAAAAAAAAAULL) != 0)
        | ((lowest & 0xCCCCCCCCCCCCCCCCULL) != 0) << 1
        | ((lowest & 0xF0F0F0F0F0F0F0F0ULL) != 0) << 2
        | ((lowest & 0xFF00FF00FF00FF00ULL) != 0) << 3
        | ((lowest & 0xFFFF0000FFFF0000ULL) != 0) << 4
        | ((lowest & 0xFFFFFFFF00000000ULL) != 0) << 5;
}

/* Long multiplication, with two 32-bit digits. */
static inline uint64_t nxe_multiply_high(uint64_t a, uint64_t b) {
    uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    uint64_t middle = a_high * b_low + (a_low * b_low >> 32);
    uint64_t other_middle = a_low * b_high + (uint32_t)middle;
    return a_high * b_high + (middle >> 32) + (other_middle >> 32);
}

static inline uint64_t nxe_match_tags(const uint16_t *tags, uint32_t tag) {
    uint64_t flags = 0;
    for (int lane = 0; lane < 8; lane++)
        flags |= (uint64_t)(tags[lane] == (uint16_t)tag) * 255 << 8 * lane;
    return flags;
}

#endif
#endif
