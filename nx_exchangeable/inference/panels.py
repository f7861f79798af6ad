"""The panel types of a significance plot, each drawn on matplotlib axes."""

import math
import textwrap
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .. import interop
from ..core.network import FloatArray
from ..motifs.drawing import draw_pattern
from ..motifs.patterns import resolve_motifs
from .accumulator import SIGNIFICANCE_LEVEL
from .hypotheses import DEGREE, OTHER_NODE

_NULL_COLOR, _NULL_MEAN_COLOR = "#9db4cf", "#3f5f86"
_OBSERVED_COLOR, _MISSING_COLOR = "#c0392b", "#d9d9d9"
_SIGNIFICANT_LABEL = f"q < {SIGNIFICANCE_LEVEL}"
_NUM_BINS, _LEGEND_MARGIN = 30, 0.3
# A gap counts as a grid step only above these fractions of the values' range and magnitude.
_MIN_GRID_STEP_FRACTION, _GRID_RTOL = 1e-6, 1e-14
# The null band covers this fraction of the samples or, if they were not stored, of a normal
# distribution.
_BAND_COVERAGE, _BAND_STDS = 0.95, 1.96
# Degrees whose maximum is at least this multiple of their minimum use a logarithmic axis.
_MIN_LOG_AXIS_RATIO = 100
# Legibility limits. _MAX_BARS fits the five-node census; the tick limits apply to a matrix.
_MAX_BARS, _MAX_TICKS, _MAX_HORIZONTAL_TICKS = 21, 40, 6
# Label lengths in characters.
_MAX_LABEL_LENGTH, _MAX_HORIZONTAL_LABEL_LENGTH = 28, 5
_GLYPH_INCHES, _POINTS_PER_INCH = 0.46, 72
# The color scale of a matrix reaches at least |z| = _MIN_COLOR_LIMIT, so that noise has low
# saturation, and ends at this quantile of |z|, so that outliers do not compress the scale.
_MIN_COLOR_LIMIT, _COLOR_LIMIT_QUANTILE = 3, 0.999


class MotifGlyphs(NamedTuple):
    """The motif of each row (empty for other statistics), and the color of each type."""

    motifs: list[Any]
    colors: dict[Hashable, str]


def plot_histogram(row: pd.DataFrame, values: FloatArray, glyphs: MotifGlyphs, ax: Any) -> None:
    values = values[np.isfinite(values)]
    ax.hist(values, _compute_bin_edges(values), color=_NULL_COLOR, label="null")
    ax.margins(y=_LEGEND_MARGIN)
    height = 1 / (1 + _LEGEND_MARGIN)
    ax.axvline(float(row["observed"].item()), ymax=height, color=_OBSERVED_COLOR, label="observed")
    ax.locator_params(axis="x", nbins=4)
    ax.set_xlabel(
        textwrap.fill(_format_label(row.index[0]), _MAX_LABEL_LENGTH, max_lines=3), parse_math=False
    )
    ax.set_ylabel("samples")
    title = f"z = {row['z'].item():.3g}, q = {row['q'].item():.2g}"
    ax.set_title(title, loc="right", size="medium", y=1)
    ax.spines[["top", "right"]].set_visible(False)
    for motif in glyphs.motifs:
        _draw_motif(ax.inset_axes([0, 1, 0.25, 0.3]), motif, glyphs.colors)


def _compute_bin_edges(values: FloatArray) -> FloatArray:
    """Return bin edges aligned to the grid on which ``values`` may lie, as counts do.

    Each bin covers the same number of grid points; otherwise the bar heights would alternate.
    """
    unique_values = np.unique(values) if len(values) else np.zeros(1)
    span, gaps = np.ptp(unique_values), np.diff(unique_values)
    gaps = gaps[
        gaps > np.maximum(_MIN_GRID_STEP_FRACTION * span, _GRID_RTOL * np.abs(unique_values[1:]))
    ]
    step = gaps.min() if len(gaps) else max(span, abs(unique_values[0]) / _NUM_BINS) or 1
    width = step * math.ceil((span / step + 1) / _NUM_BINS)
    return np.asarray(
        unique_values[0] - step / 2 + width * np.arange((span + step / 2) // width + 2)
    )


def plot_curve(table: pd.DataFrame, values: FloatArray | None, name: str, ax: Any) -> None:
    keys, observed, mean = table.index.to_numpy(), table["observed"].astype(float), table["mean"]
    low, high = mean - _BAND_STDS * table["std"], mean + _BAND_STDS * table["std"]
    if values is not None:
        quantiles = [(1 - _BAND_COVERAGE) / 2, (1 + _BAND_COVERAGE) / 2]
        low, high = pd.DataFrame(values).quantile(quantiles).to_numpy()
    ax.fill_between(
        keys, low, high, color=_NULL_COLOR, alpha=0.6, lw=0, label=f"null, {_BAND_COVERAGE:.0%}"
    )
    ax.plot(keys, mean, color=_NULL_MEAN_COLOR, lw=1)
    ax.plot(
        keys,
        observed,
        color=_OBSERVED_COLOR,
        lw=1.3,
        marker="." * (len(keys) == 1),
        label="observed",
    )
    if (is_significant := table["q"] < SIGNIFICANCE_LEVEL).any():
        points = keys[is_significant], observed[is_significant]
        ax.plot(*points, "o", color=_OBSERVED_COLOR, markersize=3.5, label=_SIGNIFICANT_LABEL)
    if table.index.name == DEGREE and 0 < _MIN_LOG_AXIS_RATIO * keys[0] <= keys[-1]:
        ax.set_xscale("log")
    elif keys.dtype.kind != "f":
        ax.locator_params(axis="x", integer=True)
    ax.set_xlabel(table.index.name or "key", parse_math=False)
    ax.set_ylabel(name, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)


def select_most_significant(table: pd.DataFrame) -> pd.DataFrame:
    """Select the top ``_MAX_BARS`` rows by q and then by |z|, keeping their order in ``table``."""
    order = np.lexsort([-table["z"].abs(), table["q"]])
    return table.iloc[np.sort(order[:_MAX_BARS])]


def plot_profile(table: pd.DataFrame, num_rows: int, glyphs: MotifGlyphs, ax: Any) -> None:
    """Plot the z-scores of ``table``, which was selected from ``num_rows`` rows.

    The bar of an infinite z-score ends in an arrowhead.
    """
    positions, z = np.arange(len(table)), table["z"].to_numpy()
    limit = 1.15 * np.abs(z[np.isfinite(z)]).max(initial=1)
    heights, is_significant = z.clip(-limit, limit), table["q"].to_numpy() < SIGNIFICANCE_LEVEL
    bar_styles = (
        (is_significant, _OBSERVED_COLOR, _SIGNIFICANT_LABEL),
        (~is_significant, _NULL_COLOR, f"q ≥ {SIGNIFICANCE_LEVEL}"),
    )
    for mask, color, label in bar_styles:
        if mask.any():
            ax.bar(positions[mask], heights[mask], 0.7, color=color, label=label)
        for position in positions[mask & np.isinf(z)]:
            ax.plot(
                position, heights[position], "^" if z[position] > 0 else "v", color=color, ms=13
            )
    ax.axhline(0, color="black", lw=0.8)
    # A typed motif's name lists its types after a semicolon. Its glyph shows them as colors.
    texts = _format_tick_labels(
        _format_label(x).partition(";")[0] if glyphs.motifs else x for x in table.index
    )
    is_rotated = max(map(len, texts)) > _MAX_HORIZONTAL_LABEL_LENGTH
    rotation_options = (
        {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if is_rotated else {}
    )
    ax.set_xticks(positions, texts, size="small", parse_math=False, **rotation_options)
    ax.set(xlim=(-0.6, len(table) - 0.4), ylabel="z-score")
    ax.margins(y=_LEGEND_MARGIN / 2)
    if len(table) < num_rows:
        ax.set_xlabel(f"{len(table)} most significant of {num_rows:,} nonconstant rows")
    ax.spines[["top", "right"]].set_visible(False)
    if glyphs.motifs:
        _draw_below_axis(ax, glyphs)


def _draw_below_axis(ax: Any, glyphs: MotifGlyphs) -> None:
    from matplotlib.transforms import ScaledTranslation, blended_transform_factory  # optional

    inches_from_axis = ax.figure.dpi_scale_trans + ScaledTranslation(0, 0, ax.transAxes)
    transform = blended_transform_factory(ax.transData, inches_from_axis)
    for position, motif in enumerate(glyphs.motifs):
        bounds = position - 0.5, -_GLYPH_INCHES, 1, _GLYPH_INCHES
        _draw_motif(ax.inset_axes(bounds, transform=transform), motif, glyphs.colors)
    ax.tick_params(axis="x", length=0, pad=_GLYPH_INCHES * _POINTS_PER_INCH + 2)


def _draw_motif(ax: Any, motif: Any, colors: dict[Hashable, str]) -> None:
    pattern = motif if isinstance(motif, str) else resolve_motifs(motif)[motif]
    draw_pattern(ax, pattern, colors=colors, show_types=False, font_size=6)


def plot_matrix(table: pd.DataFrame, ax: Any) -> None:
    """Plot the z-score of each pair as a heatmap, with a dot on each significant pair."""
    row_labels, column_labels = (table.index.get_level_values(level) for level in (0, 1))
    z, is_significant = table["z"].to_numpy(), table["q"].to_numpy() < SIGNIFICANCE_LEVEL
    if table.index.names[1] == OTHER_NODE:  # each unordered pair is listed once
        mirrored_labels = column_labels.append(row_labels)
        row_labels, column_labels = row_labels.append(column_labels), mirrored_labels
        z, is_significant = np.tile(z, 2), np.tile(is_significant, 2)
    row_keys, column_keys = row_labels.unique(), column_labels.unique()
    if len(row_keys) == len(column_keys) and row_keys.isin(column_keys).all():
        column_keys = row_keys
    rows, columns = row_keys.get_indexer(row_labels), column_keys.get_indexer(column_labels)
    magnitudes = np.append(np.abs(z[np.isfinite(z)]), 0)
    limit = max(np.quantile(magnitudes, _COLOR_LIMIT_QUANTILE, method="higher"), _MIN_COLOR_LIMIT)
    matrix = np.full((len(row_keys), len(column_keys)), np.nan)
    matrix[rows, columns] = z.clip(-limit, limit)
    image = ax.imshow(matrix, cmap="RdBu_r", vmin=-limit, vmax=limit, aspect="auto")
    ax.set_facecolor(_MISSING_COLOR)
    label = "z-score"
    if is_significant.any() and max(matrix.shape) <= 2 * _MAX_TICKS:
        dots = columns[is_significant], rows[is_significant]
        ax.plot(*dots, "o", color="white", markeredgecolor="black", markersize=3, mew=0.5)
        label += f" (dots: {_SIGNIFICANT_LABEL})"
    ax.figure.colorbar(image, ax=ax, label=label, shrink=0.8)
    column_rotation = 90 * (len(column_keys) > _MAX_HORIZONTAL_TICKS)
    for axis, keys, rotation in (ax.yaxis, row_keys, 0), (ax.xaxis, column_keys, column_rotation):
        ticks = np.arange(0, len(keys), math.ceil(len(keys) / _MAX_TICKS))
        axis.set_ticks(
            ticks, _format_tick_labels(keys[ticks]), size=7, rotation=rotation, parse_math=False
        )


def add_legend(ax: Any, colors: dict[Hashable, str]) -> None:
    """Add a legend of the artists in ``ax`` and of the motif types, without mathtext parsing."""
    handles, labels = ax.get_legend_handles_labels()
    for type_, color in colors.items():
        handles += ax.plot([], "o-", color=color)
        labels.append(
            _format_label(tuple(sorted(map(str, type_))) if type(type_) is frozenset else type_)
        )
    if handles:
        legend = ax.legend(handles, ["label"] * len(handles), fontsize="small", frameon=False)
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set(text=label, parse_math=False)


def _format_label(label: Any) -> str:
    """Return ``label`` as text, omitting pattern graphs, which are shown only as glyphs."""
    parts = label if isinstance(label, tuple) else [label]
    return " ".join(str(part) for part in parts if not interop.is_graph(part))


def _format_tick_labels(labels: Iterable[Any]) -> list[str]:
    texts = map(_format_label, labels)
    return [x if len(x) <= _MAX_LABEL_LENGTH else x[: _MAX_LABEL_LENGTH - 1] + "…" for x in texts]
