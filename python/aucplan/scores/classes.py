"""Checks users' scores and splits them by class, as float64 in exactly their order."""

from __future__ import annotations

from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from ..basics.errors import InputError, InputTypeError
from ..basics.labels import binary_labels
from ..basics.per_case import as_array, check_aligned, group_codes, refuse_masked, refuse_missing

Scores = NDArray[np.float64]
Groups = tuple[NDArray[np.uint32], NDArray[np.uint32]]

_BLOCK = 1 << 16  # scores converted at a time, so that no whole second copy is made
_EXACT_INTEGERS = 2**53
_FLOAT = np.dtype(np.float64)


class Classes(NamedTuple):
    """Private copies of one marker's scores. NaN is found by the ranking that follows."""

    negatives: Scores
    positives: Scores
    levels: NDArray[Any] | None
    """The distinct scores, if float64 cannot hold them. The classes then hold indexes into it."""


def labels_and_groups(
    y: ArrayLike, positive: object, groups: ArrayLike | None, **scores: ArrayLike
) -> tuple[NDArray[np.bool_], Groups | None]:
    """Whether each case is positive, and the groups of each class in the order of `split`."""
    check_aligned(y=y, groups=groups, **scores)
    labels = np.ascontiguousarray(binary_labels(y, positive))
    if len(labels) > _core.MOST_PER_CLASS:
        raise InputError(f"At most {_core.MOST_PER_CLASS:,} cases can be ranked.")
    if groups is None:
        return labels, None
    return labels, class_groups(labels, group_codes(groups, len(labels)))


def class_groups(labels: NDArray[np.bool_], codes: NDArray[np.int64]) -> Groups:
    low, high, _ = split(labels, codes)
    return low.astype(np.uint32), high.astype(np.uint32)


def score_array(scores: Any, n: int | None = None, what: str = "scores") -> NDArray[Any]:
    """Real numbers, with a row for each of `n` cases."""
    refuse_masked(what, scores)
    array = as_array(what, scores)
    if array.ndim == 0:
        raise InputTypeError(
            f"The {what} must be a list of numbers, not one {type(scores).__name__}."
        )
    if n is not None and len(array) != n:
        raise InputError(f"There are {n:,} labels but {len(array):,} {what}. Give one per case.")
    if array.dtype.kind == "O":
        for value in array.flat:
            if not isinstance(value, Real | Decimal | np.bool_):
                refuse_missing(what, array)
                raise InputTypeError(f"The {what} must be real numbers, but one is {value!r}.")
    elif array.dtype.kind not in "biuf":
        kind = "text" if array.dtype.kind in "UST" else array.dtype.name
        raise InputTypeError(f"The {what} must be real numbers, not {kind}. Convert them first.")
    return array


def marker(scores: ArrayLike, n: int | None = None, what: str = "scores") -> NDArray[Any]:
    """One score for each of `n` cases."""
    array = score_array(scores, n, what)
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        raise InputError(
            f"One score per case is needed, but the {what} have shape {array.shape}. Choose a "
            "column: of `predict_proba`, that of the positive class."
        )
    return array


def split(labels: NDArray[np.bool_], scores: NDArray[Any]) -> Classes:
    """The order within each class depends on the labels alone, so markers stay paired."""
    scores, levels = _exact(scores)
    buffer = np.empty(len(scores))
    if len(scores) <= _BLOCK and scores.dtype is _FLOAT and scores.flags.carray:
        low = _core.split_classes(labels.view(np.uint8), scores, buffer)  # spares a microsecond
        return Classes(buffer[:low], buffer[low:], levels)
    low, high = 0, len(scores)
    for first in range(0, len(scores), _BLOCK):
        block = scores[first : first + _BLOCK]
        block = block.astype(np.float64, order="C", copy=not block.flags.aligned)
        is_positive = labels[first : first + _BLOCK].view(np.uint8)
        negatives = _core.split_classes(is_positive, block, buffer[low:high])
        low, high = low + negatives, high - (len(block) - negatives)
    return Classes(buffer[:low], buffer[low:], levels)


def fits_float64(scores: NDArray[Any]) -> bool:
    kind, size = scores.dtype.kind, scores.dtype.itemsize
    if size < 8 or (kind == "f" and size == 8):
        return True
    return kind in "iu" and scores.min() >= -_EXACT_INTEGERS and scores.max() <= _EXACT_INTEGERS


def _exact(scores: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any] | None]:
    if fits_float64(scores):
        return scores, None
    refuse_missing("scores", scores)
    levels, ranks = np.unique(scores, return_inverse=True)
    return ranks, levels
