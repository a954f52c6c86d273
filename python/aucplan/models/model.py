"""A trained classifier with its preprocessing, its threshold and what it knows of its pilot."""

from __future__ import annotations

import hashlib
import os
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..basics import checks
from ..basics.errors import InputError
from ..basics.files import FilePath, expanded
from ..classifiers.engine import Floats
from ..classifiers.steps import fill_gaps
from ..data.dataset import Dataset
from ..tables.names import Columns
from .checks import check_cases
from .contents import Contents
from .decisions import Decisions
from .new_cases import NewCases, Reader, Roles
from .other_columns import carried, divisions
from .pilot_rows import find_pilot
from .validation import Validation, validation

_NO_RISKS = (
    "This model holds no calibration, so it gives scores and decisions but no risks. Models from "
    "aucplan 0.1 hold none. Run the pilot again to get a model that does."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model(Contents):
    """A trained classifier with its preprocessing, threshold and calibration.

    `Study.model` and `load_model` make one. Its methods take a file, a DataFrame or a Dataset,
    whose columns are matched by name, or an array laid out as the pilot's was. They all compare
    the cases with the pilot's ranges first.

    Attributes:
        classifier: The classifier's name.
        features: The names of the features that it uses.
        threshold: A case is called positive at this score or above.
        sensitivity: What the threshold aims for. It is None if the aim is a `specificity`.
        confidence: The chance that it reaches that aim, or None if it does so on average.
        positive: The pilot's positive labels. `negative` has the others, if the pilot named them.
        prevalence: The prevalence that was stated in the pilot, or None.
        expected: The `auc`, `sensitivity` and `specificity` that the pilot expected, or None.

    Examples:
        >>> import aucplan as ap
        >>> population = ap.populations.equal_covariance(3)
        >>> model = ap.pilot(ap.Dataset(*population.sample(40)), ap.LDA()).model(sensitivity=0.9)
        >>> X_new, _ = population.sample(10, seed=1)
        >>> model.predict(X_new).shape
        (20,)
    """

    def decide(
        self,
        X: Any,
        *,
        accept: Columns = None,
        groups: Any = None,
        prevalence: float | None = None,
        carry: Columns = None,
        **options: Any,
    ) -> Decisions:
        """Decides each case that can be decided, and gives the reason for each that cannot.

        A column that seems to be in another unit, or that has become constant or nearly empty,
        is an error. A case with an impossible value or no measurements gets no decision.

        Args:
            X: The cases.
            accept: Columns, by name or glob, to use as they stand though unlike the pilot's.
            groups: The patients, as in `validate`. One patient's rows count once in the checks.
            prevalence: The share of positive cases where the model is used, to which the risks
                are moved. By default it is the one stated in the pilot, or else the pilot's own.
            carry: Columns, by name or glob, to copy into `table()` as they were typed.
            **options: How to read a file, as in `read_table`: `missing`, `decimal`, `sheet`,
                `encoding`, `sep`, `header` and `transpose`.

        Returns:
            The decisions, with `.table()`, `.shifts()` and `.summary()`.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(30)
            >>> model = ap.pilot(ap.Dataset(X, y), ap.LDA()).model()
            >>> model.decide([[0.1, 0.4, 0.2]]).table().columns[:3].tolist()
            ['row', 'log_odds', 'positive']
        """
        if prevalence is not None and self.calibration is None:
            raise InputError(_NO_RISKS)
        cases = self._reader.read(X, Roles(groups=groups), **options)
        return self._decide(cases, accept, _checked(prevalence), carry)

    def decision_function(self, X: Any, **options: Any) -> Floats:
        """Each case's score, the `log_odds`.

        The options and checks are those of `decide`, but an outlier is scored however far out it
        lies, with a warning. A code such as -999, or a case with no measurements, is an error.

        Args:
            X: The cases.
            **options: As in `decide`.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(30)
            >>> model = ap.pilot(ap.Dataset(X, y), ap.LDA()).model()
            >>> bool(model.decision_function([[2, 2, 2]])[0] > model.threshold)
            True
        """
        accept, roles = options.pop("accept", None), Roles(groups=options.pop("groups", None))
        found = self._decide(self._reader.read(X, roles, **options), accept, scores_outliers=True)
        log_odds = found._complete().log_odds
        if found._checks.outliers:
            warnings.warn(found._checks.outliers, stacklevel=2)
        return log_odds

    def predict(self, X: Any, **options: Any) -> NDArray[np.bool_]:
        """True for each case called positive. As `decide`, but a case with none is an error.

        Args:
            X: The cases.
            **options: As in `decide`.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(30)
            >>> model = ap.pilot(ap.Dataset(X, y), ap.LDA()).model()
            >>> model.predict([[-1, -1, -1], [2, 2, 2]]).tolist()
            [False, True]
        """
        return self.decide(X, **options)._complete().calls

    def predict_proba(self, X: Any, *, prevalence: float | None = None, **options: Any) -> Floats:
        """Each case's calibrated probabilities. As `decide`, but a case with none is an error.

        Args:
            X: The cases.
            prevalence: As in `decide`.
            **options: As in `decide`.

        Returns:
            A row for each case: the probability that it is negative, then that it is positive.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(30)
            >>> model = ap.pilot(ap.Dataset(X, y), ap.LDA()).model()
            >>> (model.predict_proba([[-1, -1, -1], [2, 2, 2]])[:, 1] > 0.5).tolist()
            [False, True]
        """
        risk = self.decide(X, prevalence=prevalence, **options)._complete().risk
        if risk is None:
            raise InputError(_NO_RISKS)
        return np.column_stack([1 - risk, risk])

    def validate(
        self,
        X: Any,
        y: Any = None,
        positive: object = None,
        groups: Any = None,
        level: float = 0.95,
        *,
        negative: object = None,
        exclude: Any = None,
        accept: Columns = None,
        prevalence: float | None = None,
        by: Any = None,
        carry: Columns = None,
        **options: Any,
    ) -> Validation:
        """Judges the scores, the threshold and the risks on cases that the model has not seen.

        The pilot's own rows, the other rows of their patients, and cases that get no decision
        are left out and counted. `y`, `positive`, `negative` and `groups` default to the pilot's.

        Args:
            X: The cases.
            y: The column of classes, or each case's label.
            positive: The label, or labels, of the positive class.
            groups: The column of patients, as in `read_table`, or each case's patient.
            level: The confidence level of the intervals.
            negative: The label, or labels, of the negative class. Other rows are left out.
            exclude: A file or DataFrame, such as the pilot's, whose patients are left out by
                identifier. That finds their later visits too, which a model alone cannot.
            accept: As in `decide`.
            prevalence: If these cases were picked by their class, the prevalence where the model
                is used. Risks, predictive values and net benefit are then for that prevalence.
            by: Subgroups: a column or several, or each case's subgroup, or a dict of such lists.
            carry: As in `decide`.
            **options: As in `decide`.

        Returns:
            The `auc`, `sensitivity` and `specificity` with intervals, `table()` and `report()`.

        Examples:
            >>> import aucplan as ap
            >>> population = ap.populations.equal_covariance(3)
            >>> model = ap.pilot(ap.Dataset(*population.sample(30)), ap.LDA()).model()
            >>> model.validate(*population.sample(100, seed=1)).n_positive
            100
        """
        if y is None and (y := X.y if isinstance(X, Dataset) else self.origin.label) is None:
            raise InputError("Give the labels, or the name of their column, as `y`.")
        also = [name for key in self.fingerprints for name in key.features]
        cases = self._reader.read(X, Roles(y, positive, negative, groups, exclude), also, **options)
        in_pilot, notes = find_pilot(cases, self.fingerprints)
        if in_pilot.all() or self._is_pilots_file(X):
            raise InputError(
                "These are the model's own training cases, or other rows of the same patients, on "
                "which it looks better than it is. A validation needs new patients."
            )
        prevalence, members = _checked(prevalence), divisions(cases, by, X)
        decisions = self._decide(cases, accept, prevalence, carry, ~in_pilot)
        inputs = [expanded(it) for it in (X, exclude) if isinstance(it, str | os.PathLike)]
        return validation(self, decisions, in_pilot, notes, level, prevalence, members, inputs)

    @property
    def _reader(self) -> Reader:
        return Reader(self.encoding, self.features, self.origin, self.positive, self.negative)

    def _is_pilots_file(self, X: Any) -> bool:
        """Version 1 had no fingerprints, only the hash of the pilot's file."""
        if self.origin.sha256 is None or not isinstance(X, str | os.PathLike):
            return False
        path = expanded(X)
        return (
            path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.origin.sha256
        )

    def _decide(
        self,
        cases: NewCases,
        accept: Columns,
        prevalence: float | None = None,
        carry: Columns = None,
        is_new: NDArray[np.bool_] | None = None,
        scores_outliers: bool = False,
    ) -> Decisions:
        names, columns = list(self.features), carried(cases, carry)
        cases = replace(cases, X=cases.X[:, : len(names)], names=names, table=None)
        findings = check_cases(cases, is_new, self.encoding, self.ranges, accept, scores_outliers)
        is_decided = np.array(findings.reasons, dtype=object) == ""
        filled = fill_gaps(cases.X[is_decided], self.fill)
        scores, calls = np.full(len(is_decided), np.nan), np.zeros(len(is_decided), bool)
        if len(filled):
            scores[is_decided] = self.scorer.log_odds(filled)
            if np.isnan(scores[is_decided]).any():
                raise InputError("Some values are too large for the model. Check their units.")
            calls = scores >= self.threshold
            if self.dial is not None:
                calls[is_decided] = self.dial.predict(filled)
        risk = None
        if self.calibration is not None:
            prevalence = prevalence or self.prevalence or self.origin.prevalence
            risk = self._calibration_at(prevalence).risk(scores)
        return Decisions(
            scores, calls, risk, None if risk is None else prevalence, cases, findings, columns
        )


def _checked(prevalence: float | None) -> float | None:
    return None if prevalence is None else checks.number("prevalence", prevalence, 0, 1)


def load_model(path: FilePath) -> Model:
    """Opens a file that `Model.save` or `aucplan pilot` wrote. Nothing in it is run as code.

    Args:
        path: A model file of this release or of an earlier one.

    Returns:
        The model, with `decide`, `predict`, `predict_proba`, `decision_function` and `validate`.

    Examples:
        >>> import tempfile
        >>> import aucplan as ap
        >>> X, y = ap.populations.equal_covariance(3).sample(30)
        >>> model = ap.pilot(ap.Dataset(X, y), ap.LDA()).model()
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     ap.load_model(model.save(f"{folder}/model.json")).features
        ('x0', 'x1', 'x2')
    """
    return Model._load(path)
