"""The cases needed to develop a risk model, by the criteria of Riley et al."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..basics import checks
from ..basics.errors import InputError
from ..basics.notebook import Tabular, frame
from .logistic import risk_of
from .planned import binormal_log_odds, published_z, round_up

if TYPE_CHECKING:
    import pandas as pd

_OPTIMISM = 0.05  # allowed in Nagelkerke's R^2
_RISK_MARGIN = 0.05  # allowed either side of the overall risk


@dataclass(frozen=True)
class DevelopmentSize(Tabular):
    """The cases needed to develop a logistic model.

    `n_cases` is the largest of the `criteria`, and `r2` is the Cox-Snell R² that they assume.
    At the stated `prevalence`, the cases divide into `n_positive` and `n_negative`.

    Examples:
        >>> import aucplan as ap
        >>> ap.development_size(24, 0.174, r2=0.288).criteria
        {'shrinkage': 623, 'optimism': 662, 'overall risk': 221}
    """

    n_cases: int
    n_positive: int
    n_negative: int
    criteria: dict[str, int]
    parameters: int
    prevalence: float
    r2: float
    shrinkage: float

    def table(self) -> pd.DataFrame:
        """A row for each `criterion`, with the `n_cases` that it needs.

        Examples:
            >>> import aucplan as ap
            >>> ap.development_size(24, 0.174, r2=0.288).table()
                  criterion  n_cases
            0     shrinkage      623
            1      optimism      662
            2  overall risk      221
        """
        return frame(list(self.criteria.items()), ["criterion", "n_cases"])

    def __repr__(self) -> str:
        shrinkage, optimism, risk = self.criteria.values()
        return (
            f"{self._caption()}\n"
            f"  {shrinkage:,} keep the expected calibration slope at {self.shrinkage:g} or more.\n"
            f"  {optimism:,} keep the optimism in Nagelkerke's R2 within {_OPTIMISM:g}.\n"
            f"  {risk:,} give the overall risk to within {_RISK_MARGIN:g}."
        )

    def _caption(self) -> str:
        return (
            f"{self.n_cases:,} cases, about {self.n_positive:,} of them positive, to develop a "
            f"model with {self.parameters:,} candidate parameters and a Cox-Snell R2 of "
            f"{self.r2:.3f}."
        )


def development_size(
    parameters: int,
    prevalence: float,
    auc: float | None = None,
    r2: float | None = None,
    *,
    shrinkage: float = 0.9,
    design_effect: float = 1.0,
) -> DevelopmentSize:
    """The cases needed to fit a logistic model with little overfitting (Riley et al., 2019).

    Args:
        parameters: The candidate parameters, counted before any selection that uses the labels.
        prevalence: The share of cases that are positive.
        auc: The AUC that you expect of the model on new cases.
        r2: The Cox-Snell R² that you expect, in place of `auc`.
        shrinkage: The least calibration slope to be expected on new cases.
        design_effect: 1 + (cases per patient - 1) x their correlation. It multiplies the cases.

    Returns:
        `n_cases`, and the cases that each of the three `criteria` needs.

    Examples:
        >>> import aucplan as ap
        >>> ap.development_size(parameters=24, prevalence=0.174, auc=0.89).n_cases
        660
    """
    parameters = checks.whole_number("parameters", parameters, 1, 10**9)
    prevalence = checks.number("prevalence", prevalence, 1e-9, 1)
    shrinkage = checks.number("shrinkage", shrinkage, 0, 1)
    design_effect = checks.number("design_effect", design_effect, 1, 1e6, "[]")
    if (auc is None) == (r2 is None):
        raise InputError("Give one of `auc` and `r2`: how well you expect the model to do.")
    entropy = -prevalence * math.log(prevalence) - (1 - prevalence) * math.log1p(-prevalence)
    most = -math.expm1(-2 * entropy)  # the R^2 of a perfect model
    if r2 is None:
        log_odds, weights = binormal_log_odds(checks.number("auc", auc, 0.501, 1), prevalence)
        left = weights @ (np.logaddexp(0, log_odds) - risk_of(log_odds) * log_odds)
        r2 = -math.expm1(-2 * (entropy - left))
    elif checks.number("r2", r2, 1e-12, 1) >= most:
        raise InputError(
            f"At a prevalence of {prevalence:g}, a Cox-Snell R2 is always under {most:.3f}, so it "
            f"cannot be {r2:g}. If yours is Nagelkerke's, multiply it by {most:.3f}."
        )
    if shrinkage <= r2:
        raise InputError(f"shrinkage must exceed the model's R2, which is {r2:.3f}.")

    def for_slope(slope: float) -> float:
        return parameters / ((slope - 1) * math.log1p(-r2 / slope))

    needs = {
        "shrinkage": for_slope(shrinkage),
        "optimism": for_slope(r2 / (r2 + _OPTIMISM * most)),
        "overall risk": (published_z(0.95) / _RISK_MARGIN) ** 2 * prevalence * (1 - prevalence),
    }
    criteria = {name: round_up(cases * design_effect) for name, cases in needs.items()}
    n_cases = max(criteria.values())
    n_positive = round_up(n_cases * prevalence)
    sizes = n_cases, n_positive, n_cases - n_positive
    return DevelopmentSize(*sizes, criteria, parameters, prevalence, float(r2), shrinkage)
