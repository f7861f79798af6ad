"""Compare a real network with samples from its degree distribution, and time a large graph."""

import time

import networkx as nx
import numpy as np
import pandas as pd

import nx_exchangeable as nxe


def compute_statistics(G):
    degrees = np.array([k for _, k in G.degree])
    return {
        "edges": G.number_of_edges(),
        "largest degree": degrees.max(),
        "mean squared degree": np.mean(degrees**2),
        "transitivity": nx.transitivity(G),
        "assortativity": nx.degree_assortativity_coefficient(G),
    }


G = nx.les_miserables_graph()
ensemble = nxe.GraphEnsemble(len(G), nxe.empirical(G))
sampled = pd.DataFrame(map(compute_statistics, ensemble.samples(200, seed=1)))
print("The characters of Les Misérables, and 200 graphs drawn from their degree distribution:\n")
columns = {"observed": compute_statistics(G), "mean": sampled.mean(), "std": sampled.std()}
print(pd.DataFrame(columns).round(2))

tables = {
    null: nxe.motif_significance(G, 4, null=null, seed=1).table
    for null in ("degrees", "degree_distribution")
}
motifs = pd.concat({null: table[["mean", "z"]] for null, table in tables.items()}, axis=1)
motifs.insert(0, ("observed", ""), tables["degrees"]["observed"])
print("\nIts induced four-node motifs, against 1,000 samples of each of two nulls:\n")
print(motifs.round(1))

start = time.perf_counter()
edges = nxe.exchangeable_graph(10**6, nxe.power_law(2.5, 2, "structural"), create_using=np.ndarray)
seconds = time.perf_counter() - start
print(f"\nA scale-free graph of 1,000,000 nodes and {len(edges):,} edges took {seconds:.2f} s.")
