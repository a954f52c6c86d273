"""Decision curves: whether acting on predicted risks does more good than harm."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..basics import checks, limits, plotting
from ..basics.errors import InputError
from ..basics.notebook import Tabular, frame, table_text
from ..basics.per_case import as_array
from . import variance
from .classes import Scores, score_array
from .intervals import critical_value
from .rates import exact_limits
from .risks import risk_sample

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MOST_THRESHOLDS = 10_000
_MOST_PRINTED = 12


def net_benefit(
    y: ArrayLike,
    risk: ArrayLike,
    thresholds: ArrayLike | None = None,
    prevalence: float | None = None,
    *,
    groups: ArrayLike | None = None,
    positive: object = None,
    harm: float = 0,
    level: float = 0.95,
) -> NetBenefit:
    """The net benefit of treating each case whose risk is at least a threshold.

    It is the true positives per case, less the false ones weighted by the threshold's odds.

    Args:
        y: Each case's label.
        risk: Each case's predicted probability of being positive.
        thresholds: The risks at which one might act. By default, 0.01 to 0.99.
        prevalence: The prevalence where the model will be used, if not that of these cases. The
            risks must already be meant for it; see `risk_at_prevalence`.
        groups: Each case's patient, if some have several cases.
        positive: The positive label, or several. Booleans, 0/1 and -1/1 need none.
        harm: The cost of the test itself, in true positives per case.
        level: The confidence level of the intervals.

    Returns:
        The decision curve, with `table()` and `plot()`.

    Examples:
        >>> import aucplan as ap
        >>> curve = ap.net_benefit([0, 0, 1, 1], [0.1, 0.3, 0.4, 0.8], thresholds=[0.2, 0.5])
        >>> curve.table().net_benefit.tolist()
        [0.4375, 0.25]
    """
    level, harm = checks.number("level", level, 0, 1), checks.number("harm", harm, 0, 1, "[]")
    labels, risks, codes = risk_sample(y, risk, positive, groups)
    at, m, n = _thresholds(thresholds), np.count_nonzero(labels), np.count_nonzero(~labels)
    cuts, odds = at.astype(risks.dtype), at / (1 - at)  # the float32 0.7 is not below 0.7
    hits, alarms = (
        len(side) - np.sort(side).searchsorted(cuts) for side in (risks[labels], risks[~labels])
    )
    is_cohort = prevalence is None
    share = m / (m + n) if is_cohort else checks.number("prevalence", prevalence, 0, 1)
    # In a cohort the prevalence is uncertain too, so both rates are shares of all the cases.
    sizes = np.array([[m + n], [m + n]] if is_cohort else [[m], [n]])
    rates = np.array([hits, alarms]) / sizes
    weights = np.array([np.full(len(at), share / m), -odds * (1 - share) / n]) * sizes
    value = (weights * rates).sum(axis=0) - harm
    cases = np.broadcast_to(sizes, rates.shape)
    if codes is not None:
        cases = cases / _design_effects(labels, risks, codes, cuts, is_cohort, level)
    below, above = _reach(rates, weights, cases, is_cohort, level)
    treat_all = share - odds * (1 - share)
    return NetBenefit(
        at, value, value - below, value + above, treat_all, hits / m, 1 - alarms / n, share, level
    )


@dataclass(frozen=True, eq=False, repr=False)
class NetBenefit(Tabular):
    """A decision curve, from `net_benefit`. Each array has a value for each of the `thresholds`.

    A model is of use at a threshold where it beats both treating all and treating none, which is 0.

    Attributes:
        thresholds: The risks at which one would treat.
        net_benefit: The net benefit of the model, between the confidence limits `low` and `high`.
        treat_all: The net benefit of treating everyone.
        sensitivity: The sensitivity at each threshold; `specificity` is likewise.
        prevalence: The prevalence at which the net benefit holds.

    Examples:
        >>> import aucplan as ap
        >>> ap.net_benefit([0, 0, 1, 1], [0.1, 0.3, 0.4, 0.8], [0.2]).treat_all.tolist()
        [0.375]
    """

    thresholds: Scores
    net_benefit: Scores
    low: Scores
    high: Scores
    treat_all: Scores
    sensitivity: Scores
    specificity: Scores
    prevalence: float
    level: float

    def table(self) -> pd.DataFrame:
        """A row for each `threshold`, with its `net_benefit` between `low` and `high`.

        `avoided` is the net number of needless treatments saved per case, against treating all.

        Examples:
            >>> import aucplan as ap
            >>> curve = ap.net_benefit([0, 0, 1, 1], [0.1, 0.3, 0.4, 0.8], thresholds=[0.2, 0.5])
            >>> curve.table()[["threshold", "net_benefit", "treat_all"]]
               threshold  net_benefit  treat_all
            0        0.2       0.4375      0.375
            1        0.5       0.2500      0.000
        """
        names = "net_benefit", "low", "high", "treat_all", "sensitivity", "specificity"
        odds = np.where(self.thresholds > 0, self.thresholds / (1 - self.thresholds), np.nan)
        columns = {name: getattr(self, name) for name in names}
        avoided = (self.net_benefit - self.treat_all) / odds
        return frame({"threshold": self.thresholds, **columns, "avoided": avoided})

    def plot(self, ax: Axes | None = None, label: str | None = None) -> Axes:
        """Draws the curve and its band, beside treating all and none, and returns the Axes.

        Args:
            ax: Where to draw. Pass one Axes to several results to overlay them.
            label: The model's name.

        Examples:
            >>> import aucplan as ap
            >>> curve = ap.net_benefit([0, 0, 1, 1], [0.1, 0.3, 0.4, 0.8], thresholds=[0.2, 0.5])
            >>> curve.plot().get_ylabel()
            'Net benefit'
        """
        ax, table = plotting.axes(ax), self.table().sort_values("threshold")
        if not any(line.get_gid() == "all" for line in ax.lines):
            guide: dict[str, Any] = {"color": "0.4", "linewidth": 1}
            ax.plot(table.threshold, table.treat_all, "--", label="Treat all", gid="all", **guide)
            ax.axhline(0, linestyle=":", label="Treat none", **guide)
        name = "Model" if label is None else plotting.label(label)
        marker = "o" if len(table) <= _MOST_PRINTED else ""
        (line,) = ax.plot(table.threshold, table.net_benefit, marker=marker, ms=3, label=name)
        band = table.threshold, table.low, table.high
        ax.fill_between(*band, color=line.get_color(), alpha=0.15, linewidth=0)
        ax.set(xlabel="Risk at which one would treat", ylabel="Net benefit")
        ax.set(ylim=(-0.2 * self.prevalence, 1.25 * self.prevalence))
        ax.legend(loc="upper right", frameon=False, fontsize="small")
        return ax

    def __repr__(self) -> str:
        table = self.table()
        if len(table) > _MOST_PRINTED:
            step = -(-len(table) // 10)
            table = table.iloc[step - 1 :: step]
        return f"{self._caption()}\n{table_text(table)}"

    def _caption(self) -> str:
        return (
            f"Net benefit at a prevalence of {self.prevalence:.3g}, "
            f"with {100 * self.level:g}% intervals"
        )


def _thresholds(given: Any) -> Scores:
    if given is None:
        return np.arange(1, 100) / 100
    at = np.atleast_1d(as_array("thresholds", given))
    at = score_array(at, what="thresholds").astype(np.float64)
    if at.ndim != 1 or not len(at) or not ((at >= 0) & (at < 1)).all():
        raise InputError("Thresholds are risks from 0 up to, but not including, 1, as in 0.1.")
    limits.require(len(at), MOST_THRESHOLDS, "thresholds", "Take coarser steps.")
    return at


def _reach(rates: Scores, weights: Scores, cases: Any, is_cohort: bool, level: float) -> Scores:
    """How far the interval runs down and up, from the two rates' exact limits (Zou and Donner)."""
    moves = weights * (np.array(exact_limits(rates, cases, level)) - rates)
    sides = np.array([-moves.min(axis=0), moves.max(axis=0)])
    # A cohort's case cannot be both a true and a false positive, so their errors add up.
    correlation = np.sqrt((rates / (1 - rates)).prod(axis=0)) if is_cohort else 0.0
    return np.sqrt((sides**2).sum(axis=1) + 2 * correlation * sides.prod(axis=1))


def _design_effects(
    labels: NDArray[np.bool_],
    risks: NDArray[Any],
    codes: NDArray[np.int64],
    cuts: NDArray[Any],
    is_cohort: bool,
    level: float,
) -> Scores:
    """For the true and the false positives at each threshold, raised where patients are few."""
    effects = []
    for side in (labels, ~labels):
        among = codes if is_cohort else codes[side]
        _, patient, sizes = np.unique(among, return_inverse=True, return_counts=True)
        own, scores = patient[side] if is_cohort else patient, risks[side]
        # The scores' own design effect holds even at a threshold that nearly no case crosses.
        least, row = variance.class_design_effect(scores.astype(np.float64), own), []
        for cut in cuts:
            called = np.bincount(own[scores >= cut], minlength=len(sizes))
            rate = called.sum() / len(among)
            scatter = ((called - rate * sizes) ** 2).sum() * len(sizes) / (len(sizes) - 1)
            row.append(scatter / (len(among) * rate * (1 - rate)) if 0 < rate < 1 else 1.0)
        t, z = (critical_value((1 + level) / 2, df) for df in (len(sizes) - 1, np.inf))
        effects.append(np.maximum(row, least) * (t / z) ** 2)
    return np.array(effects)
