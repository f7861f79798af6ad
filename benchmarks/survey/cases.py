"""Survey cases. Each is a name and a function that maps n to the call to time.

A case with superlinear cost also gives its maximum n, and has no target.
"""

from collections import deque
from contextlib import suppress
from functools import cache, partial

import graph_tool.all as gt
import gudhi
import igraph
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import xgi
from scipy import sparse, stats

import nx_exchangeable as nxe

from ..workloads import STANDARD_DISTRIBUTION
from . import inputs
from .inputs import (
    ARRAY_OPTIONS,
    DEGREE_PROFILES,
    HIDDEN_DISTRIBUTION,
    STRUCTURE_GENERATORS,
    build_edges,
    build_graph,
)

OUTPUT_TYPES = {"networkx": None, "graph-tool": gt.Graph, "igraph": igraph.Graph}
OUTPUT_TYPES |= {"array": np.ndarray, "frame": pd.DataFrame}
TWO_SAMPLES = {"samples": 2, "seed": 1}


def make_case(make_input, function, *args, **kwargs):
    return lambda n: partial(function, make_input(n), *args, **kwargs)


def sample_null_model(G, keep="degrees", **options):
    return nxe.null_model(G, keep, **options).sample(1)


def try_sample_complex(n, distribution):
    with suppress(nxe.ParameterError, nxe.UnfeasibleError):
        nxe.exchangeable_simplicial_complex(n, distribution, **ARRAY_OPTIONS)


def plot_and_close(plot, *args, **kwargs):
    plt.close(np.ravel(plot(*args, **kwargs))[0].figure)


def iterate_generator_cases():
    for name, generate in STRUCTURE_GENERATORS.items():
        extra_types = {}
        if name == "complex":
            extra_types = {"xgi": xgi.Hypergraph, "gudhi": gudhi.SimplexTree}
        elif name in ("graph", "hidden"):
            extra_types = {"sparse": sparse.csr_array}
        for output, cls in {**OUTPUT_TYPES, **extra_types}.items():
            yield f"{name} to {output}", make_case(int, generate, seed=1, create_using=cls)
    generate = partial(make_case, int, nxe.exchangeable_graph, **ARRAY_OPTIONS)
    power_laws = {"unbounded": nxe.power_law(2.5, 2), "2.1": nxe.power_law(2.1)}
    for name, distribution in power_laws.items():
        yield f"power law, {name}", generate(distribution)
        yield f"complex, {name}", make_case(int, try_sample_complex, distribution)
    for gamma in 2, 1.8:
        yield f"complex, {gamma}", make_case(int, try_sample_complex, nxe.power_law(gamma)), 10**5
    yield "free edge count", generate(stats.poisson(4), num_edges="free")
    yield "connected", generate(STANDARD_DISTRIBUTION, connected=True)
    bounded = nxe.exponential(3, 1, 4)
    yield "hamiltonian", generate(bounded, method="hamiltonian")
    yield "hamiltonian, power law", generate(STANDARD_DISTRIBUTION, method="hamiltonian"), 10**4
    yield "correlated", generate(bounded, correlation=np.minimum)
    fitted = nxe.fit_correlation(gt.collection.data["hep-th"])
    yield "fitted correlation", generate(nxe.power_law(2.5, 2, 25), correlation=fitted)


def iterate_degree_profile_cases():
    for profile in DEGREE_PROFILES:
        yield (
            f"fixed degrees, {profile}",
            lambda n, profile=profile: partial(build_graph, profile, n),
        )
        yield (
            f"fit_hidden, {profile}",
            make_case(partial(inputs.build_degrees, profile), nxe.fit_hidden),
        )
        make_input = cache(partial(build_graph, profile, create_using=gt.Graph))
        yield f"null sample, {profile}", make_case(make_input, sample_null_model)
        yield f"fit_correlation, {profile}", make_case(make_input, nxe.fit_correlation)
        yield (
            f"log_probability, {profile}",
            lambda n, make_input=make_input: partial(
                nxe.null_model(make_input(n)).log_probability, make_input(n)
            ),
        )
        # Counting the cliques of a nearly complete graph takes superlinear time.
        max_size = 10**5 if profile == "nearly complete" else 10**6
        yield f"census, {profile}", make_case(make_input, nxe.motif_census, 4), max_size
        yield f"orbits, {profile}", make_case(make_input, nxe.orbit_counts), max_size


def iterate_input_format_cases():
    builders = inputs.GRAPH_BUILDERS | inputs.MATRIX_BUILDERS
    builders |= inputs.EDGE_LIST_BUILDERS | inputs.COMPLEX_BUILDERS
    for name, make_input in builders.items():
        make_input = cache(make_input)
        options = {"directed": False} if name in inputs.EDGE_LIST_BUILDERS else {}
        yield f"motif_counts, {name}", make_case(make_input, nxe.motif_counts, "wedge", **options)
        yield f"motif_degrees, {name}", make_case(make_input, nxe.motif_degrees, "wedge", **options)
        yield f"null sample, {name}", make_case(make_input, sample_null_model, **options)
        if name in inputs.GRAPH_BUILDERS:
            yield f"empirical, {name}", make_case(make_input, nxe.empirical)
            yield (
                f"from_layers, {name}",
                make_case(lambda n, make_input=make_input: [make_input(n)], nxe.from_layers),
            )
    make_complex = partial(STRUCTURE_GENERATORS["complex"], seed=1)
    yield "simplices", make_case(make_complex, nxe.simplices)
    yield "from_simplices", make_case(partial(make_complex, **ARRAY_OPTIONS), nxe.from_simplices)


def iterate_null_model_cases():
    for name, null_model_names in {
        "graph": ["degree_distribution", "expected_degrees", "joint_degrees"],
        "directed": ["mutual_degrees", "degree_distribution", "expected_degrees"],
        "bipartite": ["degrees", "joint_degrees"],
        "multiplex": ["degrees", "layer_degrees", "degree_distribution"],
        "complex": ["degrees"],
        "mixed complex": ["degrees", "degree_distribution"],
    }.items():
        make_input = cache(partial(STRUCTURE_GENERATORS[name], seed=1, create_using=gt.Graph))
        for keep in null_model_names:
            yield f"null sample, {name}, {keep}", make_case(make_input, sample_null_model, keep)
    sample = partial(make_case, cache(inputs.build_attributed_graph), sample_null_model)
    for keep in "links", "signed_degrees", "strengths":
        yield f"null sample, {keep}", sample(keep)
    yield "null sample, totals", sample("totals", weight="count")
    yield "null sample, triads", sample("triads"), 10**5
    for keep in "degrees", "group_degrees", "expected_degrees", "degree_distribution":
        yield f"null sample, groups, {keep}", sample(keep, groups="group")
    yield "null sample, frozen", lambda n: sample(frozen=build_edges(n)[::10])(n)
    yield (
        "null sample, matrix, strengths",
        make_case(inputs.build_correlation_matrix, sample_null_model, "strengths"),
    )
    for keep in "totals", "expected_degrees":
        yield (
            f"null sample, biadjacency, {keep}",
            make_case(inputs.build_biadjacency_matrix, sample_null_model, keep),
        )
    sample = partial(make_case, cache(inputs.build_small_world), sample_null_model)
    yield "null sample, connected", sample(connected=True, directed=False)
    yield "null sample, weakly connected", sample(connected=True), 10**5
    yield "null sample, strongly connected", sample(connected="strongly"), 10**4
    yield (
        "null sample, connected groups",
        lambda n: sample(connected=True, directed=False, groups=np.arange(n) * 4 // n)(n),
        10**5,
    )


def iterate_motif_cases():
    make_attributed = cache(inputs.build_attributed_graph)
    make_digraph = cache(inputs.build_small_world)
    for size in 3, 4:
        yield f"census {size}, directed", make_case(make_digraph, nxe.motif_census, size)
        yield (
            f"census {size}, signs",
            make_case(make_attributed, nxe.motif_census, size, link_type="sign"),
        )
        yield (
            f"census {size}, node types",
            make_case(make_attributed, nxe.motif_census, size, node_type="group"),
        )
    yield "census 5", make_case(make_attributed, nxe.motif_census, 5)
    for motif in "paw", "G43", "clique6":
        yield f"motif_degrees, {motif}", make_case(make_attributed, nxe.motif_degrees, motif)
    for motif in "030C", "id204":
        yield f"motif_degrees, {motif}", make_case(make_digraph, nxe.motif_degrees, motif)
    yield "73 orbits", make_case(make_attributed, nxe.orbit_counts, 5)
    yield "edge orbits", make_case(make_attributed, nxe.orbit_counts, by="link")
    yield "roles in triads", make_case(make_digraph, nxe.orbit_counts, 3)
    yield (
        "motif_instances",
        make_case(make_digraph, lambda G: deque(nxe.motif_instances(G, "triangle"), 0)),
    )


def iterate_significance_cases():
    """Yield significance tests of two samples each."""
    make_attributed = cache(inputs.build_attributed_graph)
    make_biadjacency = cache(inputs.build_biadjacency_matrix)
    test = partial(make_case, make_attributed, nxe.significance, **TWO_SAMPLES)
    yield (
        "significance, function",
        make_case(inputs.build_unweighted_networkx, nxe.significance, len, **TWO_SAMPLES),
    )
    yield "significance, property map", test(lambda g: g.degree_property_map("total"))
    for name in "transitivity", "clustering", "assortativity", "rich_club", "neighbor_degree":
        yield f"significance, {name}", test(name)
    for name in "clustering_by_degree", "weighted_clustering":
        yield f"significance, {name}", test(name)
    yield "significance, weighted_rich_club", test("weighted_rich_club", weight="count")
    yield "significance, efficiency", test("efficiency"), 10**4
    test = partial(make_case, cache(inputs.build_small_world), nxe.significance, **TWO_SAMPLES)
    yield "significance, reciprocity", test("reciprocity")
    yield "significance, path_length", test("path_length", connected=True, directed=False), 10**4
    for name in "nodf", "cooccurrence":
        yield (
            f"significance, {name}",
            make_case(make_biadjacency, nxe.significance, name, **TWO_SAMPLES),
        )
    yield (
        "significance, c_score",
        make_case(make_biadjacency, nxe.significance, "c_score", **TWO_SAMPLES),
        10**5,
    )
    test = partial(make_case, make_attributed, nxe.motif_significance, **TWO_SAMPLES)
    yield "motif_significance", test()
    yield "motif_significance, by node", test("triangle", by_node=True)
    yield "motif_significance, signs", test(link_type="sign", null="signed_degrees")
    for name, make_test in {
        "curve": make_case(make_attributed, nxe.significance, "rich_club", **TWO_SAMPLES),
        "nodes": test("triangle", by_node=True),
        "pairs": make_case(make_biadjacency, nxe.significance, "cooccurrence", **TWO_SAMPLES),
    }.items():
        yield (
            f"plot, {name}",
            lambda n, make_test=make_test: partial(plot_and_close, make_test(n)().plot),
        )
    yield (
        "plot_degree_distribution",
        make_case(make_attributed, partial(plot_and_close, nxe.plot_degree_distribution)),
    )


def iterate_theory_cases():
    for method in "entropy", "hamiltonian", "log_probability":
        yield (
            f"{method}(G)",
            lambda n, method=method: partial(
                getattr(nxe.GraphEnsemble(n, STANDARD_DISTRIBUTION), method), build_edges(n)
            ),
        )
    yield (
        "link_probability",
        make_case(
            int, lambda n: nxe.GraphEnsemble(n, STANDARD_DISTRIBUTION).link_probability(2, 3)
        ),
    )
    hidden = partial(nxe.HiddenVariableEnsemble, hidden=HIDDEN_DISTRIBUTION)
    yield (
        "relative_fluctuations",
        make_case(hidden, nxe.relative_fluctuations, "paw", **TWO_SAMPLES),
    )
    yield "exact_fluctuations", make_case(hidden, nxe.exact_fluctuations, "triangle")
    yield "degree_moment", make_case(hidden, nxe.HiddenVariableEnsemble.degree_moment, 3)
    plot = partial(plot_and_close, nxe.plot_fluctuations)
    yield "plot_fluctuations", make_case(lambda n: [hidden(n), hidden(2 * n)], plot, "triangle")


def iterate_cases():
    for iterate_group in (
        iterate_generator_cases,
        iterate_degree_profile_cases,
        iterate_input_format_cases,
        iterate_null_model_cases,
        iterate_motif_cases,
        iterate_significance_cases,
        iterate_theory_cases,
    ):
        yield from iterate_group()
