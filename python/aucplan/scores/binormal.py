"""The maximum-likelihood binormal curve."""

from __future__ import annotations

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from ..basics.errors import InputError
from ..basics.notebook import Tabular, frame
from .classes import Scores

if TYPE_CHECKING:
    import pandas as pd

_REASONS = {
    "Separated": "the classes do not overlap",
    "Horizontal": "no positive scores strictly between the lowest and the highest negative",
    "Vertical": "no negative scores strictly between the lowest and the highest positive",
    "NotConverged": "the likelihood's maximum was not found",
}


@dataclass(frozen=True, eq=False)
class Binormal(Tabular):
    """The curve probit(TPR) = a + b probit(FPR), with its area `az` and that area's error `se`.

    `covariance` is that of a and b. `cutpoints` bound the categories on the negatives' scale.

    Examples:
        >>> import aucplan as ap
        >>> ratings = ap.roc([0, 0, 0, 1, 1, 1], [1, 2, 3, 1, 2, 3], counts=[40, 12, 3, 4, 9, 30])
        >>> round(ratings.binormal().az, 1)
        0.9
    """

    a: float
    b: float
    az: float
    se: float
    covariance: Scores
    cutpoints: Scores
    log_likelihood: float

    def tpr(self, fpr: ArrayLike) -> Scores:
        """The fitted sensitivity at each false positive rate.

        Args:
            fpr: False positive rates, which are 1 - specificity.

        Examples:
            >>> import aucplan as ap
            >>> counts = [40, 12, 3, 4, 9, 30]
            >>> ratings = ap.roc([0, 0, 0, 1, 1, 1], [1, 2, 3, 1, 2, 3], counts=counts)
            >>> ratings.binormal().tpr([0.1, 0.2]).round(2).tolist()
            [0.78, 0.87]
        """
        from scipy.special import ndtr, ndtri

        return ndtr(self.a + self.b * ndtri(fpr))

    def table(self) -> pd.DataFrame:
        """The area and the two parameters, each with its standard error.

        Examples:
            >>> import aucplan as ap
            >>> counts = [40, 12, 3, 4, 9, 30]
            >>> ratings = ap.roc([0, 0, 0, 1, 1, 1], [1, 2, 3, 1, 2, 3], counts=counts)
            >>> ratings.binormal().table().round(2)
              measure  value    se
            0      Az   0.92  0.03
            1       a   1.81  0.44
            2       b   0.81  0.32
        """
        values, errors = [self.az, self.a, self.b], [self.se, *np.sqrt(self.covariance.diagonal())]
        return frame({"measure": ["Az", "a", "b"], "value": values, "se": errors})

    def __repr__(self) -> str:
        return f"Binormal Az {self.az:.4f} (SE {self.se:.4f}), a = {self.a:.4f}, b = {self.b:.4f}"


def fit_binormal(negatives: Scores, positives: Scores, design_effect: float = 1.0) -> Binormal:
    try:
        a, b, az, cutpoints, independent, log_likelihood = _core.binormal_fit(negatives, positives)
    except ValueError as error:
        raise InputError(
            f"The data are degenerate, so there is no binormal fit: {_REASONS[str(error)]}. "
            "Use the empirical AUC, or more cases or rating levels."
        ) from None
    covariance = design_effect * np.array(independent)
    scale = math.hypot(1, b)
    gradient = NormalDist().pdf(a / scale) * np.array([1 / scale, -a * b / scale**3])
    se = math.sqrt(gradient @ covariance @ gradient)
    return Binormal(a, b, az, se, covariance, np.array(cutpoints), log_likelihood)
