"""Draw the named patterns, and the orbits and roles that `orbit_counts` counts."""

import math
import sys
from pathlib import Path

import matplotlib.pyplot as plt

import nx_exchangeable as nxe
from nx_exchangeable.motifs.drawing import draw_pattern
from nx_exchangeable.motifs.orbits import EDGE_ORBITS, NODE_ORBITS
from nx_exchangeable.motifs.patterns import TRIADS
from nx_exchangeable.motifs.triad_roles import get_role_name

output_directory = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "pictures"


def save_pattern_grid(filename, patterns, num_columns, panel_inches):
    """Draw each pattern under its name, colored by the "orbit" of its nodes or edges."""
    num_rows = math.ceil(len(patterns) / num_columns)
    figure_size = (panel_inches * num_columns, (panel_inches + 0.2) * num_rows)
    figure = plt.figure(figsize=figure_size, layout="constrained")
    for index, (name, pattern) in enumerate(patterns.items(), 1):
        ax = figure.add_subplot(num_rows, num_columns, index)
        draw_pattern(ax, pattern, node_type="orbit", link_type="orbit", font_size=9)
        ax.set_title(name, size=10, pad=0)
    figure.savefig(output_directory / filename, dpi=80)


def label_node_orbits(name, orbits):
    pattern = nxe.motif_graph(name)
    for node, orbit in enumerate(orbits):
        pattern.nodes[node]["orbit"] = orbit
    return pattern


def label_edge_orbits(name, orbits):
    pattern = nxe.motif_graph(name)
    for edge, orbit in zip(sorted(pattern.edges), orbits, strict=True):
        pattern.edges[edge]["orbit"] = orbit
    return pattern


def get_role_labels(code):
    triad = nxe.motif_graph(code)
    return [get_role_name(triad, node).split()[1].replace("-", "-\n") for node in range(3)]


names = [*NODE_ORBITS, "feed_forward_loop", "bifan", *TRIADS]
save_pattern_grid("patterns.png", {name: nxe.motif_graph(name) for name in names}, 9, 1.25)
node_patterns = {name: label_node_orbits(name, orbits) for name, orbits in NODE_ORBITS.items()}
save_pattern_grid("node_orbits.png", node_patterns, 8, 1.35)
edge_patterns = {name: label_edge_orbits(name, orbits) for name, orbits in EDGE_ORBITS.items()}
save_pattern_grid("edge_orbits.png", edge_patterns, 4, 2.0)
triad_patterns = {code: label_node_orbits(code, get_role_labels(code)) for code in TRIADS}
save_pattern_grid("triad_roles.png", triad_patterns, 5, 2.4)
