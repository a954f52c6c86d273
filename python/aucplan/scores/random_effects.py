"""Pools the AUCs of sites by a random-effects meta-analysis of their logits."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ..basics import checks
from ..basics.errors import InputError
from ..basics.notebook import Tabular
from .classes import Scores, score_array
from .intervals import Interval, boundary, critical_value, measures_table

if TYPE_CHECKING:
    import pandas as pd

POOLING_METHODS = ("reml", "dersimonian-laird")


@dataclass(frozen=True)
class PooledAuc(Tabular):
    """The typical site's `auc` with its `interval`, and a `prediction_interval` for a new site.

    `tau2` is the variance of the sites' true logit AUCs. `q` is Cochran's statistic, and `i2` the
    share of the sites' scatter that is more than chance.

    Examples:
        >>> import aucplan as ap
        >>> ap.pool_aucs([0.8, 0.8], [0.002, 0.003]).i2
        0.0
    """

    auc: float
    interval: Interval
    prediction_interval: Interval
    tau2: float
    q: float
    i2: float
    n_sites: int

    def table(self) -> pd.DataFrame:
        """The pooled AUC with its interval, and with the range for a new site.

        Examples:
            >>> import aucplan as ap
            >>> ap.pool_aucs([0.7, 0.8, 0.9], [0.002, 0.002, 0.001]).table().round(2)
                         measure  value   low  high
            0         pooled AUC   0.81  0.44  0.96
            1  AUC at a new site   0.81  0.16  0.99
        """
        new = self.auc, self.prediction_interval
        return measures_table({"pooled AUC": (self.auc, self.interval), "AUC at a new site": new})

    def __repr__(self) -> str:
        low, high = self.prediction_interval
        return (
            f"Pooled AUC of {self.n_sites:,} sites {self.auc:.4f}, {self.interval}\n"
            f"At a new site, expect {low:.4f} to {high:.4f}. "
            f"I2, the share of the sites' scatter that is beyond chance, is {self.i2:.0%}."
        )


def pool_aucs(
    aucs: ArrayLike, variances: ArrayLike, level: float = 0.95, method: str = "reml"
) -> PooledAuc:
    """Pools the AUCs of sites or studies, allowing for true differences between them.

    With the cases' own scores, `subgroups(y, scores, site).pooled()` does this for you.

    Args:
        aucs: Each site's AUC, strictly between 0 and 1.
        variances: The variance of each, which is its standard error squared.
        level: The confidence level.
        method: "reml", with Knapp and Hartung's interval, or "dersimonian-laird", with a normal
            one. The second is for checking published results: with few sites it is too narrow.

    Returns:
        The pooled `auc`, its `interval`, and the `prediction_interval` for a new site.

    Examples:
        >>> import aucplan as ap
        >>> round(ap.pool_aucs([0.7, 0.8, 0.9], [0.002, 0.002, 0.001]).auc, 2)
        0.81
    """
    from scipy.special import expit, logit

    level = checks.number("level", level, 0, 1)
    checks.one_of("method", method, POOLING_METHODS)
    areas = score_array(aucs, what="AUCs").astype(np.float64)
    spreads = score_array(variances, what="variances").astype(np.float64)
    if areas.ndim != 1 or areas.shape != spreads.shape or len(areas) < 2:
        raise InputError("Pooling needs an AUC and a variance for each of two sites or more.")
    if not ((areas > 0) & (areas < 1) & (spreads > 1e-100) & (spreads <= 0.25)).all():
        raise InputError(
            "Each AUC must lie strictly between 0 and 1, and each variance above 0 and at most "
            "0.25. For a site with an AUC of 1, use `subgroups(y, scores, site).pooled()`."
        )
    logits, within = logit(areas), spreads / (areas * (1 - areas)) ** 2
    df, (fixed, _, q) = len(areas) - 1, _weighted(logits, within)
    if method == "reml":
        tau2 = _reml(logits, within)
    else:
        tau2 = max(0.0, (q - df) / float(fixed.sum() - fixed @ fixed / fixed.sum()))
    weights, mean, scatter = _weighted(logits, within + tau2)
    variance, critical, between = 1 / weights.sum(), critical_value((1 + level) / 2), tau2
    if method == "reml":
        # Sites that happen to agree closely must not give a narrower interval than the normal one.
        normal, critical = critical, critical_value((1 + level) / 2, df)
        variance *= max(scatter / df, (normal / critical) ** 2)
        # A variance between sites that is under its own standard error could not have been seen.
        between = max(tau2, math.sqrt(2 * len(areas) / df / (fixed @ fixed)))

    def limits(variance: float) -> Interval:
        low, high = expit(mean + critical * math.sqrt(variance) * np.array([-1, 1])).tolist()
        return Interval(low, high, level, f"random effects, {method}")

    intervals = limits(variance), limits(variance + between)
    return PooledAuc(float(expit(mean)), *intervals, tau2, q, 1 - df / max(q, df), len(areas))


def _weighted(values: Scores, variances: Scores) -> tuple[Scores, float, float]:
    """The inverse-variance weights, the mean, and the weighted sum of squares about it."""
    weights = 1 / variances
    mean = float(weights @ values / weights.sum())
    return weights, mean, float(weights @ (values - mean) ** 2)


def _reml(logits: Scores, within: Scores) -> float:
    """The variance between sites at which the restricted likelihood stops rising."""

    def is_rising(tau2: float) -> bool:
        weights, mean, _ = _weighted(logits, within + tau2)
        squares = weights**2 @ ((logits - mean) ** 2 + 1 / weights.sum())
        return bool(squares > weights.sum())

    return boundary(is_rising, 0.0, float(np.ptp(logits)) ** 2)
