"""The result of a significance test."""

import html
from typing import Any

import pandas as pd

from .. import __version__
from .plots import PlotMetadata, plot_significance

# The four-node census of a digraph prints in full. A longer table prints only its head and tail.
_MAX_PRINTED_ROWS, _NUM_TRUNCATED_ROWS = 200, 20
#: The values that were tested, where they differ from those of G itself.
PARSED_COLUMN = "parsed"


class Significance:
    """Observed values and their null distributions. Prints as a table.

    :func:`significance` and :func:`motif_significance` return it.

    Parameters
    ----------
    table, samples, notes, seed : object
        The attributes below.
    subject : object
        Metadata about the test, used by :meth:`plot`.

    Attributes
    ----------
    table : pandas.DataFrame
        One row per motif or statistic, with the ``observed`` value; the ``mean`` and ``std`` of
        the samples; ``z``, which is NaN for a constant row; the one-sided ``p_greater`` and
        ``p_less``; ``q``, the two-sided p-value with the Benjamini-Hochberg correction over the
        nonconstant rows; and ``ratio``, observed divided by mean. Motifs also have ``profile``,
        the finite z-scores scaled to unit norm. If a row is missing from some samples, the column
        ``samples`` counts the samples that have it.
    samples : pandas.DataFrame or None
        One row per null sample and one column per row of ``table``. None above 1e8 values.
    notes : list of str
        How the input was parsed, which null model was used, what was dropped, and whether the
        chain could not move.
    seed : int or numpy.random.SeedSequence
        Pass it as ``seed`` to reproduce the run, even if the run had no seed or used a generator.
    version : str
        The package version of the run. Another version may draw different samples from ``seed``.

    Raises
    ------
    ValueError
        If ``samples`` does not have one column for each row of ``table``.

    References
    ----------
    Y. Benjamini and Y. Hochberg, "Controlling the false discovery rate", J. R. Stat. Soc. B 57,
    289 (1995).

    Examples
    --------
    >>> result = nxe.motif_significance(nx.karate_club_graph(), "triangle", seed=1)
    >>> isinstance(result, nxe.Significance), result.table.observed.item()
    (True, 45)
    """

    def __init__(
        self,
        table: pd.DataFrame,
        samples: pd.DataFrame | None,
        notes: list[str],
        seed: Any,
        subject: PlotMetadata,
    ) -> None:
        if samples is not None and samples.shape[1] != len(table):
            raise ValueError(
                f"samples must have one column for each of the {len(table)} rows of table; "
                f"got {samples.shape[1]} columns"
            )
        self.table, self.samples, self.notes = table, samples, notes
        self.seed, self.version = seed, __version__
        self._plot_metadata = subject

    def __repr__(self) -> str:
        return "\n".join([*self.notes, self.table.to_string(**self._get_format_options())])

    def _repr_html_(self) -> str:
        notes = html.escape(" ".join(self.notes))
        return f"<p>{notes}</p>{self.table.to_html(**self._get_format_options())}"

    def _get_format_options(self) -> dict[str, Any]:
        is_long = len(self.table) > _MAX_PRINTED_ROWS
        return {
            "float_format": _format_float,
            "max_rows": _NUM_TRUNCATED_ROWS if is_long else None,
            "show_dimensions": is_long,
        }

    def plot(self, ax: Any = None) -> Any:
        """Plot the observed values against the null distribution.

        Up to eight rows get one histogram each. More rows get a bar chart of the z-scores of the
        21 most significant, with each motif drawn on the axis. Rows with numeric keys get a curve
        with a 95% null band, and rows keyed by pairs get a heatmap. Each name in a list of
        statistics gets one panel. Constant rows are omitted, unless all rows are constant.

        Parameters
        ----------
        ax : matplotlib axes or array of them, optional
            A single Axes shows all rows. Several Axes show one histogram each, or one statistic
            of a list each. By default a new figure is created.

        Returns
        -------
        matplotlib.axes.Axes or numpy.ndarray
            The axes drawn on.

        Raises
        ------
        ParameterError
            If ``ax`` has several Axes, but fewer than the number of panels.

        Examples
        --------
        >>> nxe.motif_significance(nx.karate_club_graph(), 3, seed=1).plot().shape
        (2,)
        """
        table = self.table.assign(observed=self.table.get(PARSED_COLUMN, self.table["observed"]))
        return plot_significance(table, self.samples, self._plot_metadata, ax)


def _format_float(value: float) -> str:
    return f"{value:.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.4g}"
