# Signed 128-bit integers, which standard C lacks. They hold any count of five-node patterns, since
# all are below (2m)^4.

from libc.stdint cimport int64_t, uint32_t, uint64_t

from intrinsics cimport multiply_high


cdef struct Int128:
    # Two's complement, so zeroed memory represents 0.
    uint64_t low
    uint64_t high


cdef inline Int128 to_int128(int64_t value) noexcept nogil:
    return Int128(value, value >> 63)


cdef inline bint is_in_int64_range(Int128 value) noexcept nogil:
    """Return whether `value` equals `<int64_t>value.low`."""
    return value.high == to_int128(value.low).high


cdef inline bint is_zero(Int128 value) noexcept nogil:
    return value.low | value.high == 0


cdef inline object to_python_int(Int128 value):
    if is_in_int64_range(value):
        return <int64_t>value.low
    return (<object><int64_t>value.high << 64) + <object>value.low


cdef inline void add_int128(Int128* total, Int128 addend) noexcept nogil:
    cdef uint64_t low = total.low + addend.low
    total.high += addend.high + (low < addend.low)
    total.low = low


cdef inline Int128 multiply_int128(Int128 value, int64_t factor) noexcept nogil:
    cdef Int128 wide_factor = to_int128(factor)
    cdef uint64_t cross_terms = value.high * wide_factor.low + value.low * wide_factor.high
    return Int128(
        value.low * wide_factor.low, multiply_high(value.low, wide_factor.low) + cross_terms
    )


cdef inline Int128 multiply_to_int128(int64_t first, int64_t second) noexcept nogil:
    return multiply_int128(to_int128(first), second)


cdef inline Int128 divide_int128(Int128 dividend, uint32_t divisor) noexcept nogil:
    """Return `dividend / divisor`. The division must be exact."""
    if is_in_int64_range(dividend):
        return to_int128(<int64_t>dividend.low // <int64_t>divisor)
    # Long division of the magnitude, with the low word as two 32-bit digits.
    cdef int sign = -1 if <int64_t>dividend.high < 0 else 1
    cdef Int128 magnitude = multiply_int128(dividend, sign)
    cdef uint64_t upper_partial = magnitude.high % divisor << 32 | magnitude.low >> 32
    cdef uint64_t lower_partial = upper_partial % divisor << 32 | <uint32_t>magnitude.low
    return multiply_int128(
        Int128(
            upper_partial // divisor << 32 | lower_partial // divisor, magnitude.high // divisor
        ),
        sign,
    )
