"""Drawing of one pattern on matplotlib axes."""

from collections.abc import Hashable, Mapping
from functools import cache
from itertools import combinations, permutations
from typing import Any

import networkx as nx
import numpy as np

from ..core.network import FloatArray
from ..core.plotting import validate_axes
from .patterns import motif_graph

_UNTYPED_COLOR = "#333333"
# The Okabe-Ito colorblind-safe palette.
_PALETTE = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c6d31", "#7f7f7f"
# Up to this node count, every circular ordering of the nodes is tried.
_MAX_NODES_TO_ORDER = 6
# In units of the radius of the circle through the nodes.
_NODE_RADIUS, _LABELED_NODE_RADIUS, _MARGIN = 0.15, 0.27, 0.35
# Curvature of the two arcs of a mutual pair, as a fraction of their length.
_CURVATURE = 0.14
# Position of a label along its edge. It avoids the midpoint, where edges cross and mutual arcs pass
# each other.
_LABEL_POSITION = 0.4


def draw_pattern(
    ax: Any,
    pattern: str | nx.Graph,
    *,
    link_type: Hashable = None,
    node_type: Hashable = None,
    colors: dict[Hashable, str] | None = None,
    show_types: bool = True,
    font_size: float = 8,
) -> None:
    """Draw a motif, given by name or as a networkx graph, so that it fills ``ax``.

    ``link_type`` and ``node_type`` name the type attributes; they are inferred if ``pattern`` is a
    name. Each type gets a color, and a label if ``show_types`` is true. ``colors`` maps types to
    colors and is updated with new types, so that drawings that share the dict are consistent.
    """
    from matplotlib.patches import Circle, FancyArrowPatch  # optional

    if isinstance(pattern, str):
        pattern = motif_graph(pattern)
        link_type = _get_first_attribute(pattern.edges)
        node_type = _get_first_attribute(pattern.nodes)
    color_by_type = {} if colors is None else colors

    def get_color(type_: Hashable) -> str:
        if type_ is None:
            return _UNTYPED_COLOR
        return color_by_type.setdefault(type_, _PALETTE[len(color_by_type) % len(_PALETTE)])

    def draw_label(position: FloatArray, type_: Hashable, **style: Any) -> None:
        if show_types and type_ is not None:
            label, centered = _format_type_label(type_), {"ha": "center", "va": "center"}
            ax.text(*position, label, size=font_size, parse_math=False, **centered, **style)

    validate_axes(ax)
    positions = _compute_node_positions(pattern)
    circles = {}
    for node, attributes in pattern.nodes.items():
        type_ = _to_hashable(attributes.get(node_type))
        radius = _LABELED_NODE_RADIUS if show_types and type_ is not None else _NODE_RADIUS
        circle = Circle(tuple(positions[node]), radius, color=get_color(type_), zorder=2)
        circles[node] = ax.add_patch(circle)
        label_box = {"boxstyle": "round,pad=0.15", "color": get_color(type_)}  # for long labels
        draw_label(positions[node], type_, color="white", weight="bold", bbox=label_box)
    for source, target, attributes in pattern.edges(data=True):
        type_ = _to_hashable(attributes.get(link_type))
        curvature = _CURVATURE if pattern.is_directed() and pattern.has_edge(target, source) else 0
        arrow = FancyArrowPatch(
            tuple(positions[source]),
            tuple(positions[target]),
            arrowstyle="-|>" if pattern.is_directed() else "-",
            connectionstyle=f"arc3,rad={curvature}",
            patchA=circles[source],
            patchB=circles[target],
            shrinkA=0,
            shrinkB=0,
            mutation_scale=font_size,
            linewidth=1.3,
            color=get_color(type_),
        )
        ax.add_patch(arrow)
        direction = positions[target] - positions[source]
        right_normal = np.array([direction[1], -direction[0]])
        position = positions[source] + _LABEL_POSITION * direction + curvature / 2 * right_normal
        draw_label(position, type_, color=get_color(type_), bbox={"color": "white", "pad": 0.3})
    limits = -1 - _MARGIN, 1 + _MARGIN
    ax.set(xlim=limits, ylim=limits, aspect="equal")
    ax.set_axis_off()


def _get_first_attribute(elements: Mapping[Any, Mapping[Hashable, Any]]) -> Hashable:
    return next((name for attributes in elements.values() for name in attributes), None)


def _to_hashable(type_: Any) -> Any:
    return frozenset(type_) if isinstance(type_, set | list) else type_


def _format_type_label(type_: Hashable) -> str:
    return ", ".join(sorted(map(str, type_))) if isinstance(type_, frozenset) else str(type_)


def _compute_node_positions(pattern: nx.Graph) -> dict[Hashable, FloatArray]:
    """Position the nodes on a regular polygon with a horizontal base, so no edge crosses a node."""
    size = len(pattern)
    relabeled = nx.convert_node_labels_to_integers(pattern)
    edges = frozenset((min(edge), max(edge)) for edge in relabeled.edges())
    corners = np.array(_assign_corners(edges, size) if size <= _MAX_NODES_TO_ORDER else range(size))
    first_angle = np.pi / 2 if size % 2 else np.pi / 2 + np.pi / size
    angles = first_angle + 2 * np.pi * corners / size
    positions = np.column_stack([np.cos(angles), np.sin(angles)])
    positions[:, 1] -= (positions[:, 1].min() + positions[:, 1].max()) / 2
    return dict(zip(pattern, positions, strict=True))


@cache
def _assign_corners(edges: frozenset[tuple[int, int]], size: int) -> tuple[int, ...]:
    """Return each node's polygon corner, minimizing crossings, then asymmetry, then edge length."""

    def compute_layout_cost(corners: tuple[int, ...]) -> tuple[int, int, int]:
        chords = sorted(sorted((corners[u], corners[v])) for u, v in edges)
        crossings = sum(a < c < b < d for (a, b), (c, d) in combinations(chords, 2))
        mirror = 0 if size % 2 else -1  # the reflection of corner i is mirror - i
        images = [sorted((mirror - corner) % size for corner in chord) for chord in chords]
        length = sum(min(b - a, size - (b - a)) for a, b in chords)
        return crossings, sum(image not in chords for image in images), length

    return min(permutations(range(size)), key=compute_layout_cost)
