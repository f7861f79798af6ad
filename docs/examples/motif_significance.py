"""Plot the four-node motifs of Zachary's karate club against the degree-preserving null."""

import sys
from pathlib import Path

import networkx as nx

import nx_exchangeable as nxe

axes = nxe.motif_significance(nx.karate_club_graph(), 4, samples=5000, seed=1).plot()

output_directory = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "pictures"
axes[0].figure.savefig(output_directory / "motif_significance.png", dpi=80)
