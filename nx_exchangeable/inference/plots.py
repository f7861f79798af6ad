"""Selection of the plot type for a test result. ``panels.py`` draws the panels."""

import math
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..core.errors import ParameterError
from ..core.plotting import import_pyplot, validate_axes
from . import panels
from .accumulator import is_nonconstant
from .hypotheses import DEGREE, MOTIF, NODE, OTHER_NODE, STATISTIC, build_index

_MAX_HISTOGRAMS, _PANELS_PER_ROW = 8, 3
# Above this many entries, the pairs are too sparse to plot as a matrix.
_MAX_MATRIX_ENTRIES = 10**7
# Panel sizes in inches. The width of a profile is _PROFILE_MARGIN plus _PROFILE_STEP per row.
_HISTOGRAM_SIZE, _CURVE_SIZE, _MATRIX_SIZE = (2.9, 2.5), (4.2, 3.1), (5.6, 4.8)
_PROFILE_MARGIN, _PROFILE_STEP, _PROFILE_HEIGHT = 0.8, 0.44, 3.6

type _TypeColors = dict[Hashable, str]


class PlotMetadata(NamedTuple):
    """The description of a test that its plot needs in addition to the numeric results."""

    #: The name of the statistic, if there is only one.
    statistic_name: str = STATISTIC
    #: For a motif test, the pattern of each label that is not itself a motif; otherwise None.
    motifs: Mapping[Hashable, Any] | None = None


class _Panel(NamedTuple):
    draw: Callable[[Any], None]
    figure_size: tuple[float, float]


def plot_significance(
    table: pd.DataFrame, samples: pd.DataFrame | None, metadata: PlotMetadata, ax: Any
) -> Any:
    num_axes = None if ax is None else np.size(validate_axes(ax))
    plotted_rows = table.assign(column=np.arange(len(table)))
    if is_nonconstant(table).any():
        plotted_rows = plotted_rows[is_nonconstant(table)]
    values = None if samples is None else samples.to_numpy()
    colors: _TypeColors = {}
    figure_panels = _build_panels(plotted_rows, values, metadata, colors, num_axes)
    if ax is None:
        ax = _create_axes(figure_panels)
    elif np.size(ax) < len(figure_panels):
        raise ParameterError(
            f"ax must be a single Axes or have at least {len(figure_panels)} Axes, one for "
            f"each panel; got {np.size(ax)}"
        )
    axes = np.ravel(ax)
    for panel, panel_ax in zip(figure_panels, axes, strict=False):
        panel.draw(panel_ax)
    panels.add_legend(axes[0], colors)
    return ax


def _build_panels(
    table: pd.DataFrame,
    values: Any,
    metadata: PlotMetadata,
    colors: _TypeColors,
    num_axes: int | None,
) -> list[_Panel]:
    """Build the panels. ``table["column"]`` is the column index of each row in ``values``."""
    if table.index.names[0] == STATISTIC and table.index.nlevels == 2 and num_axes != 1:
        parts = table.groupby(level=0, sort=False)
        return [
            _build_statistic_panel(str(name), part.droplevel(0), values) for name, part in parts
        ]
    prefers_histograms = len(table) <= _MAX_HISTOGRAMS and table.index.name != DEGREE
    uses_histograms = prefers_histograms if num_axes is None else num_axes > 1 or len(table) == 1
    if uses_histograms and values is not None:
        return [
            _build_histogram_panel(table.iloc[[row]], values, metadata, colors)
            for row in range(len(table))
        ]
    return [_build_combined_panel(table, values, metadata, colors)]


def _build_statistic_panel(name: str, table: pd.DataFrame, values: Any) -> _Panel:
    """Build the panel of one statistic from a list, labeled as if it were tested alone."""
    keys = build_index([name if key == "" else key for key in table.index])
    if keys[0] == name and values is not None:
        return _build_histogram_panel(table.set_axis(keys), values, PlotMetadata(), {})
    if keys[0] != name:
        keys.names = [DEGREE] if keys.nlevels == 1 else [NODE, OTHER_NODE]
    return _build_combined_panel(table.set_axis(keys), values, PlotMetadata(name), {})


def _build_histogram_panel(
    row: pd.DataFrame, values: Any, metadata: PlotMetadata, colors: _TypeColors
) -> _Panel:
    sample_values = values[:, row["column"].item()]
    return _Panel(
        partial(panels.plot_histogram, row, sample_values, _build_glyphs(row, metadata, colors)),
        _HISTOGRAM_SIZE,
    )


def _build_combined_panel(
    table: pd.DataFrame, values: Any, metadata: PlotMetadata, colors: _TypeColors
) -> _Panel:
    keys = table.index
    if keys.nlevels == 2 and keys.names[0] != STATISTIC:
        shape = [keys.get_level_values(level).nunique() for level in (0, 1)]
        if keys.names[1] == MOTIF and shape[1] == 1:
            table = table.droplevel(1)
        elif math.prod(shape) <= _MAX_MATRIX_ENTRIES:
            return _Panel(partial(panels.plot_matrix, table), _MATRIX_SIZE)
    elif keys.dtype.kind in "iuf" and keys.name != NODE and metadata.motifs is None:
        table = table.sort_index()
        sample_values = None if values is None else values[:, table["column"]]
        return _Panel(
            partial(panels.plot_curve, table, sample_values, metadata.statistic_name), _CURVE_SIZE
        )
    top_rows = panels.select_most_significant(table)
    width = max(_PROFILE_MARGIN + _PROFILE_STEP * len(top_rows), _CURVE_SIZE[0])
    draw = partial(
        panels.plot_profile, top_rows, len(table), _build_glyphs(top_rows, metadata, colors)
    )
    return _Panel(draw, (width, _PROFILE_HEIGHT))


def _build_glyphs(
    table: pd.DataFrame, metadata: PlotMetadata, colors: _TypeColors
) -> panels.MotifGlyphs:
    if metadata.motifs is None or NODE in table.index.names:
        return panels.MotifGlyphs([], colors)
    return panels.MotifGlyphs([metadata.motifs.get(label, label) for label in table.index], colors)


def _create_axes(figure_panels: list[_Panel]) -> Any:
    num_rows = math.ceil(len(figure_panels) / _PANELS_PER_ROW)
    num_columns = math.ceil(len(figure_panels) / num_rows)
    width, height = np.max([panel.figure_size for panel in figure_panels], axis=0)
    figure = import_pyplot().figure(
        figsize=(width * num_columns, height * num_rows), layout="constrained"
    )
    axes = np.array(
        [figure.add_subplot(num_rows, num_columns, i + 1) for i in range(len(figure_panels))]
    )
    return axes if len(axes) > 1 else axes[0]
