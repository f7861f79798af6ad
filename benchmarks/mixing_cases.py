"""Networks, null models and correlations for the `mixing` and `relaxation` suites."""

from itertools import combinations

import networkx as nx
import numpy as np
from graph_tool import collection

import nx_exchangeable as nxe

from . import slow_mixing_inputs as inputs
from .workloads import STANDARD_DISTRIBUTION, load_collection_graph


def build_network_cases():
    """Return {name: (network, values of `keep` to check in addition to "degrees")}."""
    rng = np.random.default_rng(1)
    heterogeneous = nxe.hidden_variable_graph(
        200, np.exp(2 * rng.normal(size=200)), scale=1, seed=1
    )
    sparse = nx.gnm_random_graph(500, 1000, seed=1)
    joint, mutual, layers = ["joint_degrees"], ["mutual_degrees"], ["layer_degrees"]
    return {
        "as-22july06": (load_collection_graph("as-22july06"), joint),
        "astro-ph": (load_collection_graph("astro-ph"), []),
        "netscience": (load_collection_graph("netscience"), joint),
        "polblogs": (load_collection_graph("polblogs", nx.DiGraph), mutual),
        "a ring lattice": (nx.watts_strogatz_graph(2000, 10, 0), []),
        "exponent 2.1": (nxe.exchangeable_graph(5000, nxe.power_law(2.1), seed=1), joint),
        "density 0.5, heterogeneous degrees": (heterogeneous, joint),
        "two cliques": (nx.barbell_graph(100, 0), []),
        "a hub with leaves": (inputs.build_hub_with_leaves(300, 40, 30), joint),
        "a near-threshold graph": (inputs.build_near_threshold_graph(60, 401), joint),
        "core and periphery": (inputs.build_core_periphery(20, 600, 5), []),
        "a nested biadjacency matrix": (inputs.build_nested_bipartite(40, 120, 0.005), []),
        "a dense biadjacency matrix": (inputs.build_nested_bipartite(60, 600, 0.3), []),
        "a near-transitive tournament": (
            inputs.build_near_transitive_digraph(40, 0.02, 0.03),
            mutual,
        ),
        "a near-threshold layer": (
            inputs.build_two_layer_multiplex(sparse, inputs.build_near_threshold_graph(30)),
            layers,
        ),
        "an overlapping near-threshold layer": (
            inputs.build_two_layer_multiplex(sparse, inputs.build_near_threshold_graph(30), 30),
            [],
        ),
        "a dense layer": (
            inputs.build_two_layer_multiplex(
                nx.cycle_graph(2000), inputs.build_triangles_complement(20), 9
            ),
            [],
        ),
        "two blocks": (inputs.build_two_block_multiplex(60), layers),
        "triangles": (nxe.exchangeable_simplicial_complex(2000, nxe.power_law(2.2), seed=1), []),
    }


def build_correlation_cases():
    """Return {name: (degrees, correlation)}."""

    def sample_degrees(n, distribution, edge_size=2):
        rows = nxe.exchangeable_simplicial_complex(
            n, distribution, edge_size - 1, seed=1, create_using=np.ndarray
        )
        return np.bincount(rows.ravel())

    light_tailed = nxe.exponential(3, 1, 10)
    return {
        "strongly assortative rare degrees": (
            [10] * 6 + [2] * 2498 + [3] * 2496,
            inputs.compute_degree_ten_correlation,
        ),
        "a light tail, rate 1/3": (
            sample_degrees(50_000, nxe.exponential(3, 1)),
            inputs.make_decay_correlation(1 / 3),
        ),
        "a power law, rate 1/3": (
            sample_degrees(5000, STANDARD_DISTRIBUTION),
            inputs.make_decay_correlation(1 / 3),
        ),
        "a power law, rate 2": (
            sample_degrees(1000, STANDARD_DISTRIBUTION),
            inputs.make_decay_correlation(2),
        ),
        "rate 8": (sample_degrees(5000, light_tailed), inputs.make_decay_correlation(8)),
        "rate -2": (sample_degrees(5000, light_tailed), inputs.make_decay_correlation(-2)),
        "assortative by degree parity": (
            sample_degrees(2000, STANDARD_DISTRIBUTION),
            inputs.compute_parity_correlation,
        ),
        "triangles of equal degrees": (
            sample_degrees(3000, light_tailed, 3),
            inputs.compute_diagonal_correlation,
        ),
    }


def build_null_model_cases():
    """Return a list of (name, network, keep, options for `null_model`)."""
    rng = np.random.default_rng(1)
    power = load_collection_graph("power")
    blogs = collection.data["polblogs"]
    parties = dict(enumerate(blogs.vp["value"].a.tolist()))
    polblogs = load_collection_graph("polblogs")
    nx.set_node_attributes(polblogs, parties, "party")
    neurons = load_collection_graph("celegansneural", nx.DiGraph)
    neurons = neurons.subgraph(max(nx.strongly_connected_components(neurons), key=len))
    hub_in_group = nx.disjoint_union(
        inputs.build_hub_with_leaves(200, 30, 20), nx.cycle_graph(3000)
    )
    nx.set_node_attributes(hub_in_group, {node: int(node < 221) for node in hub_in_group}, "part")
    lattice = nx.watts_strogatz_graph(600, 10, 0)
    nx.set_node_attributes(lattice, {node: node // 15 for node in lattice}, "segment")
    # Allow edges only between nodes at ring distance <= 12.
    distant_pairs = [(u, v) for u, v in combinations(range(200), 2) if 12 < v - u < 188]
    signed = nx.complete_graph(60)
    node_scores = rng.normal(size=60)
    for u, v, data in signed.edges(data=True):
        data["weight"] = np.sign(3 * (node_scores[u] + node_scores[v]) + rng.logistic())
    weighted_star = nx.star_graph(60)
    nx.set_edge_attributes(weighted_star, 20, "weight")
    weighted_star.add_edges_from([(1, 2), (3, 4), (5, 6)], weight=5)
    ring = nx.cycle_graph(300, nx.DiGraph)
    ring.add_edges_from(rng.integers(300, size=(30, 2)).tolist())
    nested = inputs.build_nested_bipartite(40, 120, 0.02)
    fixed_pairs = [(u, v) for u in range(40) for v in range(40, 160) if rng.random() < 0.4]
    return [
        (
            "a cone",
            inputs.build_cone_complex(inputs.build_near_threshold_graph(20), 3),
            "degrees",
            {},
        ),
        ("power", power, "degrees", {"connected": True}),
        ("a comb", inputs.build_comb_graph(500), "degrees", {"connected": True}),
        ("celegansneural", neurons, "degrees", {"connected": "strongly"}),
        ("celegansneural", neurons, "triads", {}),
        ("a ring with chords", ring, "degrees", {"connected": "strongly"}),
        ("polblogs", polblogs, "degrees", {"groups": "party"}),
        ("polblogs", polblogs, "group_degrees", {"groups": "party"}),
        ("a hub within a group", hub_in_group, "degrees", {"groups": "part"}),
        ("a hub within a group", hub_in_group, "group_degrees", {"groups": "part"}),
        ("a lattice of 40 segments", lattice, "degrees", {"groups": "segment", "connected": True}),
        ("a band", nx.watts_strogatz_graph(200, 10, 0), "degrees", {"frozen": distant_pairs}),
        ("a nested matrix with fixed pairs", nested, "degrees", {"frozen": fixed_pairs}),
        ("a complete signed graph", signed, "signed_degrees", {}),
        ("a star with large weights", weighted_star, "totals", {}),
        ("Les Misérables", nx.les_miserables_graph(), "totals", {"connected": True}),
    ]
