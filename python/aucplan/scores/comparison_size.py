"""The cases needed to show that two AUCs differ, or that one is no worse than the other."""

from __future__ import annotations

import math
from bisect import bisect_left
from dataclasses import dataclass
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np

from ..basics import checks
from ..basics.errors import InputError
from ..basics.notebook import Tabular, frame
from .difference import Hypothesis
from .intervals import critical_value
from .planned import FEWEST_FOR_AUC, MOST_CASES, class_ratio, class_sizes
from .variance import binormal_covariance, binormal_variance

if TYPE_CHECKING:
    import pandas as pd

_STEP = 1e-7  # of a probit, for a numerical derivative


@dataclass(frozen=True)
class ComparisonSize(Tabular):
    """The cases needed to compare two AUCs.

    `n_cases` counts the whole study. If unpaired, each marker is measured on half of them.
    `power` is what that size gives. The other attributes are the arguments of `comparison_size`.

    Examples:
        >>> import aucplan as ap
        >>> ap.comparison_size(0.85, 0.75).n_positive
        147
    """

    n_positive: int
    n_negative: int
    n_cases: int
    power: float
    auc_a: float
    auc_b: float
    paired: bool
    correlation: float
    alternative: str
    margin: float
    level: float

    def table(self) -> pd.DataFrame:
        """The result as one row.

        Examples:
            >>> import aucplan as ap
            >>> ap.comparison_size(0.85, 0.75).table()["n_positive"].tolist()
            [147]
        """
        return frame([vars(self)])

    def __repr__(self) -> str:
        design = "half of them for each marker"
        if self.paired:
            design = f"each with both markers, which correlate at {self.correlation:g} in a class"
        finding = "finds the difference"
        if self.margin:
            which = "first" if self.alternative == "greater" else "second"
            finding = f"shows that the {which} is no more than {self.margin:g} worse"
        sides = "two-sided" if self.alternative == "two-sided" else "one-sided"
        return (
            f"{self.n_cases:,} cases: {self.n_positive:,} positive and {self.n_negative:,} "
            f"negative, {design}.\nIf the true AUCs are {self.auc_a:g} and {self.auc_b:g}, a "
            f"{sides} test at {100 * (1 - self.level):.3g}% {finding} with probability "
            f"{self.power:.3f}."
        )


def comparison_size(
    auc_a: float,
    auc_b: float,
    *,
    paired: bool = True,
    correlation: float = 0.0,
    alternative: str = "two-sided",
    margin: float = 0,
    power: float = 0.8,
    level: float = 0.95,
    negatives_per_positive: float | None = None,
    prevalence: float | None = None,
    spread: float = 1.0,
    design_effect: float = 1.0,
) -> ComparisonSize:
    """The cases with which `compare`, or `Roc.compare` if unpaired, has a stated power.

    Args:
        auc_a: The AUC that you expect of the first marker.
        auc_b: The AUC that you expect of the second.
        paired: Whether both markers are measured on the same cases.
        correlation: That of the two markers' scores within a class. The default of 0 is cautious:
            markers of one disease mostly correlate, and then need fewer cases.
        alternative: "two-sided", "greater" or "less", as in `compare`.
        margin: The margin of non-inferiority, as in `compare`.
        power: The probability that the test succeeds.
        level: One less the test's significance level.
        negatives_per_positive: The class ratio; 1 by default.
        prevalence: The share of cases that are positive, in place of the ratio.
        spread: The positives' standard deviation over the negatives'.
        design_effect: 1 + (cases per patient - 1) x their correlation. It multiplies the cases.

    Returns:
        `n_positive`, `n_negative` and `n_cases` for the whole study, and their `power`.

    Examples:
        >>> import aucplan as ap
        >>> ap.comparison_size(0.85, 0.75, correlation=0.5).n_cases < 300
        True
    """
    aucs = checks.number("auc_a", auc_a, 0, 1), checks.number("auc_b", auc_b, 0, 1)
    claim = Hypothesis.of(alternative, margin, checks.number("level", level, 0.5, 1))
    correlation = checks.number("correlation", correlation, -1, 1)
    power = checks.number("power", power, 0.5, 1, "[)")
    spread = checks.number("spread", spread, 0.01, 100, "[]")
    design_effect = checks.number("design_effect", design_effect, 1, 1e6, "[]")
    ratio = class_ratio(negatives_per_positive, prevalence)
    paired = checks.flag("paired", paired)
    if correlation and not paired:
        raise InputError("Markers of different cases have no `correlation`. Leave it out.")
    if claim.evidence(aucs[0] - aucs[1]) < 1e-12:
        raise InputError(
            f"With true AUCs of {aucs[0]:g} and {aucs[1]:g}, what the test sets out to show is "
            'false. To show that the first is no worse, give alternative="greater" and a margin.'
        )

    def power_at(smaller: int) -> float:
        return _power(aucs, *class_sizes(smaller, ratio), paired, correlation, spread, claim)

    sizes = range(FEWEST_FOR_AUC, MOST_CASES + 1)
    index = bisect_left(sizes, power, key=power_at)
    if index == len(sizes):
        raise InputError(
            f"Telling {aucs[0]} from {aucs[1]} would take over {MOST_CASES:,} cases of a class."
        )
    n, m = (
        size * (1 if paired else 2) for size in class_sizes(sizes[index] * design_effect, ratio)
    )
    design = paired, correlation, claim.alternative, claim.margin, claim.level
    return ComparisonSize(m, n, m + n, power_at(sizes[index]), aucs[0], aucs[1], *design)


def _power(
    aucs: tuple[float, float],
    n: int,
    m: int,
    paired: bool,
    correlation: float,
    spread: float,
    claim: Hypothesis,
) -> float:
    """The test succeeds when its evidence exceeds so many standard errors.

    Both depend on the observed AUCs, which are close to normal on the probit scale. The excess of
    one over the other is taken to be linear in those probits.
    """
    normal, cases = NormalDist(), (min(n, m), min(n, m))
    critical = critical_value(claim.confidence, math.inf if paired else 2 * (n + m - 1))

    def covariance(a: float, b: float) -> np.ndarray:
        first, second = (binormal_variance(auc, n, m, spread) for auc in (a, b))
        shared = binormal_covariance(a, b, correlation, n, m, spread)
        return np.array([[first, shared], [shared, second]])

    probits = np.array([normal.inv_cdf(auc) for auc in aucs])
    densities = np.array([normal.pdf(probit) for probit in probits])

    def excess(probits: np.ndarray, share: float) -> float:
        a, b = map(normal.cdf, probits)
        variance = share * float([1, -1] @ covariance(a, b) @ [1, -1])
        error = math.sqrt(claim.adjusted(variance, (a, b), cases, paired))
        return claim.evidence(a - b) - critical * error

    def chance(share: float) -> float:
        rises = [excess(probits + h, share) - excess(probits - h, share) for h in _STEP * np.eye(2)]
        slopes = np.array(rises) / (2 * _STEP) / densities
        return normal.cdf(excess(probits, share) / math.sqrt(slopes @ covariance(*aucs) @ slopes))

    # The evidence must also clear the floor under the variance, which is all that is left at 0.
    return min(chance(1.0), chance(0.0))
