"""Calls that exceed RLIMIT_AS raise ParameterError and leave the interpreter usable."""

import os
import subprocess
import sys

import pytest

MEMORY_LIMITED_SCRIPT = """
import resource, sys
import networkx as nx, numpy as np, psutil
import nx_exchangeable as nxe

nxe.motif_significance(nx.path_graph(4), samples=2)  # loads the libraries before the limit is set
nxe.significance(np.eye(4, 5), "cooccurrence", samples=2)
ring = np.column_stack([np.arange(10**6), np.arange(1, 10**6 + 1) % 10**6])
clique = np.argwhere(np.tri(1000, k=-1))
weighted = nx.Graph([(0, 1, {"weight": 10**8}), (2, 3, {"weight": 10**8})])
for expression in sys.argv[1:]:
    # Give each call 256 MiB above current usage: threads retain address space after they exit.
    limit = psutil.Process().memory_info().vms + 2**28
    resource.setrlimit(resource.RLIMIT_AS, (limit, resource.getrlimit(resource.RLIMIT_AS)[1]))
    try:
        eval(expression)
    except nxe.ParameterError:
        print(expression)
print(nxe.exchangeable_graph(10, {2: 1}).number_of_edges())
"""
OVERSIZED_CALLS = [
    "nxe.exchangeable_graph(10**12, {2: 1})",
    "nxe.exchangeable_graph(10**6, {10**5: 1})",
    "nxe.exchangeable_graph(10**8, {2: 1}, create_using=np.ndarray)",
    "nxe.exchangeable_graph(10**5, {400: 1}, create_using=np.ndarray)",
    "nxe.exchangeable_graph(10**5, {200: 1}, directed=True, create_using=np.ndarray)",
    "nxe.exchangeable_graph(10**5, {400: 1, 401: 1}, method='hamiltonian')",
    "nxe.exchangeable_graph(10**9, nxe.power_law(1.5))",
    "nxe.exchangeable_bipartite(10**6, None, {10**4: 1}, {1: 1})",
    "nxe.exchangeable_multiplex(10**8, [{2: 1}] * 40)",
    "nxe.exchangeable_simplicial_complex(64_000, {10: 1}, 63)",
    "nxe.motif_significance(nx.path_graph(4), samples=10**12)",
    "nxe.exchangeable_graph(10**8, {2: 1, 3: 1}, connected=True)",
    "nxe.exchangeable_simplicial_complex(10**8, [{1: 1}, {3: 1}], dimension=[1, 2])",
    "nxe.orbit_counts(ring, 5, directed=False)",
    "nxe.orbit_counts(clique, 5, directed=False, n_jobs=2)",
    "nxe.motif_census(clique, 5, directed=False)",
    "nxe.motif_census(clique, 3, directed=False, node_type={i: i for i in range(1000)})",
    "nxe.null_model(weighted, 'totals').sample()",
    "nxe.significance(np.ones((10**5, 4)), 'cooccurrence')",
    "nxe.significance(nx.path_graph(3000), lambda G: np.ones((7000, 7000), bool))",
    "nx.gnp_random_graph(10**5, 0.5, backend='exchangeable')",
    "nx.random_regular_graph(1000, 10**5, backend='exchangeable')",
    "nx.configuration_model([10**8, 10**8], backend='exchangeable')",
    "nx.stochastic_block_model([10**5], [[0.5]], backend='exchangeable')",
]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
@pytest.mark.skipif("asan" in os.environ.get("LD_PRELOAD", ""), reason="ASan reserves terabytes")
def test_calls_exceeding_memory_limit_raise_without_crashing():
    command = [sys.executable, "-c", MEMORY_LIMITED_SCRIPT, *OVERSIZED_CALLS]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines() == [*OVERSIZED_CALLS, "10"]
