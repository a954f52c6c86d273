"""What a pilot found, and the questions that can be put to it."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..basics import checks
from ..classifiers.engine import Floats
from ..curves.curve import HOLDOUT, RESUB, Curve
from ..curves.result import SweepResult
from ..data.dataset import Dataset
from ..resampling.grid import Grid
from ..resampling.split_half import critical_t
from ..scores.intervals import Estimate
from . import sizes
from .candidates import Candidate
from .choice import Choice
from .comparison import consistent_margins, verdict
from .forecast import Forecaster, Level, Paths, Populations, rules_of
from .permutation import PermutationTest, permutation_test
from .settings import Settings, by_size

if TYPE_CHECKING:
    import pandas as pd

_SIGNIFICANCE = 0.05
_TESTED = 300  # cases, which give a shuffle's AUC to within about 0.03


@dataclass(frozen=True)
class CandidateResult:
    candidate: Candidate
    grid: Grid
    halves: Floats  # hold-out AUCs, by half and split
    curve: Curve


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """Each method answers for the recommended classifier, or the one named."""

    data: Dataset
    _settings: Settings
    _tried: tuple[CandidateResult, ...]
    _unusable: tuple[str, ...]  # classifiers that could not be fitted to most splits
    _choice: Choice

    @property
    def recommended(self) -> str:
        """The name of the classifier that the pilot chose."""
        return self._find().candidate.name

    @property
    def seed(self) -> int:
        """The seed that fixed every result."""
        return self._settings.seed

    @property
    def n_cases(self) -> int:
        """The pilot's cases, of both classes together."""
        return len(self.data.y)

    @property
    def splits(self) -> int:
        """The random splits at each training size."""
        return self._find().curve.aucs[-1, ..., HOLDOUT].size

    @property
    def curves(self) -> SweepResult:
        """The measured resubstitution and hold-out curves."""
        return SweepResult(tuple(it.curve for it in self._tried))

    def _find(self, classifier: str | None = None) -> CandidateResult:
        if classifier is None:
            return self._tried[self._choice.index]
        by_name = {it.candidate.name: it for it in self._tried}
        return by_name[checks.one_of("classifier", classifier, by_name)]

    def _settings_for(self, classifier: str | None) -> Settings:
        """To run one classifier alone on other features."""
        candidate = self._find(classifier).candidate
        return replace(self._settings, classifiers={candidate.name: candidate.given})

    def auc(self, level: float = 0.95, classifier: str | None = None) -> Estimate:
        """The mean AUC, on new cases, of training on as many cases as the pilot has.

        Args:
            level: Of the intervals.
            classifier: Another than the recommended one.

        Returns:
            The estimate as `value`, with `low` and `high`.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(40)
            >>> study = ap.pilot(ap.Dataset(X, y), ap.LDA())
            >>> study.auc().low < study.auc().value < study.auc().high
            True
        """
        return self.forecast(self.n_cases, level, classifier)

    def _forecaster(self, classifier: str | None = None) -> Forecaster:
        """The forecast as a curve, for figures."""
        name = self._find(classifier).candidate.name
        return self._procedure if classifier is None else Forecaster(self._paths[name])

    @cached_property
    def _procedure(self) -> Forecaster:
        others = dict(self._paths)
        return Forecaster(others.pop(self.recommended), list(others.values()))

    @cached_property
    def _paths(self) -> dict[str, Paths]:
        populations = Populations(self.data, self.seed)
        return {
            it.candidate.name: Paths(
                Level.of(it.curve, it.halves, it.grid.source, self._choice.optimism),
                populations,
                rules_of(it.candidate.procedure),
            )
            for it in self._tried
        }

    def forecast(
        self, n_cases: int, level: float = 0.95, classifier: str | None = None
    ) -> Estimate:
        """The mean AUC on new cases, were the whole analysis run on a table of `n_cases`.

        If the pilot looks like noise, the best guess moves towards 0.5 as cases are added.

        Args:
            n_cases: Training cases of both classes together, at the pilot's mix.
            level: Of the interval.
            classifier: Fixes the classifier. By default the larger study chooses its own.

        Returns:
            The best guess as `value`, with `low` and `high`.

        Examples:
            >>> import aucplan as ap
            >>> study = ap.pilot(ap.Dataset(*ap.populations.equal_covariance(9).sample(60)))
            >>> study.forecast(480).value > study.auc().value
            True
        """
        return self._forecaster(classifier).at(_size(n_cases), _level(level))

    def gain(self, n_cases: int, level: float = 0.95, classifier: str | None = None) -> Estimate:
        """What training on `n_cases` would add to the pilot's AUC.

        A forecast that only moves towards 0.5, as the pilot's luck fades, is a gain of 0.

        Args:
            n_cases: As in `forecast`.
            level: Of the interval.
            classifier: As in `forecast`.

        Returns:
            The best guess of the gain in AUC as `value`, with `low` and `high`.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(30)
            >>> study = ap.pilot(ap.Dataset(X, y), ap.LDA())
            >>> study.gain(240).high > 0
            True
        """
        return self._forecaster(classifier).gain(_size(n_cases), _level(level))

    def cases_needed(
        self,
        auc: float,
        level: float = 0.95,
        classifier: str | None = None,
        assurance: float | None = None,
    ) -> sizes.CasesNeeded:
        """The training cases at which the forecast, and each of its limits, reaches `auc`.

        Args:
            auc: The target.
            level: Of the interval.
            classifier: Fixes the classifier. By default the larger study chooses its own.
            assurance: The share of studies whose own model is to reach the target, such as 0.8.
                By default it is their mean AUC that reaches it.

        Returns:
            A `verdict`, and the best guess as `value`, with `low` and `high`. It prints as
            sentences.

        Examples:
            >>> import aucplan as ap
            >>> study = ap.pilot(ap.Dataset(*ap.populations.equal_covariance(9).sample(60)))
            >>> study.cases_needed(0.7, assurance=0.8).verdict
            'reached'
        """
        target = checks.number("auc", auc, 0.5, 1)
        if assurance is not None:
            assurance = checks.number("assurance", assurance, 0, 1)
        tried = self._tried if classifier is None else [self._find(classifier)]
        names = tuple(it.candidate.name for it in tried)
        return sizes.cases_needed(
            self._forecaster(classifier), names, target, self.n_cases, _level(level), assurance
        )

    def second_pilot(
        self, auc: float, level: float = 0.95, classifier: str | None = None
    ) -> int | None:
        """How large a pilot would tell whether `auc` can be reached, if the best guess is right.

        Args:
            auc: The target.
            level: Of the interval.
            classifier: Fixes the classifier. By default the larger study chooses its own.

        Returns:
            The cases in all, this pilot's among them, at which four pilots in five would give a
            verdict. None if this pilot gives one, or if a hundred times its cases would not.

        Examples:
            >>> import aucplan as ap
            >>> study = ap.pilot(ap.Dataset(*ap.populations.equal_covariance(9).sample(60)))
            >>> study.second_pilot(0.95) > study.n_cases
            True
        """
        target = checks.number("auc", auc, 0.5, 1)
        return sizes.second_pilot(self._forecaster(classifier), target, self.n_cases, _level(level))

    def compare(self, level: float = 0.95) -> pd.DataFrame:
        """Compares each classifier with the recommended one, on the same splits.

        Args:
            level: Of the intervals.

        Returns:
            A row for each `classifier`, with its `auc`, its paired `difference` in hold-out AUC,
            their limits and a `verdict`. `overtakes_at` is the training size from which a more
            complex one is forecast to lead, if that is within ten times the pilot.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(40)
            >>> study = ap.pilot(ap.Dataset(X, y), ap.LDA())
            >>> study.compare()["verdict"].tolist()
            ['recommended']
        """
        import pandas as pd

        best, rows = self._find(), []
        errors = self._choice.errors[self._choice.index]
        means = np.array([it.curve.mean[-1, HOLDOUT] for it in self._tried])
        differences = means - means[self._choice.index]
        margins = critical_t(_level(level), self._settings.halvings) * errors
        margins = consistent_margins(differences, margins)
        for index, it in enumerate(self._tried):
            error, difference, margin = errors[index], differences[index], margins[index]
            estimate = self.auc(level, it.candidate.name)
            overtakes = None
            if index > self._choice.index:
                rival, leader = (self._forecaster(one.candidate.name) for one in (it, best))
                overtakes = sizes.overtaking_size(rival, leader, error, self.n_cases)
            rows.append(
                {
                    "classifier": it.candidate.name,
                    "auc": estimate.value,
                    "low": estimate.low,
                    "high": estimate.high,
                    "holdout_auc": it.curve.mean[-1, HOLDOUT],
                    "resub_auc": it.curve.mean[-1, RESUB],
                    "difference": difference,
                    "difference_low": difference - margin,
                    "difference_high": difference + margin,
                    "verdict": "recommended" if it is best else verdict(difference, margin),
                    "overtakes_at": overtakes,
                    "failed": it.curve.failed[-1],
                }
            )
        rows += [{"classifier": name, "verdict": "cannot be fitted"} for name in self._unusable]
        return pd.DataFrame(rows).astype({"overtakes_at": "Int64", "failed": "Int64"})

    def control(
        self, shuffles: int | None = None, classifier: str | None = None, splits: int | None = None
    ) -> PermutationTest:
        """The permutation test: the AUCs found when the labels are shuffled among patients.

        Args:
            shuffles: By default 100, or 20 for a table of over 2,000 cases.
            classifier: Another than the recommended one.
            splits: The folds, of five, on which each shuffle is judged. By default, as many as it
                takes to test 300 cases, or all five. More than five repeat the cross-validation.

        Returns:
            The shuffles' `aucs`, their `mean`, how many were `as_good` as the real labels, and
            the `p_value`. Unless a classifier is named, each shuffle chooses its own.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(40)
            >>> study = ap.pilot(ap.Dataset(X, y), ap.LDA())
            >>> study.control(shuffles=19).p_value
            0.05
        """
        shuffles = by_size(self.data, 100, 20) if shuffles is None else shuffles
        splits = min(math.ceil(5 * _TESTED / self.n_cases), 5) if splits is None else splits
        counts = (
            checks.whole_number("shuffles", shuffles, 1, 100_000),
            checks.whole_number("splits", splits, 1, 100_000),
        )
        tried = self._tried if classifier is None else [self._find(classifier)]
        choose = self._choice.rule if classifier is None else lambda _: 0
        grids, n_jobs = [it.grid for it in tried], self._settings.n_jobs
        return permutation_test(grids, choose, self.data, counts, n_jobs)

    @cached_property
    def _control(self) -> PermutationTest:
        return self.control()

    @property
    def _beats_chance(self) -> bool:
        return self._control.p_value <= _SIGNIFICANCE and self.auc().value > 0.5

    @property
    def _fall(self) -> str:
        """Why the forecast falls as cases are added. Empty if it does not."""
        return (
            "The best guess falls towards 0.5 because the pilot's AUC may well be luck, not "
            "because more cases do harm."
        ) * (self.forecast(4 * self.n_cases).value < self.auc().value)


def _size(n_cases: int) -> int:
    return checks.whole_number("n_cases", n_cases, 4, 10**12)


def _level(level: float) -> float:
    return checks.number("level", level, 0, 1)
