"""The figures and tables of a validation."""

from __future__ import annotations

import math
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..basics.notebook import Tabular, frame, table_html, table_text
from ..scores.calibration import Calibration
from ..scores.intervals import Estimate, Interval, measures_table, measures_text
from ..scores.net_benefit import NetBenefit
from ..scores.operating_point import OperatingPoint
from ..scores.pairwise import holm
from ..scores.roc import Roc
from .contents import Contents
from .counted import SUBGROUP_COLUMNS, Counted, Division
from .decisions import Decisions

if TYPE_CHECKING:
    import pandas as pd

_PLAIN = (
    *(name + end for name in ("auc", "sensitivity", "specificity") for end in ("", "_interval")),
    *("n_positive", "n_negative", "n_in_pilot", "n_undecided", "notes"),
)


@dataclass(frozen=True, repr=False)
class Results(Tabular):
    auc: float
    auc_interval: Interval | None  # None where a class has one case or one patient
    sensitivity: float
    sensitivity_interval: Interval
    specificity: float
    specificity_interval: Interval
    n_positive: int
    n_negative: int
    n_in_pilot: int
    n_undecided: int
    is_counted: NDArray[np.bool_] = field(compare=False)
    decisions: Decisions = field(compare=False)
    notes: list[str] = field(compare=False)
    _model: Contents = field(compare=False)
    _counted: Counted = field(compare=False)
    _divisions: list[Division] = field(compare=False)
    _in_pilot: NDArray[np.bool_] = field(compare=False)

    @property
    def roc(self) -> Roc:
        """The ROC curve of the model's scores."""
        return self._counted.curve

    @cached_property
    def operating_point(self) -> OperatingPoint:
        """What the model's threshold does on these cases."""
        return self._counted.point(self._counted.prevalence)

    @cached_property
    def calibration(self) -> Calibration | None:
        """How well the risks match the outcomes, or None if they cannot be judged."""
        return self._counted.calibration(self._counted.prevalence)

    @cached_property
    def net_benefit(self) -> NetBenefit | None:
        """The decision curve of the risks, or None if they cannot be judged."""
        return self._counted.net_benefit()

    @cached_property
    def auc_change(self) -> Estimate | None:
        """This AUC less the one that the pilot expected, with 95% limits, if the model holds it."""
        expected = self._model.expected
        if expected is None or self.auc_interval is None:
            return None
        # Zou and Donner's limits for a difference, from those of two independent estimates.
        (low, high), change = self.roc.interval(0.95), self.auc - expected.auc
        down = math.hypot(self.auc - low, expected.high - expected.auc)
        up = math.hypot(high - self.auc, expected.auc - expected.low)
        return Estimate(change, change - down, change + up, 0.95, "Zou-Donner")

    def table(self) -> pd.DataFrame:
        """A row for each `measure`, with its `value`, `low` and `high`.

        Examples:
            >>> import aucplan as ap
            >>> population = ap.populations.equal_covariance(3)
            >>> model = ap.pilot(ap.Dataset(*population.sample(30)), ap.LDA()).model()
            >>> result = model.validate(*population.sample(50, seed=1))
            >>> result.table()["measure"].tolist()[:3]
            ['AUC', 'Sensitivity', 'Specificity']
        """
        return measures_table(self._measures())

    def subgroups(self) -> pd.DataFrame:
        """A row for each subgroup of `by`.

        Returns:
            Its cases, and with limits its `auc`, `sensitivity`, `specificity` and
            `observed_over_expected`, which is its positive cases over the sum of its risks.

        Examples:
            >>> import aucplan as ap
            >>> population = ap.populations.equal_covariance(3)
            >>> model = ap.pilot(ap.Dataset(*population.sample(30)), ap.LDA()).model()
            >>> result = model.validate(*population.sample(50, seed=1), by=["F", "M"] * 50)
            >>> result.subgroups()[["subgroup", "n_positive", "n_negative"]]
              subgroup  n_positive  n_negative
            0        F          25          25
            1        M          25          25
        """
        return _stacked([it.table for it in self._divisions], SUBGROUP_COLUMNS)

    def subgroup_tests(self) -> pd.DataFrame:
        """A test of each two subgroups' AUCs, with Holm's `p_holm` over all of these tests.

        Examples:
            >>> import aucplan as ap
            >>> population = ap.populations.equal_covariance(3)
            >>> model = ap.pilot(ap.Dataset(*population.sample(30)), ap.LDA()).model()
            >>> result = model.validate(*population.sample(50, seed=1), by=["F", "M"] * 50)
            >>> result.subgroup_tests()[["a", "b"]]
               a  b
            0  F  M
        """
        return self._tests.copy()

    def features(self) -> pd.DataFrame:
        """`decisions.shifts()`, with each feature's `pilot_mean` and its `mean` here.

        A model from aucplan 0.1 holds no ranges, so it gives the means alone.

        Examples:
            >>> import aucplan as ap
            >>> population = ap.populations.equal_covariance(3)
            >>> model = ap.pilot(ap.Dataset(*population.sample(30)), ap.LDA()).model()
            >>> result = model.validate(*population.sample(50, seed=1))
            >>> result.features()["differs"].tolist()
            [False, False, False]
        """
        X, shift = self.decisions._cases.X[self.is_counted], self.decisions._checks.shift
        n_measured = np.count_nonzero(~np.isnan(X), axis=0)
        means = np.nansum(X, axis=0) / np.where(n_measured, n_measured, np.nan)
        table = frame({"feature": self._model.features}) if shift is None else shift.table()
        ranges = self._model.ranges
        before = self._model.fill if ranges is None else ranges.means
        return table.assign(pilot_mean=before, mean=means)

    def predictions(self) -> pd.DataFrame:
        """`decisions.table()` with each case's `label` (1 or 0) and whether it is `counted`.

        Examples:
            >>> import aucplan as ap
            >>> population = ap.populations.equal_covariance(3)
            >>> model = ap.pilot(ap.Dataset(*population.sample(30)), ap.LDA()).model()
            >>> result = model.validate(*population.sample(50, seed=1))
            >>> int(result.predictions()["counted"].sum())
            100
        """
        labels = np.asarray(self.decisions._cases.y, dtype=int)
        table = self.decisions._table(label=labels, counted=self.is_counted.astype(int))
        table.loc[self._in_pilot, "reason"] = "It, or its patient, was in the pilot."
        return table

    def to_dict(self) -> dict[str, Any]:
        """Every figure as plain data, as `aucplan predict --json` prints it.

        Examples:
            >>> import aucplan as ap
            >>> population = ap.populations.equal_covariance(3)
            >>> model = ap.pilot(ap.Dataset(*population.sample(30)), ap.LDA()).model()
            >>> result = model.validate(*population.sample(50, seed=1))
            >>> result.to_dict()["n_positive"]
            50
        """
        record = {name: getattr(self, name) for name in _PLAIN}
        record = {key: asdict(it) if isinstance(it, Interval) else it for key, it in record.items()}
        low, high = self.auc_interval or (None, None)
        return record | {
            "low": low,
            "high": high,
            "auc_change": self.auc_change and asdict(self.auc_change),
            "operating_point": asdict(self.operating_point),
            "calibration": self.calibration and self.calibration.to_dict(),
            "net_benefit": self.net_benefit and self.net_benefit.table().to_dict("records"),
            "subgroups": self.subgroups().to_dict("records"),
            "subgroup_tests": self.subgroup_tests().to_dict("records"),
        }

    def __repr__(self) -> str:
        lines = [self._opening, measures_text(self._measures())]
        for it in self._divisions:
            shown_columns = [*SUBGROUP_COLUMNS[1:7], "sensitivity", "specificity"]
            lines += [f"By {it.name}:", table_text(it.table[shown_columns])]
            if len(tests := self._tests_by(it)):
                lines.append(f"Smallest adjusted P between these AUCs: {tests.p_holm.min():.3g}")
        return "\n".join([*lines, *self.notes])

    def _repr_html_(self) -> str:
        return super()._repr_html_() + "".join(table_html(it.table) for it in self._divisions)

    @property
    def _opening(self) -> str:
        return f"{self.n_positive:,} positive and {self.n_negative:,} negative cases"

    def _caption(self) -> str:
        return "\n".join([self._opening, *self.notes])

    @cached_property
    def _points(self) -> list[OperatingPoint]:
        """With the predictive values among these cases, and at any prevalence that was stated."""
        stated = self._counted.prevalence or self._model.prevalence
        return [self._counted.point(it) for it in dict.fromkeys([None, stated])]

    @cached_property
    def _tests(self) -> pd.DataFrame:
        """Corrected together, or each further column of subgroups would add false findings."""
        pairs = [it.subgroups.pairs().assign(by=it.name) for it in self._divisions]
        tests = _stacked(pairs, ["by", "a", "b", "p_value"])
        tests.insert(0, "by", tests.pop("by"))
        return tests.assign(p_holm=holm(tests.p_value))

    def _tests_by(self, division: Division) -> pd.DataFrame:
        return self._tests[self._tests.by == division.name]

    def _measures(self) -> dict[str, tuple[float, Interval | None]]:
        found: dict[str, tuple[float, Interval | None]] = {"AUC": (self.auc, self.auc_interval)}
        for point in self._points:
            found |= point._measures()
        found["Accuracy among these cases"] = self._counted.accuracy()
        if self.calibration is not None:
            names = {"Slope": "Calibration slope", "Intercept": "Calibration intercept"}
            found |= {names.get(key, key): it for key, it in self.calibration._measures().items()}
        if (it := self.auc_change) is not None:
            found["AUC less the pilot's"] = it.value, Interval(it.low, it.high, it.level, it.method)
        return found


def _stacked(tables: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    import pandas as pd

    tables = [it for it in tables if len(it)]
    return pd.concat(tables, ignore_index=True) if tables else frame([], columns)
