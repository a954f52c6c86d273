"""Reads training sizes off forecasts: to reach a target, and to overtake another classifier."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from .forecast import Forecaster

HORIZON, RIVAL_HORIZON = 100, 10  # times the pilot: forecasts are not followed further
CANNOT_TELL = "this pilot cannot tell"
_POWER = 0.8  # the chance that a second pilot gives a verdict
_LEAD = 0.01  # in AUC; a classifier that never leads by more has not overtaken


@dataclass(frozen=True)
class CasesNeeded:
    """Training cases in all, from the pilot's number to a hundred times that.

    Attributes:
        target: The AUC that was asked about.
        verdict: "reached", "within reach", "this pilot cannot tell" or "out of reach".
        value: The best guess: the size from which the forecast is at least the target.
        low: The fewest cases that might do, at which the forecast's upper limit reaches it.
        high: The most that it should take, at which the forecast's lower limit reaches it. Each of
            these three is None if a hundred times the pilot would not do.
        n_pilot: The pilot's own cases.
        classifiers: Those that the verdict speaks for.
        assurance: The share of studies that are to reach the target. None stands for their mean.

    Examples:
        >>> import aucplan as ap
        >>> X, y = ap.populations.equal_covariance(3).sample(60)
        >>> print(ap.pilot(ap.Dataset(X, y), ap.LDA()).cases_needed(0.6))
        The pilot's 120 cases are already enough for an AUC of 0.6.
    """

    target: float
    verdict: str
    value: int | None
    low: int | None
    high: int | None
    n_pilot: int
    classifiers: tuple[str, ...]
    assurance: float | None

    def __repr__(self) -> str:
        goal = f"an AUC of {self.target:g}"
        if self.assurance is not None:
            goal += f" in {100 * self.assurance:.4g}% of studies"
        most = f"{HORIZON * self.n_pilot:,}"
        if self.verdict == "reached":
            return f"The pilot's {self.n_pilot:,} cases are already enough for {goal}."
        if self.low is None and self.verdict != "out of reach":
            return (
                f"This pilot gives no sign of {goal}, even with {most} training cases. But it has "
                "too few cases for its many features to rule that out."
            )
        if self.low is None:
            *others, last = self.classifiers
            names = f"{', '.join(others)} or {last}" if others else last
            return (
                f"A{goal[1:]} is out of reach for {names} on these features, even with {most} "
                "training cases. Other features, or another kind of classifier, might reach it."
            )
        if self.high is not None:
            return (
                f"Reaching {goal} takes {self.low:,} to {self.high:,} training cases; the best "
                f"guess is {self.value:,}."
            )
        fewest = f"As few as {self.low:,}"
        if self.low == self.n_pilot:
            fewest = f"Its own {self.low:,}"
        guesses = {None: f"more than {most}", self.n_pilot: "that it has enough already"}
        guess = guesses.get(self.value) or f"{self.value:,}"
        return (
            f"This pilot cannot tell how many training cases it takes to reach {goal}. {fewest} "
            "may be enough, but the target may also be out of reach at any size. The best guess "
            f"is {guess}."
        )


def cases_needed(
    forecaster: Forecaster,
    classifiers: tuple[str, ...],
    target: float,
    n_cases: int,
    level: float,
    assurance: float | None,
) -> CasesNeeded:
    def reach(part: str) -> int | None:
        def holds(size: float) -> bool:
            return getattr(forecaster.at(size, level, assurance), part) >= target

        return _first_size(holds, n_cases, HORIZON * n_cases)

    low, value, high = reach("high"), reach("value"), reach("low")
    if forecaster.at(n_cases, level, assurance).low >= target:
        verdict, low, value, high = "reached", n_cases, n_cases, n_cases
    elif high is not None:
        verdict = "within reach"
    elif low is None and n_cases >= forecaster.size_to_rule_out:
        verdict = "out of reach"
    else:
        verdict = CANNOT_TELL
    return CasesNeeded(target, verdict, value, low, high, n_cases, classifiers, assurance)


def second_pilot(forecaster: Forecaster, target: float, n_cases: int, level: float) -> int | None:
    """A verdict needs the furthest forecast's interval to leave out the target. On the probit
    scale, that interval narrows with the root of the pilot's size.
    """
    furthest = forecaster.at(HORIZON * n_cases, level)
    if cases_needed(forecaster, (), target, n_cases, level, None).verdict != CANNOT_TELL:
        return None
    limit = furthest.low if target < furthest.value else furthest.high
    margin, gap = np.abs(ndtri([limit, target]) - ndtri(furthest.value))
    margin *= 1 + ndtri(_POWER) / ndtri((1 + level) / 2)
    least = 0 if target < furthest.value else forecaster.size_to_rule_out

    def tells(size: float) -> bool:
        return size >= least and (target > furthest.high or margin**2 * n_cases < gap**2 * size)

    return _first_size(tells, n_cases, HORIZON * n_cases)


def overtaking_size(
    rival: Forecaster, leader: Forecaster, error: float, n_cases: int
) -> int | None:
    """None unless the lead comes to exceed `error`, that of their difference in the pilot."""

    def lead(size: float) -> float:
        return rival.at(size, 0.95).value - leader.at(size, 0.95).value

    # Where the leader's forecast does not rise, the likeliest thing is that there is no signal.
    now, then = (leader.at(size, 0.95).value for size in (n_cases, RIVAL_HORIZON * n_cases))
    if then <= max(now, 0.5) or lead(RIVAL_HORIZON * n_cases) < max(error, _LEAD):
        return None
    return _first_size(lambda size: lead(size) > 0, n_cases, RIVAL_HORIZON * n_cases)


def _first_size(holds: Callable[[float], bool], least: int, most: int) -> int | None:
    """Of the sizes with two significant figures, which is more than a pilot knows."""
    rounded = (figures * 10**power for power in range(len(str(most))) for figures in range(10, 100))
    sizes = [least, *(size for size in rounded if least < size < most), most]
    if not holds(most):  # even if it holds at first, as a forecast sheds the pilot's luck
        return None
    return least if holds(least) else sizes[bisect_left(sizes, True, key=holds)]
