"""The cases that count in a validation, and the statistics of their scores, calls and risks."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..basics.errors import InputError
from ..basics.notebook import frame
from ..classifiers.engine import Floats
from ..scores.calibration import Calibration, calibration
from ..scores.intervals import Interval
from ..scores.net_benefit import NetBenefit, net_benefit
from ..scores.operating_point import OperatingPoint
from ..scores.rates import rate
from ..scores.risks import risk_at_prevalence
from ..scores.roc import Roc, roc
from ..scores.subgroups import Subgroups, subgroups

if TYPE_CHECKING:
    import pandas as pd

_SUBGROUP_MEASURES = ("sensitivity", "specificity", "observed_over_expected")
SUBGROUP_COLUMNS = [
    *("by", "subgroup", "n_positive", "n_negative", "auc", "low", "high"),
    *(name + end for name in _SUBGROUP_MEASURES for end in ("", "_low", "_high")),
]


@dataclass(frozen=True, eq=False)
class Counted:
    y: NDArray[np.bool_]
    groups: NDArray[np.int64] | None
    scores: Floats
    calls: NDArray[np.bool_]
    threshold: float | None  # None if a dial made the calls
    risks: Floats | None
    prevalence: float | None  # of the population, if these cases were picked from it by class
    level: float

    @property
    def share(self) -> float:
        return float(self.y.mean())

    @property
    def n_patients(self) -> int:
        return len(self.y if self.groups is None else np.unique(self.groups))

    @property
    def n_in_smaller_class(self) -> int:
        """Patients, if some have several cases."""
        units = np.arange(len(self.y)) if self.groups is None else self.groups
        return min(len(np.unique(units[side])) for side in (self.y, ~self.y))

    @cached_property
    def curve(self) -> Roc:
        return roc(self.y, self.scores, groups=self.groups)

    def point(self, prevalence: float | None = None) -> OperatingPoint:
        """The scores, unlike the calls, show how alike a patient's cases are if none is wrong."""
        options: dict[str, Any] = {"prevalence": prevalence, "level": self.level}
        if self.threshold is not None:
            return self.curve.operating_point(threshold=self.threshold, **options)
        calls = roc(self.y, self.calls, groups=self.groups)
        return replace(calls.operating_point(threshold=0.5, **options), threshold=math.nan)

    def accuracy(self) -> tuple[float, Interval]:
        it = rate(self.calls == self.y, self.groups, self.level)[0]
        return it.value, Interval(it.low, it.high, it.level, it.method)

    @cached_property
    def why_no_risks(self) -> str | None:
        if self.risks is None:
            return "The model gives no risks. Run the pilot again to get one that does."
        if self.curve.why_no_variance:
            return "There are too few cases or patients of one class to judge the risks."
        if np.isin(self.risks, (0, 1)).all():
            return "Every risk is 0 or 1, so the risks cannot be judged."
        if not np.ptp(self.risks):
            return "The model gives every case the same risk."
        return None

    def calibration(self, prevalence: float | None) -> Calibration | None:
        """With a `prevalence`, the risks are first moved from it to these cases' share."""
        if self.risks is None or self.why_no_risks:
            return None
        return calibration(self.y, self.risks, self.groups, prevalence=prevalence, level=self.level)

    def net_benefit(self) -> NetBenefit | None:
        if self.risks is None or self.why_no_risks:
            return None
        options: dict[str, Any] = {"groups": self.groups, "level": self.level}
        return net_benefit(self.y, self.risks, prevalence=self.prevalence, **options)

    def divided(self, name: str, members: NDArray[Any]) -> Division:
        try:
            parts = subgroups(self.y, self.scores, members, groups=self.groups, level=self.level)
        except InputError as error:
            raise InputError(f'The cases cannot be divided by "{name}". {error}') from None
        return Division(name, members, parts, self)

    def among(self, rows: NDArray[np.bool_]) -> Counted:
        """Their risks are those that `calibration` judges, so they need no further correction."""
        risks = self.risks
        if risks is not None and self.prevalence is not None:
            risks = risk_at_prevalence(risks, self.prevalence, self.share)
        y, scores, calls = self.y[rows], self.scores[rows], self.calls[rows]
        groups = None if self.groups is None else self.groups[rows]
        risks = None if risks is None else risks[rows]
        return Counted(y, groups, scores, calls, self.threshold, risks, None, self.level)


@dataclass(frozen=True, eq=False)
class Division:
    """The subgroups of one column."""

    name: str
    members: NDArray[Any]
    subgroups: Subgroups
    whole: Counted

    @cached_property
    def table(self) -> pd.DataFrame:
        aucs = self.subgroups.table().itertuples(index=False)
        rows = [(self.name, *row, *self._measures(row.subgroup)) for row in aucs]
        return frame(rows, SUBGROUP_COLUMNS)

    @property
    def splits_patients(self) -> bool:
        if (groups := self.whole.groups) is None:
            return False
        return len(set(zip(groups.tolist(), self.members, strict=True))) > self.whole.n_patients

    def _measures(self, subgroup: object) -> list[float]:
        part, found = self.whole.among(self.members == subgroup), [math.nan] * 9
        if part.y.all() or not part.y.any():  # one of the two rates can still be counted
            (value, limits), at = part.accuracy(), 0 if part.y[0] else 3
            found[at : at + 3] = value, *limits
            return found
        point = part.point()
        found[:3] = point.sensitivity, *point.sensitivity_interval
        found[3:6] = point.specificity, *point.specificity_interval
        if (risks := part.calibration(None)) is not None:
            found[6:] = risks.observed_over_expected, *risks.observed_over_expected_interval
        return found
