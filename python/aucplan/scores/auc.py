"""The area under the empirical ROC curve, for one marker or many."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from ..basics.errors import InputError
from ..basics.per_case import missing_error
from .classes import labels_and_groups, score_array, split

_SCORES_PER_BLOCK = 1 << 19


def auc(y: ArrayLike, scores: ArrayLike, positive: object = None) -> Any:
    """The area under the ROC curve, for one marker or many.

    It is the share of pairs of one positive and one negative case in which the positive case
    scores higher, with ties counting half. The curve is never flipped, so a marker that falls with
    disease has an AUC under 0.5. For an interval or a figure, use `roc`.

    Args:
        y: Each case's label.
        scores: A score for each case, or a table with a column for each marker.
        positive: The positive label, or several. Booleans, 0/1 and -1/1 need none.

    Returns:
        A float for one marker, or an array with an AUC for each column.

    Examples:
        >>> import aucplan as ap
        >>> ap.auc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        0.75
    """
    if positive is None and (area := _core.plain_auc(y, scores)) is not None:
        return area
    labels, _ = labels_and_groups(y, positive, None, scores=scores)
    if _is_mixed_frame(scores):
        # One array for all columns could round some of them.
        return np.array(
            [_named_auc(labels, name, column) for name, column in frame_columns(scores)]
        )
    array = score_array(scores, len(labels))
    if array.ndim == 1:
        return marker_auc(labels, array, "scores")
    if array.ndim > 2:
        raise InputError(f"The scores must be a list or a matrix, but have shape {array.shape}.")
    # Columns are copied a block at a time, as reading one alone would waste the cache.
    width = max(1, _SCORES_PER_BLOCK // len(array))
    blocks = (array[:, first : first + width] for first in range(0, array.shape[1], width))
    columns = (column for block in blocks for column in np.ascontiguousarray(block.T))
    named = zip(getattr(scores, "columns", range(array.shape[1])), columns, strict=True)
    return np.array([marker_auc(labels, one, f"scores of column {name!r}") for name, one in named])


def _is_mixed_frame(scores: Any) -> bool:
    return hasattr(scores, "columns") and len(set(scores.dtypes)) > 1


def frame_columns(frame: Any) -> Iterable[tuple[Any, Any]]:
    """The names and columns of a pandas or a polars DataFrame."""
    return frame.items() if hasattr(frame, "iloc") else frame.to_dict().items()


def _named_auc(labels: NDArray[np.bool_], name: object, column: ArrayLike) -> float:
    what = f"scores of column {name!r}"
    return marker_auc(labels, score_array(column, len(labels), what), what)


def marker_auc(labels: NDArray[np.bool_], scores: NDArray[Any], what: str) -> float:
    """The AUC of checked labels and scores. `what` names the scores, should some be NaN."""
    area = _core.plain_auc(labels, scores)
    if area is None:
        area = _core.class_auc(*split(labels, scores)[:2])
    if area is None:
        raise missing_error(what, scores)
    return area
