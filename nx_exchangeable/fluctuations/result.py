"""The DataFrame in which simulated and exact fluctuations are returned."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import pandas as pd


def build_fluctuation_table(
    labels: Iterable[Hashable], rows: Sequence[Sequence[float]], num_nodes: float
) -> pd.DataFrame:
    """Build one row per motif from its mean, its R and optionally the confidence bounds of R."""
    table = pd.DataFrame(
        rows,
        index=pd.Index(list(labels), name="motif", tupleize_cols=False),
        columns=["mean", "R", "R_low", "R_high"][: len(rows[0])],
        dtype=np.float64,
    )
    table.insert(1, "density", table["mean"] / max(num_nodes, 1))
    return table
