"""Ranks a marker's scores, to give its ROC curve."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from ..basics.errors import InputError
from ..basics.per_case import missing_error
from .classes import Classes, Groups, class_groups, labels_and_groups, marker, split
from .roc_result import Roc
from .sample import Sample


def roc(
    y: ArrayLike,
    scores: ArrayLike,
    positive: object = None,
    groups: ArrayLike | None = None,
    *,
    lower_is_positive: bool = False,
    counts: ArrayLike | None = None,
    pool: str | None = None,
) -> Roc:
    """The empirical ROC curve of one marker.

    Args:
        y: Each case's label.
        scores: Each case's score.
        positive: The positive label, or several. Booleans, 0/1 and -1/1 need none.
        groups: Each case's patient, if some have several cases, of either class.
        lower_is_positive: Whether the marker falls with disease. Thresholds stay in its units.
        counts: How many cases each row stands for, in a table of counts.
        pool: Judges patients and not cases, each by their most suspicious score ("max") or their
            "mean". A patient with any positive case is positive. It needs `groups`.

    Returns:
        The curve, with its `auc`, `interval()`, `operating_point()` and `plot()`.

    Examples:
        >>> import aucplan as ap
        >>> ap.roc([0, 0, 1, 1], [1.4, 0.9, 1.1, 0.7], lower_is_positive=True).auc
        0.75
    """
    if lower_is_positive is False and counts is None and pool is None:
        if positive is None and groups is None and (plain := _core.plain_classes(y, scores)):
            both, n = plain
            return _ranked(
                Classes(both[:n], both[n:], None), np.asarray(scores), None, False, False
            )
        labels, codes = labels_and_groups(y, positive, groups, scores=scores)
        array = marker(scores, len(labels))
        return _ranked(split(labels, array), array, codes, False, codes is not None)
    sample = Sample.of(y, {"scores": scores}, [lower_is_positive], positive, groups, counts)
    return curves_of(sample.units(pool))[0]


def curves_of(sample: Sample) -> list[Roc]:
    """A curve for each marker. All keep their cases in one order, so that they can be paired."""
    if not sample.has_both_classes:
        raise InputError("Once the cases are counted or pooled, one of the classes is empty.")
    codes = None if sample.groups is None else class_groups(sample.labels, sample.groups)
    markers = zip(sample.markers, sample.is_negated, strict=True)
    return [
        _ranked(split(sample.labels, scores), scores, codes, negated, True)
        for scores, negated in markers
    ]


def _ranked(
    classes: Classes,
    scores: NDArray[Any],
    groups: Groups | None,
    is_negated: bool,
    keeps_order: bool,
) -> Roc:
    negatives, positives, _ = classes
    n, m = len(negatives), len(positives)
    if keeps_order:  # ranking reorders its arrays
        negatives, positives = negatives.copy(), positives.copy()
    moments = _core.placement_moments(negatives, positives)
    if moments is None:
        raise missing_error("scores", scores)
    twice_wins, low_scatter, high_scatter = moments
    independent = math.nan
    if min(n, m) > 1:
        independent = (low_scatter * n / (n - 1) + high_scatter * m / (m - 1)) / (2 * n * m) ** 2
    auc = twice_wins / (2 * n * m)
    return Roc(auc, m, n, is_negated, classes, groups, independent, scores.dtype)
