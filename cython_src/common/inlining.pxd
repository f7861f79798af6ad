# Cimporting this file forces inlining of every `inline` function, regardless of size. A call with a
# constant argument is then specialized for that constant.

cdef extern from "intrinsics.h":
    """
    #undef CYTHON_INLINE
    #define CYTHON_INLINE NXE_ALWAYS_INLINE
    """
