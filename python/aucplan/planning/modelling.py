"""A pilot's final model, with its thresholds and risks."""

from __future__ import annotations

import warnings
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ..basics import checks
from ..basics.numbers import p_value
from ..models.building import build_model
from ..models.file import Expected
from ..models.model import Model
from ..scores.calibration import Calibration, calibration
from ..scores.net_benefit import NetBenefit, net_benefit
from ..scores.operating_point import OperatingPoint
from ..scores.risks import risk_at_prevalence
from ..scores.roc_result import Roc
from .final_model import FinalModel
from .findings import Findings
from .thresholds import PilotRoc, aimed_point


class Modelling(Findings):
    @property
    def select(self) -> int | None:
        """How many features the recommended classifier is given, if not all."""
        if self._find().candidate.procedure.selector is None:
            return None
        kept = len(self._final(None).trained.columns)
        return kept if kept < self.data.X.shape[1] else None

    def roc(self, classifier: str | None = None) -> Roc:
        """The ROC curve of the held-out scores.

        Args:
            classifier: Another than the recommended one.

        Returns:
            The result of `aucplan.roc`, but with the `auc` and `interval()` of `Study.auc`.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(40)
            >>> study = ap.pilot(ap.Dataset(X, y), ap.LDA())
            >>> study.roc().auc == study.auc().value
            True
        """
        return PilotRoc.of(self._final(classifier).curve, partial(self.auc, classifier=classifier))

    def operating_point(
        self,
        sensitivity: float = 0.9,
        confidence: float | None = None,
        classifier: str | None = None,
        *,
        specificity: float | None = None,
        prevalence: float | None = None,
    ) -> OperatingPoint:
        """The threshold that reaches a sensitivity, or a specificity, on new cases on average.

        It warns if the pilot does not beat chance, as no threshold should then decide anything.

        Args:
            sensitivity: The aim.
            confidence: Moves the threshold until the aim is met with this probability.
            classifier: Another than the recommended one.
            specificity: Aims for this in place of a sensitivity.
            prevalence: That at which to give predictive values. By default, the pilot's.

        Returns:
            The `threshold`, and the rates of the held-out cases there, with intervals.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(40)
            >>> study = ap.pilot(ap.Dataset(X, y), ap.LDA())
            >>> study.operating_point(sensitivity=0.9).sensitivity >= 0.9
            True
        """
        aim = ("sensitivity", sensitivity) if specificity is None else ("specificity", specificity)
        point = aimed_point(self._final(classifier).curve, *aim, confidence, prevalence)
        # The shuffles are slow, and a lower limit above 0.5 is enough unless sites explain it.
        if (self.auc().low <= 0.5 or self.data.sites is not None) and not self._beats_chance:
            warnings.warn(
                "This pilot does not show that the features beat chance (permutation P = "
                f"{p_value(self._control.p_value)}), so its threshold is for testing only.",
                stacklevel=2,
            )
        return point

    def model(
        self,
        sensitivity: float = 0.9,
        confidence: float | None = None,
        classifier: str | None = None,
        dial: bool = False,
        *,
        specificity: float | None = None,
        prevalence: float | None = None,
    ) -> Model:
        """The classifier trained on the whole pilot, with the threshold of `operating_point`.

        Args:
            sensitivity: As in `operating_point`.
            confidence: As in `operating_point`.
            classifier: Another than the recommended one.
            dial: Makes a network decide by `bias_scaling` in place of the threshold.
            specificity: As in `operating_point`.
            prevalence: That at which its risks are to hold. By default, the pilot's.

        Returns:
            A model with `predict`, `predict_proba`, `validate` and `save`.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(40)
            >>> study = ap.pilot(ap.Dataset(X, y), ap.LDA())
            >>> study.model().predict_proba(study.data.X).shape
            (80, 2)
        """
        dial = checks.flag("dial", dial)
        final, auc = self._final(classifier), self.auc(classifier=classifier)
        point = self.operating_point(sensitivity, confidence, classifier, specificity=specificity)
        return build_model(
            self.data,
            final.trained.columns.tolist(),
            final.trained.fill,
            final.trained.scorer,
            classifier=final.pilot.name,
            seed=self.seed,
            threshold=point.threshold,
            sensitivity=sensitivity if specificity is None else None,
            specificity=specificity,
            confidence=confidence,
            calibration=final.held_out.calibration,
            prevalence=prevalence,
            expected=Expected(auc.value, auc.low, auc.high, point.sensitivity, point.specificity),
            dial=final.dial(point.threshold) if dial else None,
        )

    def predictions(
        self, classifier: str | None = None, prevalence: float | None = None
    ) -> pd.DataFrame:
        """Each case's score and risk, from models that never met it or its patient.

        Args:
            classifier: Another than the recommended one.
            prevalence: That at which the risks are to hold. By default, the pilot's.

        Returns:
            A row for each case: its `identifier`, its `label` (1 if positive), its `score` and its
            `risk`. There is also its `group` and its `site`, if the table has those.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(40)
            >>> study = ap.pilot(ap.Dataset(X, y), ap.LDA())
            >>> study.predictions().columns.tolist()
            ['identifier', 'label', 'score', 'risk']
        """
        data, found = self.data, self._final(classifier).held_out
        risks, known = found.risks.copy(), ~np.isnan(found.risks)
        if prevalence is not None:
            stated = checks.number("prevalence", prevalence, 0, 1)
            risks[known] = risk_at_prevalence(risks[known], float(data.y.mean()), stated)
        sites = None if data.sites is None else np.array(data.site_names)[data.sites]
        columns = {"identifier": data.identifiers, "group": data.groups, "site": sites}
        columns |= {"label": data.y.astype(int), "score": found.scores, "risk": risks}
        return pd.DataFrame({name: it for name, it in columns.items() if it is not None})

    def calibration(self, classifier: str | None = None) -> Calibration:
        """How well the risks in `predictions` match the outcomes, at the pilot's prevalence.

        Args:
            classifier: Another than the recommended one.

        Returns:
            The result of `aucplan.calibration`, with its `slope`, `intercept`, `brier` and
            `plot()`.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(40)
            >>> study = ap.pilot(ap.Dataset(X, y), ap.LDA())
            >>> study.calibration().brier < 0.25
            True
        """
        final = self._final(classifier)
        return calibration(*final.known(final.held_out.risks))

    def net_benefit(
        self, classifier: str | None = None, prevalence: float | None = None
    ) -> NetBenefit:
        """The decision curve of the risks in `predictions`.

        Args:
            classifier: Another than the recommended one.
            prevalence: That at which the risks are to hold. By default, the pilot's.

        Returns:
            The result of `aucplan.net_benefit`, with `table()` and `plot()`.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(40)
            >>> study = ap.pilot(ap.Dataset(X, y), ap.LDA())
            >>> study.net_benefit(prevalence=0.1).prevalence
            0.1
        """
        risks = self.predictions(classifier, prevalence)["risk"].to_numpy()
        y, risks, groups = self._final(classifier).known(risks)
        return net_benefit(y, risks, prevalence=prevalence, groups=groups)

    @cached_property
    def _finals(self) -> dict[str, FinalModel]:
        n_jobs = self._settings.n_jobs
        return {it.candidate.name: FinalModel(it.grid, self.data, n_jobs) for it in self._tried}

    def _final(self, classifier: str | None) -> FinalModel:
        return self._finals[self._find(classifier).candidate.name]
