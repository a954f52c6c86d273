"""Confidence intervals: the types that hold them, and the limits of an AUC."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np

from .. import _core
from ..basics import checks
from ..basics.notebook import frame
from .classes import Groups, Scores
from .variance import newcombe_variance

if TYPE_CHECKING:
    import pandas as pd

MOST_RESAMPLES = 10_000_000


@dataclass(frozen=True)
class Interval:
    """A confidence interval, from `low` to `high`, with its `level` and the name of its `method`.

    Examples:
        >>> import aucplan as ap
        >>> low, high = ap.roc([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6]).interval()
        >>> low < 8 / 9 < high
        True
    """

    low: float
    high: float
    level: float
    method: str

    def __iter__(self) -> Iterator[float]:
        return iter((self.low, self.high))

    def __repr__(self) -> str:
        return f"{self._limits(4)} ({self.method})"

    def _limits(self, digits: int) -> str:
        return f"{100 * self.level:g}% interval {self.low:.{digits}f} to {self.high:.{digits}f}"


@dataclass(frozen=True, init=False)
class Estimate(Interval):
    """An interval, with the `value` that it surrounds.

    Examples:
        >>> import aucplan as ap
        >>> round(ap.roc([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6]).average_precision().value, 3)
        0.917
    """

    value: float

    def __init__(
        self, value: float, low: float, high: float, level: float, method: str = ""
    ) -> None:
        super().__init__(low, high, level, method)
        object.__setattr__(self, "value", value)

    def __float__(self) -> float:
        return float(self.value)

    def __repr__(self) -> str:
        return f"{self.value:.3f} ({self._limits(3)})"


def measures_table(measures: Mapping[str, tuple[float, Interval | None]]) -> pd.DataFrame:
    """A row for each measure, with its `value` and its interval's `low` and `high`."""
    rows = [(name, value, *(it or (math.nan, math.nan))) for name, (value, it) in measures.items()]
    return frame(rows, ["measure", "value", "low", "high"])


def measures_text(measures: Mapping[str, tuple[float, Interval | None]]) -> str:
    """A line for each measure, with the values one under another."""
    width, lines = max(map(len, measures)), []
    for name, (value, interval) in measures.items():
        shown = f"{value:7.4f}, {interval or 'too few cases for an interval'}"
        lines.append(f"{name:<{width}} {' undefined' if math.isnan(value) else shown}")
    return "\n".join(lines)


def critical_z(level: float) -> float:
    return -NormalDist().inv_cdf((1 - level) / 2)


def critical_value(confidence: float, df: float = math.inf) -> float:
    """The quantile of Student's t, which is the normal one at infinite degrees of freedom."""
    if df == math.inf:
        return NormalDist().inv_cdf(confidence)
    from scipy.special import stdtrit

    return float(stdtrit(df, confidence))


def wald_limits(auc: float, variance: float, level: float) -> tuple[float, float]:
    margin = critical_z(level) * math.sqrt(variance)
    return max(0.0, auc - margin), min(1.0, auc + margin)


def hybrid_limits(
    auc: float, variance: float, n_negative: float, n_positive: float, level: float
) -> tuple[float, float]:
    """The outer limits of Newcombe's score interval and of DeLong's on the logit scale.

    With groups, the counts are effective ones: cases over the design effect.
    """
    z = critical_z(level)

    def is_plausible(true: float) -> bool:
        return (auc - true) ** 2 <= z**2 * newcombe_variance(true, n_negative, n_positive)

    low, high = boundary(is_plausible, auc, 0.0), boundary(is_plausible, auc, 1.0)
    if variance > 0 and 0 < auc < 1:
        shrink = math.exp(-z * math.sqrt(variance) / (auc * (1 - auc)))  # of the odds
        low = min(low, auc * shrink / (auc * shrink + 1 - auc))
        high = max(high, auc / (auc + (1 - auc) * shrink))
    return low, high


def boundary(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    """The last point from `inside` towards `outside` at which `holds`, by bisection."""
    for _ in range(50):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside


def bootstrap_aucs(
    negatives: Scores, positives: Scores, groups: Groups | None, resamples: int, seed: int
) -> Scores:
    """With one seed, markers of the same cases meet the same resamples."""
    resamples = checks.whole_number("resamples", resamples, 2, MOST_RESAMPLES)
    return _core.bootstrap_aucs(negatives, positives, groups, resamples, checks.seed(seed))


def percentile_limits(replicates: Scores, tail: float) -> tuple[float, float]:
    """The limits that leave the share `tail` outside each."""
    last = len(replicates) - 1
    ranks = [tail * last, (1 - tail) * last]
    low, high = np.interp(ranks, np.arange(last + 1), np.sort(replicates)).tolist()
    return low, high
