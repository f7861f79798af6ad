# Random numbers for the kernels: Doty-Humphrey's SFC64, inlined, and seeded from numpy.

from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport int64_t, uint32_t, uint64_t

from intrinsics cimport multiply_high, unlikely


cdef extern from "numpy/random/bitgen.h":
    ctypedef struct bitgen_t:
        void* state
        uint64_t (*next_uint64)(void* state) noexcept nogil


cdef struct Rng:
    uint64_t a, b, c, counter


cdef inline Rng seed_rng(object generator) except *:
    """Return an independent stream seeded from the numpy `generator`, which is advanced."""
    capsule = generator.bit_generator.capsule
    cdef bitgen_t* bit_generator = <bitgen_t*>PyCapsule_GetPointer(capsule, "BitGenerator")
    cdef Rng rng
    rng.a = bit_generator.next_uint64(bit_generator.state)
    rng.b = bit_generator.next_uint64(bit_generator.state)
    rng.c = bit_generator.next_uint64(bit_generator.state)
    rng.counter = 1
    return rng


cdef inline uint64_t draw_uint64(Rng* rng) noexcept nogil:
    cdef uint64_t bits = rng.a + rng.b + rng.counter
    rng.counter += 1
    rng.a = rng.b ^ (rng.b >> 11)
    rng.b = rng.c + (rng.c << 3)
    rng.c = ((rng.c << 24) | (rng.c >> 40)) + bits
    return bits


cdef inline double to_unit_interval(uint64_t bits) noexcept nogil:
    """Map the top 53 bits, which a double represents exactly, to [0, 1)."""
    return <int64_t>(bits >> 11) * 2.0**-53


cdef inline double draw_uniform(Rng* rng) noexcept nogil:
    return to_unit_interval(draw_uint64(rng))


cdef inline uint32_t map_to_range(Rng* rng, uint32_t bits, uint32_t bound) noexcept nogil:
    """Map 32 random `bits` to an exactly uniform integer in [0, bound), by Lemire's method."""
    cdef uint64_t product = <uint64_t>bits * bound
    if unlikely(<uint32_t>product < bound):
        while <uint32_t>product < (<uint32_t>0 - bound) % bound:
            product = (draw_uint64(rng) >> 32) * bound
    return product >> 32


cdef inline uint32_t draw_bounded_int(Rng* rng, uint32_t bound) noexcept nogil:
    """Draw an exactly uniform integer in [0, bound)."""
    return map_to_range(rng, draw_uint64(rng) >> 32, bound)


cdef inline uint64_t get_hash_multiplier() noexcept nogil:
    """Return Knuth's multiplier: the odd integer nearest to 2^64 divided by the golden ratio."""
    return 0x9E3779B97F4A7C15ULL


cdef inline uint64_t hash_uint64(uint64_t bits) noexcept nogil:
    """Return a hash in which every input bit affects every output bit."""
    return multiply_high(bits, get_hash_multiplier()) ^ (bits * get_hash_multiplier())
