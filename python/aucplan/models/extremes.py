"""Judges single values: codes for no value, impossible values, and real outliers."""

import numpy as np
from numpy.typing import NDArray

from ..classifiers.engine import Floats
from .ranges import HIGH, LOW, MEDIAN, Ranges

Flags = NDArray[np.bool_]

_NINES = 10.0 ** np.arange(2, 10) - 1
_TYPED_DIGITS = 4
_MANY_FEATURES = 50


def missing_codes(X: Floats, ranges: Ranges) -> Flags:
    """The cells that hold a code such as -999, ten times as low as the feature usually goes."""
    return np.isin(X, -_NINES) & (np.array(ranges.percentiles)[:, LOW] > X / 10)


def beyond_limits(X: Floats, ranges: Ranges) -> Flags:
    low, high = np.array(ranges.limits).T
    # A -1 may lie within the limits, but among values such as sizes it is a code.
    is_minus_one = (X == -1) & (np.array(ranges.percentiles)[:, LOW] >= 2)
    return (low > X) | (high < X) | is_minus_one


def real_outliers(X: Floats, ranges: Ranges, is_far: Flags, is_lenient: bool) -> Flags:
    """Of the far values, those that a program seems to have measured, or leniently all but 999s.

    A slip or a code has few digits. A computed feature, such as a texture, can have a tail that no
    pilot bounds. The pilot may show its skew, and among many features some always hide one.
    """
    rows, columns = np.nonzero(is_far)
    values, cuts = X[rows, columns], np.array(ranges.percentiles)[columns]
    is_typed = np.char.mod(f"%.{_TYPED_DIGITS}g", values).astype(float) == values
    above, below = cuts[:, HIGH] - cuts[:, MEDIAN], cuts[:, MEDIAN] - cuts[:, LOW]
    is_in_tail = np.where(values > cuts[:, MEDIAN], above > 2 * below, below > 2 * above)
    is_real = np.zeros(X.shape, bool)
    is_real[rows, columns] = is_lenient | (
        ~is_typed & (is_in_tail | (X.shape[1] >= _MANY_FEATURES))
    )
    is_real[rows, columns] &= ~np.isin(values, _NINES)
    return is_real
