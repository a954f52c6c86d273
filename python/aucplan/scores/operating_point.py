"""What a threshold does: its 2 x 2 table, and the rates and ratios that come from it."""

from __future__ import annotations

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..basics import checks
from ..basics.notebook import Tabular, frame
from .classes import Classes, Groups
from .intervals import Estimate, Interval, critical_z, measures_table, measures_text
from .rates import rate
from .variance import class_design_effect

if TYPE_CHECKING:
    import pandas as pd

_MEASURES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "lr_positive": "Likelihood ratio of a positive result",
    "lr_negative": "Likelihood ratio of a negative result",
    "odds_ratio": "Diagnostic odds ratio",
}


@dataclass(frozen=True)
class OperatingPoint(Tabular):
    """A `threshold`, with its 2 x 2 table and the rates and ratios that come from it.

    Each measure has an interval, as `ppv` has `ppv_interval`. A measure that would be 0 / 0 is NaN.

    Attributes:
        threshold: A case is called positive at this score or above or, if `lower_is_positive`, at
            this score or below.
        sensitivity: The share of positive cases that are called positive.
        specificity: The share of negative cases that are called negative.
        ppv: The positive predictive value, at `prevalence` or, if that is None, among these cases.
        npv: The negative predictive value, likewise.
        lr_positive: The likelihood ratio of a positive result.
        lr_negative: The likelihood ratio of a negative result.
        odds_ratio: The diagnostic odds ratio, which is the first of those over the second.
        true_positives: A count from the 2 x 2 table, as are `false_positives`, `false_negatives`
            and `true_negatives`.

    Examples:
        >>> import aucplan as ap
        >>> point = ap.roc([0, 0, 0, 1, 1], [1, 2, 4, 3, 5]).operating_point(threshold=3)
        >>> point.true_positives, point.false_positives, point.npv
        (2, 1, 1.0)
    """

    threshold: float
    lower_is_positive: bool
    prevalence: float | None
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int
    sensitivity: float
    sensitivity_interval: Interval
    specificity: float
    specificity_interval: Interval
    ppv: float
    ppv_interval: Interval
    npv: float
    npv_interval: Interval
    lr_positive: float
    lr_positive_interval: Interval
    lr_negative: float
    lr_negative_interval: Interval
    odds_ratio: float
    odds_ratio_interval: Interval

    @property
    def rule(self) -> str:
        """Which scores are called positive, as in "4 or above"."""
        return f"{self.threshold} or {'below' if self.lower_is_positive else 'above'}"

    def table(self) -> pd.DataFrame:
        """A row for each measure, with its `value`, `low` and `high`.

        Examples:
            >>> import aucplan as ap
            >>> curve = ap.roc([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6])
            >>> curve.operating_point(threshold=3).table().head(2).round(2)
                   measure  value   low  high
            0  Sensitivity   1.00  0.29  1.00
            1  Specificity   0.67  0.09  0.99
        """
        return measures_table(self._measures())

    def two_by_two(self) -> pd.DataFrame:
        """The cases of each class that are called positive and negative.

        Examples:
            >>> import aucplan as ap
            >>> curve = ap.roc([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6])
            >>> curve.operating_point(threshold=3).two_by_two()
                 called  positive_cases  negative_cases
            0  positive               3               1
            1  negative               0               2
        """
        rows = [
            ("positive", self.true_positives, self.false_positives),
            ("negative", self.false_negatives, self.true_negatives),
        ]
        return frame(rows, ["called", "positive_cases", "negative_cases"])

    def __repr__(self) -> str:
        return f"{self._caption()}\n{measures_text(self._measures())}"

    def _caption(self) -> str:
        return (
            f"Positive at {self.rule}\n"
            f"True positives {self.true_positives:,}, false negatives {self.false_negatives:,}, "
            f"false positives {self.false_positives:,}, true negatives {self.true_negatives:,}"
        )

    def _measures(self) -> dict[str, tuple[float, Interval]]:
        among = "among these cases"
        if self.prevalence is not None:
            among = f"at prevalence {self.prevalence:g}"
        names = _MEASURES | {"ppv": f"PPV {among}", "npv": f"NPV {among}"}
        return {
            name: (getattr(self, key), getattr(self, f"{key}_interval"))
            for key, name in names.items()
        }


def point_at(
    classes: Classes,
    groups: Groups | None,
    threshold: Any,
    is_negated: bool,
    level: float,
    prevalence: float | None,
) -> OperatingPoint:
    """`threshold` is on the scale of `classes`, where higher means positive."""
    negatives, positives, levels = classes
    low_groups, high_groups = groups or (None, None)
    cut = threshold if levels is None else bisect_left(levels.astype(object), threshold)
    found, cleared = positives >= cut, negatives < cut
    sensitivity, m = rate(found, high_groups, level, class_design_effect(positives, high_groups))
    specificity, n = rate(cleared, low_groups, level, class_design_effect(negatives, low_groups))
    hits, passes = sensitivity.value * m, specificity.value * n
    misses, alarms = (1 - sensitivity.value) * m, (1 - specificity.value) * n
    lr_positive = _likelihood_ratio(hits, m, alarms, n, level)
    lr_negative = _likelihood_ratio(misses, m, passes, n, level)
    if prevalence is None:
        is_positive = np.arange(len(negatives) + len(positives)) >= len(negatives)
        called = np.append(~cleared, found)
        codes = None if groups is None else np.concatenate(groups)
        ppv, npv = (
            rate((is_positive == called)[side], None if codes is None else codes[side], level)[0]
            for side in (called, ~called)
        )
    else:
        prevalence = checks.number("prevalence", prevalence, 0, 1)
        ppv, npv = _predictive_values(lr_positive, lr_negative, prevalence)
    odds_ratio = _odds_ratio(hits, misses, alarms, passes, level)
    measures: dict[str, Any] = {}
    estimates = sensitivity, specificity, ppv, npv, lr_positive, lr_negative, odds_ratio
    for key, it in zip(_MEASURES, estimates, strict=True):
        measures |= {key: it.value, f"{key}_interval": Interval(it.low, it.high, level, it.method)}
    tp, fp, fn, tn = (int(np.count_nonzero(cell)) for cell in (found, ~cleared, ~found, cleared))
    shown = 0 - threshold if is_negated else threshold
    return OperatingPoint(shown, is_negated, prevalence, tp, fp, fn, tn, **measures)


def _likelihood_ratio(a: float, m: float, b: float, n: float, level: float) -> Estimate:
    """For a result that `a` of `m` positives and `b` of `n` negatives have (Simel et al.)."""
    above, below = a * n, b * m
    if not (a and b) or (a, b) == (m, n):  # there would be no variance, or an infinite one
        a, m, b, n = a + 0.5, m + 1, b + 0.5, n + 1
    return _ratio(above, below, a * n / (b * m), 1 / a - 1 / m + 1 / b - 1 / n, level)


def _odds_ratio(hits: float, misses: float, alarms: float, passes: float, level: float) -> Estimate:
    cells = hits, misses, alarms, passes
    a, b, c, d = cells if all(cells) else (cell + 0.5 for cell in cells)
    spread = 1 / a + 1 / b + 1 / c + 1 / d
    return _ratio(hits * passes, misses * alarms, a * d / (b * c), spread, level)


def _ratio(above: float, below: float, centre: float, variance: float, level: float) -> Estimate:
    """Limits round `centre` on the log scale, left open on the side of an empty cell."""
    value = above / below if below else math.inf if above else math.nan
    factor = math.exp(min(critical_z(level) * math.sqrt(variance), 700))
    low, high = centre / factor if above else 0.0, centre * factor if below else math.inf
    return Estimate(value, low, high, level, "log scale")


def _predictive_values(
    lr_positive: Estimate, lr_negative: Estimate, prevalence: float
) -> tuple[Estimate, Estimate]:
    """Bayes' rule, applied to the likelihood ratios and to their limits."""

    def healthy(ratio: float) -> float:
        return (1 - prevalence) / (1 - prevalence + prevalence * ratio)

    ppv = [1 - healthy(it) for it in (lr_positive.value, *lr_positive)]
    npv = [healthy(it) for it in (lr_negative.value, lr_negative.high, lr_negative.low)]
    level, method = lr_positive.level, "from the likelihood ratio"
    return (
        Estimate(ppv[0], ppv[1], ppv[2], level, method),
        Estimate(npv[0], npv[1], npv[2], level, method),
    )
