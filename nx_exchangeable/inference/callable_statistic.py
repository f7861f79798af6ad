"""User-defined statistics, and the conversion of each supported return type."""

from collections.abc import Callable, Sequence
from itertools import product
from numbers import Integral, Real
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.errors import ParameterError
from .hypotheses import (
    STATISTIC,
    Hypotheses,
    StatisticValues,
    build_index,
    build_node_index,
    check_hypothesis_count,
)
from .null_sampler import NullSample, NullSampler

#: The keys along each axis: a list, a range of positions, or a pandas index.
type _Axes = tuple[Any, ...]

# Summing the same numbers in another order changes them by less than this.
_ROUNDING_RTOL = 1e-9


class CallableStatistic:
    """A callable that returns a sample's values for the ``hypotheses`` defined on G."""

    def __init__(self, function: Callable[[Any], Any], sampler: NullSampler) -> None:
        self._function, observed_sample = function, sampler.observed_sample
        G = sampler.copy_input()
        is_compared_as_parsed = G is None or not sampler.is_input_comparable
        compared = observed_sample.to_output() if is_compared_as_parsed else G
        self._axes, observed = _parse_result(function(compared))
        if not len(observed):
            raise ParameterError("statistic must return at least one number for G; got 0 values")
        check_hypothesis_count(len(observed))
        axes = [keys if isinstance(keys, pd.Index) else build_index(keys) for keys in self._axes]
        labels = (
            axes[0] if len(axes) == 1 else pd.MultiIndex.from_product([*map(_flatten_index, axes)])
        )
        if labels.has_duplicates:
            duplicate = labels[labels.duplicated()][0]
            raise ParameterError(
                f"statistic must return unique keys; got duplicate key {duplicate!r}"
            )
        if len(labels) == observed_sample.network.num_nodes:
            nodes = build_node_index(observed_sample.network)
            labels = nodes if _flatten_index(labels).equals(nodes) else labels
        self.hypotheses = Hypotheses(labels, _copy_values(observed))
        #: The values on G itself, if they differ from those that the hypotheses test.
        self.input_values: NDArray[Any] | None = None
        if G is not None and is_compared_as_parsed:
            values = self._evaluate_function(G)
            if isinstance(values, dict):
                values = [values.get(key, np.nan) for key in labels]
            input_values = pd.Series(values).infer_objects().to_numpy()
            pair = input_values.astype(float), self.hypotheses.observed.astype(float)
            if not np.allclose(*pair, rtol=_ROUNDING_RTOL, atol=0, equal_nan=True):
                self.input_values = input_values

    def __call__(self, sample: NullSample) -> StatisticValues:
        return self._evaluate_function(sample.to_output())

    def _evaluate_function(self, G: Any) -> StatisticValues:
        # G must live until the result is parsed: a property map is invalid without its graph.
        axes, raw_values = _parse_result(self._function(G))
        values = _copy_values(raw_values)
        if len(axes) == len(self._axes) and all(map(_is_same_axis, axes, self._axes, strict=True)):
            return values
        keys = axes[0] if len(axes) == 1 else product(*axes)
        return dict(zip(keys, values.tolist(), strict=True))


def _flatten_index(keys: pd.Index) -> pd.Index:
    return keys.to_flat_index() if isinstance(keys, pd.MultiIndex) else keys


def _is_same_axis(keys: Any, other_keys: Any) -> bool:
    if type(keys) is not type(other_keys):
        return False
    return bool(keys.equals(other_keys) if isinstance(keys, pd.Index) else keys == other_keys)


def _parse_result(result: Any) -> tuple[_Axes, NDArray[Any]]:
    """Return the keys along each axis of ``result``, and its values as a flat array."""
    axes, values = _split_keys_and_values(result)
    try:
        array = _to_numeric_array(values)
    except TypeError, ValueError:
        array = None
    if array is not None and axes is None:
        axes = tuple(map(range, array.shape)) or ([STATISTIC],)
    if array is None or axes is None or array.ndim > len(axes):
        raise TypeError(
            "statistic must return a number, or a mapping, Series, array, DataFrame, tuple or "
            f"property map of numbers; got {result!r:.60}"
        )
    return axes, array.ravel()


def _split_keys_and_values(result: Any) -> tuple[_Axes | None, Any]:
    """Return the keys of ``result`` (None if it is indexed by position) and its values."""
    if isinstance(result, pd.Series | pd.DataFrame):
        has_missing = result.isna().to_numpy().any()
        return tuple(result.axes), result.to_numpy(
            object, na_value=np.nan
        ) if has_missing else result
    if hasattr(result, "key_type"):
        return _split_property_map(result)
    if hasattr(result, "toarray"):  # a sparse matrix
        check_hypothesis_count(int(np.prod(result.shape)))
        return None, result.toarray()
    if hasattr(result, "_asdict"):  # a named tuple
        result = result._asdict()
    elif isinstance(result, nx.classes.reportviews.DiDegreeView):
        result = dict(result)
    if hasattr(result, "items"):
        return ([*result.keys()],), [*result.values()]
    is_array = isinstance(result, Real | Sequence) or hasattr(result, "__array__")
    return None, result if is_array else None


def _split_property_map(property_map: Any) -> tuple[_Axes | None, Any]:
    """Split a graph-tool property map, keyed by vertex index or by the endpoints of each edge."""
    g = property_map.get_graph()
    if property_map.key_type() == "g":
        return None, property_map[g]
    if property_map.a is None:  # strings or vectors
        return None, None
    if property_map.key_type() == "v":
        vertices = g.get_vertices()
        return (vertices.tolist(),), np.asarray(property_map.a)[vertices]
    edges = g.get_edges([g.edge_index]).reshape(-1, 3)
    endpoints = edges[:, :2] if g.is_directed() else np.sort(edges[:, :2])
    return ([*map(tuple, endpoints.tolist())],), np.asarray(property_map.a)[edges[:, 2]]


def _to_numeric_array(values: Any) -> NDArray[Any] | None:
    """Return ``values`` as an array, or None if they are not numeric. Python ints stay exact."""
    if np.ma.is_masked(values):
        values = values.astype(float).filled(np.nan)
    array = np.asarray(values)
    if array.dtype.kind in "biuf":
        return array
    if array.dtype != object or not all(isinstance(x, Real | np.bool_) for x in array.flat):
        return None
    scalars = [int(x) if isinstance(x, Integral) else float(x) for x in array.flat]
    return np.array(scalars, object).reshape(array.shape)


def _copy_values(values: NDArray[Any]) -> NDArray[Any]:
    """Copy ``values``, since the statistic may reuse its array, widening bools and floats."""
    return values.astype({"b": int, "f": float}.get(values.dtype.kind, values.dtype))
