"""The hypotheses of a test: labels, observed values, and the alignment of a sample's values."""

import math
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.errors import ParameterError
from ..core.limits import check_memory
from ..core.network import Network

#: A sample's values: a sequence in hypothesis order, or a mapping if the labels vary by sample.
type StatisticValues = Sequence[Any] | NDArray[Any] | Mapping[Any, Any]

#: Level names of the result table's index, from which the plot type is selected.
NODE, OTHER_NODE, MOTIF, DEGREE, STATISTIC = "node", "other node", "motif", "degree", "statistic"

# Above this magnitude, float64 arithmetic may not distinguish consecutive integers.
_MAX_EXACT_INTEGER = 2**52
# Small enough that the sum over all samples does not overflow float64.
_MAX_VALUE = 10**290
# Memory for one hypothesis: labels, reference values, sums, pilot values and result table row.
_BYTES_PER_HYPOTHESIS = 400.0


class Hypotheses:
    """The labels and observed values of a test, one for each row of the result table.

    ``fill_value`` replaces a label that is missing from a sample's mapping. If it is NaN, the
    sample is excluded from that hypothesis, and a label that occurs only in samples is not tested.
    If it is 0, such a label is tested with an observed value of 0.
    """

    def __init__(self, labels: pd.Index, observed: Any, fill_value: float = math.nan) -> None:
        self.labels, self.fill_value = labels, fill_value
        #: Not converted to float, so that integers stay exact.
        self.observed = pd.Series(observed).infer_objects().to_numpy()
        #: Integers subtracted from each sample if a count exceeds _MAX_EXACT_INTEGER; else None.
        self.offsets = _compute_offsets(labels, self.observed)

    @classmethod
    def from_counts(cls, counts: Mapping[Any, int]) -> Hypotheses:
        """Create the hypotheses of a census that lists only nonzero ``counts``."""
        return cls(build_index(list(counts)), list(counts.values()), fill_value=0)

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def _keys(self) -> dict[Hashable, None]:
        return dict.fromkeys(self.labels)

    def align_values(self, values: StatisticValues) -> tuple[Any, dict[Hashable, Any] | None]:
        """Return each hypothesis's value minus its offset, and the values of any other labels."""
        extra_values = None
        if isinstance(values, dict):
            if not values.keys() <= self._keys.keys():
                extra_values = {key: x for key, x in values.items() if key not in self._keys}
            values = [values.get(key, self.fill_value) for key in self._keys]
        if self.offsets is not None:
            values = np.array(values, object) - self.offsets
        return values, extra_values


def build_index(keys: Sequence[Hashable]) -> pd.Index:
    """Return an index of ``keys``. Pairs give a MultiIndex, so that ``loc[u, v]`` works."""
    if len(keys) and all(type(key) is tuple and len(key) == 2 for key in keys):
        levels = [pd.Index(list(level), tupleize_cols=False) for level in zip(*keys, strict=True)]
        return pd.MultiIndex.from_arrays(levels)
    return pd.Index(keys, tupleize_cols=False)


def build_node_index(network: Network) -> pd.Index:
    labels = network.labels or range(network.num_nodes)
    return pd.Index(labels, name=NODE, tupleize_cols=False)


def check_hypothesis_count(hypothesis_count: int) -> None:
    check_memory(
        _BYTES_PER_HYPOTHESIS * hypothesis_count, f"testing {hypothesis_count:,} hypotheses"
    )


def _compute_offsets(labels: pd.Index, observed: NDArray[Any]) -> NDArray[Any] | None:
    if observed.dtype.kind == "f" or not (abs(observed) > _MAX_EXACT_INTEGER).any():
        return None
    offsets = [value if isinstance(value, int) else 0 for value in observed.tolist()]
    for label, value in zip(labels, offsets, strict=True):
        if abs(value) > _MAX_VALUE:
            raise ParameterError(
                f"the observed value of {label!r} exceeds the limit of {_MAX_VALUE:.0e}; got about "
                f"1e{math.log10(abs(value)):.0f}. Test its logarithm with significance()"
            )
    return np.array(offsets, object)
