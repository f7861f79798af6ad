"""Validation of scalar arguments, so that the same mistake always raises the same error."""

import math
from collections.abc import Collection
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import numpy as np

from .errors import ParameterError

# int comes first, because isinstance is slow for the abstract base class.
_INTEGER_TYPES = int, Integral


def validate_boolean(name: str, value: Any) -> bool:
    """Return ``value`` as a bool. Reject other types, because the string "no" is truthy."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False; got {value!r:.60}")
    return bool(value)


def validate_real(name: str, value: Any) -> float:
    """Return ``value`` as a finite float."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number; got {value!r:.60}")
    with suppress(OverflowError):  # an int that exceeds the float range
        if math.isfinite(value):
            return float(value)
    raise ParameterError(f"{name} must be finite; got {value!r:.60}")


def validate_positive(name: str, value: Any) -> float:
    """Return ``value`` as a finite float > 0."""
    if validate_real(name, value) <= 0:
        raise ParameterError(f"{name} must be positive; got {value!r:.60}")
    return float(value)


def validate_integer(name: str, value: Any, minimum: int = 0) -> int:
    """Return ``value`` as an int >= ``minimum``. Accept integral floats such as ``1e6``."""
    is_int = isinstance(value, _INTEGER_TYPES) and not isinstance(value, bool)
    if not (is_int or validate_real(name, value).is_integer()) or value < minimum:
        raise ParameterError(f"{name} must be an integer >= {minimum}; got {value!r:.60}")
    return int(value)


def validate_choice[Choice](name: str, value: Choice, choices: Collection[Choice]) -> Choice:
    """Return ``value`` if it equals one of ``choices`` and has that choice's type."""
    for choice in choices:
        if isinstance(value, type(choice)) and value == choice:
            return value
    raise ParameterError(f"{name} must be one of {list(choices)}; got {value!r:.60}")


def validate_n_jobs(n_jobs: Any) -> int | None:
    """Return ``n_jobs`` in joblib's convention, where None defers to ``parallel_config``."""
    if n_jobs is not None and not isinstance(n_jobs, _INTEGER_TYPES):
        raise TypeError(f"n_jobs must be an int or None; got {n_jobs!r:.60}")
    if n_jobs == 0:
        raise ParameterError("n_jobs must be a nonzero worker count, or -1 for all cores; got 0")
    return None if n_jobs is None else int(n_jobs)
