"""Compiles the kernels. Everything else about the package is in pyproject.toml."""

import os
import sys
import sysconfig
from pathlib import Path

import numpy as np
from Cython.Build import cythonize
from setuptools import Extension, setup

KERNELS = {
    "chain": ["chain", "curveball", "degree_bounds", "stub_matching"],
    "common": ["cancellation"],
    "degrees": ["conditional_poisson"],
    "hidden": ["independent_edges", "poisson_arrivals"],
    "inference": ["sample_sums", "weighted_triangles"],
    "interop": ["edge_arrays", "networkx_reader", "networkx_writer"],
    "motifs": [
        *["bicliques", "bridged_diamonds", "cliques", "cycles", "five_cycles", "motif_sums"],
        *["products", "ranking", "roles", "subgraph_search", "triangle_lists", "triangles"],
        *["typed_counts", "typed_graph", "wheels_and_clique_pairs"],
    ],
    "nulls": ["strengths"],
    "paths": ["distances"],
}
# Cython's memoryview code is compiled once, into this module, instead of into every kernel.
SHARED_UTILITY = "nx_exchangeable._kernels._shared_utility"

# `make test-checked` builds with bounds checks, under AddressSanitizer.
CHECKED = bool(os.environ.get("NXE_CHECKED"))
SANITIZER = ["-fsanitize=address"] if CHECKED else []
# Counting a word's bits is one instruction on every x86-64 processor since 2008.
POPCOUNT = ["-mpopcnt"] if sysconfig.get_platform().endswith("x86_64") else []
OPTIMIZATION = ["-O1", "-g", *SANITIZER] if CHECKED else ["-O3", "-g0", *POPCOUNT]
# A kernel uses only some of the inline functions of each header.
GCC_FLAGS = [*OPTIMIZATION, "-Wno-unused-function"]


def create_extension(name: str, source: str) -> Extension:
    return Extension(
        name,
        [source],
        include_dirs=[np.get_include(), "cython_src/common"],
        depends=["cython_src/common/intrinsics.h"],
        # numpy's Poisson sampler, as a static library.
        library_dirs=[str(Path(np.__file__).parent / "random" / "lib")],
        libraries=["npyrandom"],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_2_0_API_VERSION")],
        extra_compile_args=[] if sys.platform == "win32" else GCC_FLAGS,
        extra_link_args=SANITIZER,
    )


extensions = [
    create_extension(f"nx_exchangeable._kernels.{name}", f"cython_src/{directory}/{name}.pyx")
    for directory, names in KERNELS.items()
    for name in names
]
extensions.append(create_extension(SHARED_UTILITY, "build/cython/_shared_utility.c"))

setup(
    ext_modules=cythonize(
        extensions,
        include_path=[f"cython_src/{directory}" for directory in KERNELS],
        build_dir="build/cython",
        shared_utility_qualified_name=SHARED_UTILITY,
        compiler_directives={
            "freethreading_compatible": True,
            # Neither is used, and both add to the compile time.
            "auto_pickle": False,
            "binding": False,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "show_performance_hints": not CHECKED,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
