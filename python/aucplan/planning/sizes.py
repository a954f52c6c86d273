"""Reads training sizes off forecasts: to reach a target, and to overtake another classifier."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..scores.intervals import boundary
from .forecast import Forecaster

HORIZON, RIVAL_HORIZON = 100, 10  # times the pilot: forecasts are not followed further
_SMALLEST = 0.2  # of the pilot
_LEAD = 0.01  # in AUC; a classifier that never leads by more has not overtaken


@dataclass(frozen=True)
class CasesNeeded:
    """Training cases in all, at the pilot's class mix. None is beyond a hundred times the pilot.

    `verdict` is "reached", "within reach", "this pilot cannot tell" or "out of reach".
    """

    target: float
    verdict: str
    value: int | None
    low: int | None
    high: int | None

    def __repr__(self) -> str:
        goal = f"an AUC of {self.target:g}"
        if self.verdict == "reached":
            return f"The pilot's own cases are already enough for {goal}."
        if self.low is None:
            return (
                f"An AUC of {self.target:g} is out of reach: more cases of these features would "
                "not bring this classifier there."
            )
        if self.high is not None:
            return (
                f"Reaching {goal} takes {self.low:,} to {self.high:,} training cases; the best "
                f"guess is {self.value:,}."
            )
        guess = "that it is never reached" if self.value is None else f"{self.value:,}"
        return (
            f"This pilot cannot tell how many training cases {goal} takes: perhaps as few as "
            f"{self.low:,}, and perhaps no number is enough. The best guess is {guess}."
        )


def cases_needed(forecaster: Forecaster, target: float, n_cases: int, level: float) -> CasesNeeded:
    def reach(part: str) -> int | None:
        def holds(size: float) -> bool:
            return getattr(forecaster.at(size, level), part) >= target

        return _size_from_which(holds, _SMALLEST * n_cases, HORIZON * n_cases)

    low, value, high = reach("high"), reach("value"), reach("low")
    if forecaster.at(n_cases, level).low >= target:
        verdict, high = "reached", min(high or n_cases, n_cases)
        low, value = min(low or high, high), min(value or high, high)
    elif high is not None:
        verdict = "within reach"
    else:
        verdict = "out of reach" if low is None else "this pilot cannot tell"
    return CasesNeeded(target, verdict, value, low, high)


def overtaking_size(
    rival: Forecaster, leader: Forecaster, error: float, n_cases: int
) -> int | None:
    """None unless the lead comes to exceed `error`, that of their difference in the pilot."""

    def lead(size: float) -> float:
        return rival.at(size, 0.95).value - leader.at(size, 0.95).value

    if lead(RIVAL_HORIZON * n_cases) < max(error, _LEAD):
        return None
    return _size_from_which(lambda size: lead(size) > 0, n_cases, RIVAL_HORIZON * n_cases)


def _size_from_which(holds: Callable[[float], bool], least: float, most: float) -> int | None:
    """Rounded up to two figures, which is more than a pilot knows."""
    sizes = np.geomspace(least, most, 40).tolist()
    failures = [index for index, size in enumerate(sizes) if not holds(size)]
    if failures and failures[-1] == len(sizes) - 1:
        return None
    size = boundary(holds, sizes[failures[-1] + 1], sizes[failures[-1]]) if failures else least
    step = 10 ** max(int(math.log10(size)) - 1, 0)
    return step * math.ceil(size / step)
