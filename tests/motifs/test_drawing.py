"""The artists that `draw_pattern` adds to its axes."""

import networkx as nx
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.patches import ArrowStyle, Circle, FancyArrowPatch

from nx_exchangeable.motifs.drawing import draw_pattern


def render_pattern(pattern, **options):
    ax = Figure().add_subplot()
    draw_pattern(ax, pattern, **options)
    ax.figure.draw_without_rendering()
    circles = [patch for patch in ax.patches if isinstance(patch, Circle)]
    lines = [patch for patch in ax.patches if isinstance(patch, FancyArrowPatch)]
    return circles, lines, [text.get_text() for text in ax.texts]


@pytest.mark.parametrize(
    ("name", "num_nodes", "num_edges", "has_arrows"),
    [("edge", 2, 1, False), ("bowtie", 5, 6, False), ("star9", 10, 9, False), ("210", 3, 5, True)],
)
def test_draw_pattern_draws_each_node_and_edge(name, num_nodes, num_edges, has_arrows):
    circles, lines, texts = render_pattern(name)
    assert len({circle.center for circle in circles}) == num_nodes
    has_head = [isinstance(line.get_arrowstyle(), ArrowStyle.CurveFilledB) for line in lines]
    assert has_head == [has_arrows] * num_edges
    assert not texts


def test_draw_pattern_updates_shared_colors_and_disables_mathtext():
    pattern = nx.Graph([("a", "b", {"sign": -1}), ("a", "c", {"sign": 1}), ("a", "d")])
    pattern.nodes["b"]["role"] = r"$\bad$"
    colors = {1: "#00ff00"}
    circles, lines, texts = render_pattern(
        pattern, link_type="sign", node_type="role", colors=colors
    )
    assert texts == [r"$\bad$", "-1", "1"]
    assert [to_hex(line.get_edgecolor()) for line in lines[:2]] == [colors[-1], "#00ff00"]
    assert to_hex(circles[1].get_facecolor()) == colors[r"$\bad$"]
    assert len(set(colors.values())) == 3
