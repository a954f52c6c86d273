"""The test of a difference between two AUCs, once its variance is known."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..basics import checks
from ..basics.errors import InputError
from ..basics.notebook import Tabular, frame
from .intervals import critical_value
from .variance import newcombe_variance

if TYPE_CHECKING:
    import pandas as pd

ALTERNATIVES = ("two-sided", "greater", "less")
# The usual rule for a normal approximation to a count: it holds from about five.
_ENOUGH_MISRANKED = 5
# Above this AUC the variance falls so fast that a lucky sample also gets too small an error.
_STEEP = 0.85


@dataclass(frozen=True)
class Comparison(Tabular):
    """A test of two AUCs. Their `difference`, `auc_a - auc_b`, lies from `low` to `high`.

    `p_value` is for the `alternative`, and a one-sided test has a one-sided interval. `z` is a t
    statistic where `df` is not None. `method` names the test that was used, and `se` is the
    difference's standard error.

    Examples:
        >>> import aucplan as ap
        >>> ap.compare([0, 0, 1, 1], [1, 2, 3, 4], [1, 3, 2, 4]).method
        'adjusted delong'
    """

    auc_a: float
    auc_b: float
    difference: float
    se: float
    z: float
    p_value: float
    low: float
    high: float
    level: float
    method: str
    alternative: str
    margin: float
    df: float | None

    def table(self) -> pd.DataFrame:
        """The result as one row.

        Examples:
            >>> import aucplan as ap
            >>> ap.compare([0, 0, 1, 1], [1, 2, 3, 4], [1, 3, 2, 4]).table()["difference"].tolist()
            [0.25]
        """
        return frame([vars(self)])

    @property
    def claim(self) -> str:
        """For a one-sided test, a phrase that says what its P value is for."""
        sides = {"greater": f"above {0 - self.margin:g}", "less": f"below {self.margin:g}"}
        return f" for a difference {sides[self.alternative]}" if self.alternative in sides else ""

    def __repr__(self) -> str:
        limits = {
            "two-sided": f"interval {self.low:.4f} to {self.high:.4f}",
            "greater": f"lower limit {self.low:.4f}",
            "less": f"upper limit {self.high:.4f}",
        }[self.alternative]
        return (
            f"AUC {self.auc_a:.4f} against {self.auc_b:.4f}: difference {self.difference:.4f}, "
            f"{100 * self.level:g}% {limits}, {'z' if self.df is None else 't'} = {self.z:.3f}, "
            f"p = {self.p_value:.3g}{self.claim} ({self.method})"
        )


@dataclass(frozen=True)
class Hypothesis:
    """What a test sets out to show about `auc_a - auc_b`, and the level of its interval."""

    alternative: str
    margin: float
    level: float

    @classmethod
    def of(cls, alternative: object, margin: object, level: object) -> Hypothesis:
        it = cls(
            checks.one_of("alternative", alternative, ALTERNATIVES),
            checks.number("margin", margin, 0, 1, "[)"),
            checks.number("level", level, 0, 1),
        )
        if it.margin and it.alternative == "two-sided":
            raise InputError(
                'A margin needs a direction. Give alternative="greater" (--alternative greater) '
                'to show that the first AUC is no worse than the second, or "less" for the reverse.'
            )
        return it

    @property
    def confidence(self) -> float:
        """The share of the distribution that lies on the inner side of one limit."""
        return (1 + self.level) / 2 if self.alternative == "two-sided" else self.level

    def evidence(self, difference: float) -> float:
        """How far a difference lies from the null hypothesis, towards the alternative."""
        if self.alternative == "two-sided":
            return abs(difference)
        return self.margin + (difference if self.alternative == "greater" else -difference)

    def adjusted(
        self, variance: float, aucs: tuple[float, float], cases: tuple[float, float], paired: bool
    ) -> float:
        """DeLong's variance, raised where too few cases are misranked for it to be known.

        `cases` are the independent cases in each marker's smaller class.
        """
        unseen = [_unseen_variance(*marker) for marker in zip(aucs, cases, strict=True)]
        floor = max(unseen) if paired else sum(unseen)
        new, evidence = self.alternative == "less", self.evidence(aucs[0] - aucs[1])
        if self.alternative == "two-sided" or evidence <= 0:
            return max(variance, floor)
        if not self.margin:
            # No second tail makes up for a skewed first one. So the worst is assumed of the marker
            # that is claimed to be better: that all its misranking comes from wholly missed cases.
            return max(variance, floor, (1 + _misranked(aucs[new], cases[new])) * unseen[new])
        # The null hypothesis says that the new marker misranks more cases than the sample shows, so
        # the sample also lacks their variance. It is taken at the nearest AUC that is rejected.
        nearest = aucs[new] - min(evidence, critical_value(self.confidence) * math.sqrt(variance))
        null, seen = (
            newcombe_variance(max(auc, _STEEP), cases[new], cases[new])
            for auc in (nearest, aucs[new])
        )
        return variance + max(unseen[new], null - seen)

    def tested(
        self, auc_a: float, auc_b: float, se: float, method: str, df: float = math.inf
    ) -> Comparison:
        difference = auc_a - auc_b
        gap = difference + (self.margin if self.alternative == "greater" else -self.margin)
        z = gap / se if gap else 0.0
        if self.alternative == "two-sided":
            p_value = 2 * _tail(abs(z), df)
        else:
            p_value = _tail(z if self.alternative == "greater" else -z, df)
        reach = critical_value(self.confidence, df) * se
        low, high = self.limits(difference - reach, difference + reach)
        rest = self.level, method, self.alternative, self.margin, df if df < math.inf else None
        return Comparison(auc_a, auc_b, difference, se, z, p_value, low, high, *rest)

    def limits(self, low: float, high: float) -> tuple[float, float]:
        return (
            -1.0 if self.alternative == "less" else max(-1.0, low),
            1.0 if self.alternative == "greater" else min(1.0, high),
        )


def with_areas(test: Comparison, auc_a: float, auc_b: float) -> Comparison:
    """The test of two other areas, with the uncertainty that `test` found."""
    claim = Hypothesis(test.alternative, test.margin, test.level)
    moved = claim.tested(auc_a, auc_b, test.se, test.method, test.df or math.inf)
    shift = moved.difference - test.difference
    low, high = claim.limits(test.low + shift, test.high + shift)
    return replace(moved, low=low, high=high)


def welch_df(variances: tuple[float, float], dfs: tuple[float, float]) -> float:
    """Welch and Satterthwaite's degrees of freedom for a sum of two variances."""
    scatter = sum(variance**2 / df for variance, df in zip(variances, dfs, strict=True))
    return sum(variances) ** 2 / scatter if scatter else min(dfs)


def _misranked(auc: float, cases: float) -> float:
    """How many wholly misranked cases would cost as much AUC as this marker lacks."""
    return min(auc, 1 - auc) * cases


def _unseen_variance(auc: float, cases: float) -> float:
    """What one wholly misranked case would add. It fades out as such cases become many."""
    return max(0.0, 1 - _misranked(auc, cases) / _ENOUGH_MISRANKED) / cases**2


def _tail(statistic: float, df: float) -> float:
    if df == math.inf:
        return math.erfc(statistic / math.sqrt(2)) / 2
    from scipy.special import stdtr

    return float(stdtr(df, -statistic))
