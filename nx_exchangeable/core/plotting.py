"""Helpers for matplotlib, which is imported lazily because it is optional and slow to load."""

from typing import Any

import numpy as np


def import_pyplot() -> Any:
    try:
        import matplotlib.pyplot
    except ImportError as error:
        raise ImportError("plotting requires matplotlib; run `pip install matplotlib`") from error
    return matplotlib.pyplot


def validate_axes(ax: Any) -> Any:
    if not all(hasattr(panel, "axvline") for panel in np.ravel(ax)):
        raise TypeError(f"ax must be matplotlib axes; got {ax!r:.60}")
    return ax


def add_legend(ax: Any) -> None:
    """Add a legend entry for each line ``gid``, verbatim: matplotlib parses labels as markup."""
    lines: dict[str, Any] = {}
    for line in ax.lines:
        if line.get_gid():
            lines.setdefault(line.get_gid(), line)
    if lines:
        legend = ax.legend(lines.values(), ["label"] * len(lines), frameon=False)
        for text, label in zip(legend.get_texts(), lines, strict=True):
            text.set(text=label, parse_math=False, usetex=False)
