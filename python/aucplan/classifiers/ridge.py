"""Ridge regression as a classifier."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from ..basics import checks, limits
from .base import LinearWeights
from .engine import Arrays, FitSize, Floats, Spec
from .penalty_factors import checked_factors


class Ridge(LinearWeights):
    """Ridge regression of the labels -1 and 1 on all features, each scaled to unit variance.

    It suits many correlated features that each carry a little signal. Its scores estimate the
    label and not the log-odds.

    Args:
        penalty: The weight of the sum of squared coefficients, as `alpha` in scikit-learn's
            `RidgeClassifier`. None chooses it by exact leave-one-out, a patient at a time.
        penalty_factors: A multiple of the penalty for each feature. 0 leaves a feature unshrunk.

    Attributes:
        coef_: The weights on the features as given.
        intercept_: The constant term.
        penalty_: The penalty that was used.

    Examples:
        >>> import aucplan as ap
        >>> X, y = ap.populations.equal_covariance(500).sample(40)
        >>> ap.Ridge().fit(X, y).coef_.shape
        (1, 500)
    """

    kind = "ridge"
    title = "ridge regression"
    learns = ("linear",)
    log_odds_per_score = 2.0  # near the boundary, where the mean label is half the log-odds

    def __init__(
        self, penalty: float | None = None, *, penalty_factors: Sequence[float] | None = None
    ) -> None:
        self.penalty = penalty
        self.penalty_factors = penalty_factors

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each case's rough probability of each class. A pilot's model has calibrated ones.

        Args:
            X: A row of features for each case.

        Examples:
            >>> import aucplan as ap
            >>> ridge = ap.Ridge().fit([[1], [3], [5], [7]], [0, 0, 1, 1])
            >>> ridge.predict_proba([[4]]).round(2).tolist()
            [[0.5, 0.5]]
        """
        return expit(np.outer(self.decision_function(X), [-1, 1]) * self.log_odds_per_score)

    def _spec(self, n_features: int, classes: list[Any]) -> Spec:
        penalty = self.penalty
        return {
            "kind": self.kind,
            "penalty": None
            if penalty is None
            else checks.number("penalty", penalty, 1e-6, 1e12, "[]"),
            "penalty_factors": checked_factors(self.penalty_factors, n_features),
        }

    def _check_size(self, cases: int, features: int) -> None:
        what = "cases or features, whichever are fewer, for Ridge"
        limits.require(min(cases, features), limits.COVARIANCE_FEATURES, what, "Select features.")

    def _keep(self, arrays: Arrays) -> None:
        super()._keep(arrays)
        self.penalty_: float = arrays["penalty"].item()

    def _baseline(self, log_odds: Floats) -> Floats:
        return np.tanh(log_odds / 2)  # the mean label

    def _description(self, cite: Callable[[str], str]) -> str:
        tuned = " with its penalty chosen by leave-one-out" * (self.penalty is None)
        return f"{self.title} {cite('hoerl')}{tuned}"

    def _explain(self, counts: dict[Any, int], *cause: Any) -> str:
        return "Ridge's weights overflowed. Raise the penalty, or rescale enormous features."

    def _nanoseconds(self, spec: Spec, size: FitSize) -> float:
        fewer, more = sorted(size[:2])
        return 0.02 * fewer**2 * (more + 5 * fewer) + 2 * fewer * more + 100 * size.training

    def _bytes(self, spec: Spec, size: FitSize, batch: int) -> float:
        return 16 * (size.training * size.features + min(size[:2]) ** 2)
