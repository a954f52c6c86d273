"""The area under a part of the ROC curve, and under the precision-recall curve."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..basics import checks
from ..basics.errors import InputError, InputTypeError
from ..basics.notebook import Tabular
from . import variance
from .classes import Classes, Groups, Scores
from .curve import Counts, calls
from .intervals import Estimate, Interval, measures_table
from .rates import bounded

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class PartialAuc(Tabular):
    """The `area` under an ROC curve over a range of `specificity`, with its `interval`.

    `mcclish` rescales it so that chance is 0.5 and perfection 1. Below chance that is NaN.

    The intervals are None where a class has one case or one patient.

    Examples:
        >>> import aucplan as ap
        >>> round(ap.roc([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6]).partial_auc().area, 3)
        0.133
    """

    area: float
    mcclish: float
    specificity: tuple[float, float]
    interval: Interval | None
    mcclish_interval: Interval | None

    def table(self) -> pd.DataFrame:
        """Both forms of the area, with their limits.

        Examples:
            >>> import aucplan as ap
            >>> curve = ap.roc([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6])
            >>> curve.partial_auc().table()["value"].round(2).tolist()
            [0.13, 0.81]
        """
        name = "partial AUC, specificity {:g} to {:g}".format(*self.specificity)
        scaled = self.mcclish, self.mcclish_interval
        return measures_table({name: (self.area, self.interval), "McClish's area": scaled})

    def __repr__(self) -> str:
        scaled = "below chance" if math.isnan(self.mcclish) else f"McClish {self.mcclish:.4f}"
        low, high = self.specificity
        text = f"Partial AUC {self.area:.4f} ({scaled}) for specificity {low:g} to {high:g}"
        return f"{text}, {self.interval}" if self.interval else text


def partial_auc(
    classes: Classes, groups: Groups | None, specificity: Any, level: float
) -> PartialAuc:
    if np.shape(specificity) != (2,):
        raise InputTypeError(
            f"specificity must be a range such as (0.8, 1.0), not {specificity!r}."
        )
    low, high = sorted(checks.number("specificity", end, 0, 1, "[]") for end in specificity)
    left, right = 1 - high, 1 - low
    if left == right:
        raise InputError(f"The range of specificity is empty: both its ends are {low:g}.")
    negatives, positives, _ = classes
    _, false_calls, true_calls = calls(negatives, positives)
    fpr, tpr = np.append(0, false_calls) / len(negatives), np.append(0, true_calls) / len(positives)
    # A positive case adds the part of the range that lies to its right on the curve. A negative
    # one bears on the area through the curve's height where it lies, held within the range.
    width, heights = right - left, np.interp([left, right], fpr, tpr)
    of_positive = (right - _clipped_means(fpr, left, right)) / width
    of_negative = _clipped_means(tpr, *heights) / width
    share = float(np.diff(tpr) @ of_positive)
    chance = (left + right) / 2

    def standardised(share: float) -> float:
        return (1 + (share - chance) / (1 - chance)) / 2

    is_below = share < chance and not math.isclose(share, chance)
    areas = width * share, math.nan if is_below else standardised(share), (low, high)
    if variance.why_no_variance(len(negatives), len(positives), groups):
        return PartialAuc(*areas, None, None)
    lows, highs = _by_case(of_negative, false_calls), _by_case(of_positive, true_calls)
    spread = variance.delong_variance((lows - lows.mean(), highs - share), _ranked(classes, groups))
    n, m = variance.effective_counts(negatives, positives, groups)
    # Only the negatives in or above the range tell where the curve runs there. One more of them
    # would on average spoil half of its share of the range.
    cases = min(m, max(2 * n * right, 1))
    it = bounded(share, spread, cases, level, variance.degrees_of_freedom(groups))
    raw = Interval(width * it.low, width * it.high, level, it.method)
    scaled = Interval(standardised(it.low), standardised(it.high), level, it.method)
    return PartialAuc(*areas, raw, scaled)


def average_precision(classes: Classes, groups: Groups | None, level: float) -> Estimate:
    negatives, positives, _ = classes
    _, false_calls, true_calls = calls(negatives, positives)
    called, recall = false_calls + true_calls, np.diff(true_calls, prepend=0) / len(positives)
    precision = true_calls / called
    value = float(recall @ precision)

    def from_here_down(change: Scores) -> Scores:
        return (recall * change)[::-1].cumsum()[::-1]

    # One more case changes the precision at every positive case that scores no higher.
    of_negative = -from_here_down(precision / called)
    of_positive = from_here_down((1 - precision) / called) + (precision - value) / len(positives)
    changes = np.append(_by_case(of_negative, false_calls), _by_case(of_positive, true_calls))
    ranked = _ranked(classes, groups)
    codes = None if ranked is None else np.concatenate(ranked)
    spread = variance.variance_of_mean(len(changes) * changes, codes)
    _, m = variance.effective_counts(negatives, positives, groups)
    return bounded(value, spread, m, level, variance.degrees_of_freedom(groups))


def _by_case(by_step: Scores, called: Counts) -> Scores:
    """For each case of one class, from the highest score down, the value at its step."""
    return by_step.repeat(np.diff(called, prepend=0))


def _ranked(classes: Classes, groups: Groups | None) -> Groups | None:
    """Each class's groups, in that order too."""
    if groups is None:
        return None
    return groups[0][classes.negatives.argsort()[::-1]], groups[1][
        classes.positives.argsort()[::-1]
    ]


def _clipped_means(path: Scores, low: float, high: float) -> Scores:
    """The mean along each straight step of a rising path, once the path is held within limits."""
    held = path.clip(low, high)
    means = (held[:-1] + held[1:]) / 2
    # Only the step that crosses a limit has a part that is flat and a part that rises.
    for at in path.searchsorted([low, high]).clip(1, len(means)) - 1:
        (first, last), (start, end) = path[at : at + 2], held[at : at + 2]
        if end > start:
            flat = (start - first) * start + (last - end) * end
            means[at] = (flat + (end - start) * (start + end) / 2) / (last - first)
    return means
