"""Risks: checking them, making them from scores, and moving them to another prevalence."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..basics import checks
from ..basics.errors import InputError
from ..basics.per_case import refuse_missing
from .classes import Scores, class_groups, score_array
from .logistic import fit_logistic, risk_of
from .sample import Sample
from .variance import why_no_variance


def checked_risks(risk: ArrayLike) -> NDArray[Any]:
    """Floats from 0 to 1, in the precision in which they came."""
    risks = score_array(risk, what="risks")
    refuse_missing("risks", risks)
    risks = risks if risks.dtype.kind == "f" else risks.astype(np.float64)
    if risks.size and (risks.min() < 0 or risks.max() > 1):
        raise InputError(
            f"Risks are probabilities from 0 to 1, but these run from {risks.min():g} to "
            f"{risks.max():g}. Divide percentages by 100. For other scores, use `roc`."
        )
    return risks


def risk_sample(
    y: ArrayLike, risk: ArrayLike, positive: object, groups: ArrayLike | None
) -> tuple[NDArray[np.bool_], NDArray[Any], NDArray[np.int64] | None]:
    """Checked labels, risks and patients."""
    sample = Sample.of(y, {"risks": risk}, [False], positive, groups, None)
    if sample.groups is not None:
        low, high = classes = class_groups(sample.labels, sample.groups)
        if reason := why_no_variance(len(low), len(high), classes):
            raise InputError(reason)
    return sample.labels, checked_risks(sample.markers[0]), sample.groups


def prevalence_shift(old: float, new: float) -> float:
    """What to add to log-odds that hold at the prevalence `old`, for them to hold at `new`."""
    return math.log(new / (1 - new)) - math.log(old / (1 - old))


def risk_at_prevalence(risk: ArrayLike, old: float, new: float) -> Scores:
    """Corrects risks that hold at one prevalence, such as that of an enriched sample, to another.

    It assumes that the positives and the negatives are each like those seen before.

    Args:
        risk: Probabilities from 0 to 1.
        old: The share of positive cases at which they hold.
        new: The share at which they are to be used.

    Returns:
        The corrected risks, in the same order.

    Examples:
        >>> import aucplan as ap
        >>> ap.risk_at_prevalence([0.5, 0.9], old=0.5, new=0.1).round(2).tolist()
        [0.1, 0.5]
    """
    old, new = checks.number("old", old, 0, 1), checks.number("new", new, 0, 1)
    risks = checked_risks(risk).astype(np.float64)
    raised = risks * math.exp(prevalence_shift(old, new))
    return raised / (raised + (1 - risks))


class Recalibration(NamedTuple):
    """The log-odds of a score are `intercept + slope * score`."""

    intercept: float
    slope: float

    def risk(self, scores: Scores) -> Scores:
        return risk_of(self.intercept + self.slope * scores)


def fit_recalibration(is_positive: NDArray[np.bool_], scores: Scores) -> Recalibration:
    """The logistic regression of labels on finite held-out scores, at these cases' prevalence.

    Each label is first moved off 0 or 1 by Laplace's rule of succession, so the slope is finite
    even where the classes do not overlap. Constant scores get a slope of 0.
    """
    m, n = np.count_nonzero(is_positive), np.count_nonzero(~is_positive)
    targets = np.where(is_positive, (m + 1) / (m + 2), 1 / (n + 2))
    centre, scale = float(scores.mean()), float(np.ptp(scores))
    if scale:
        fit = fit_logistic(np.array([np.ones(m + n), (scores - centre) / scale]), targets)
        if fit is not None:
            intercept, slope = fit.coefficients.tolist()
            return Recalibration(intercept - slope * centre / scale, slope / scale)
    return Recalibration(prevalence_shift(0.5, float(targets.mean())), 0.0)
