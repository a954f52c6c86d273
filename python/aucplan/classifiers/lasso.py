"""Logistic regression with the lasso or elastic-net penalty."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..basics import checks, limits
from ..basics.errors import InputError
from .base import LinearWeights
from .class_weights import WeightedClassifier
from .engine import Arrays, FitSize, Spec, engine_seed
from .penalty_factors import checked_factors


class Lasso(WeightedClassifier, LinearWeights):
    """Logistic regression that gives most features a weight of exactly zero.

    It minimises the mean log loss plus `penalty` x (r |w| + (1 - r) w^2 / 2), summed over the
    weights w on z-scored features, where r is `l1_ratio`. That is the objective of R's glmnet.

    Args:
        penalty: A number, or a list to choose from. None makes the list from the training cases.
            The choice has the least deviance in a cross-validation of the training cases.
        l1_ratio: 1 for the lasso, 0 for ridge, and between them for the elastic net.
        penalty_factors: A multiple of the penalty for each feature. They are rescaled to average
            1. A feature with a factor of 0 is always in the model.
        class_weight: "balanced", or a weight for each class label.
        folds: The folds of the cross-validation. They keep each patient's cases together.
        random_state: Draws the folds.

    Attributes:
        coef_: The weights on the features as given, in one row.
        intercept_: The log-odds where every feature is 0.
        penalty_: The penalty that was used.
        penalties_: The penalties that were cross-validated, from the largest down.
        deviances_: The mean held-out deviance under each of `penalties_`.

    Examples:
        >>> import aucplan as ap
        >>> X, y = ap.populations.equal_covariance(15).sample(50)
        >>> lasso = ap.Lasso().fit(X, y)
        >>> bool(lasso.penalty_ == lasso.penalties_[lasso.deviances_.argmin()])
        True
        >>> ap.Lasso(10, penalty_factors=[0, 0] + [1] * 13).fit(X, y).coef_[0].nonzero()
        (array([0, 1]),)
    """

    kind = "lasso"

    def __init__(
        self,
        penalty: float | Sequence[float] | None = None,
        l1_ratio: float = 1.0,
        *,
        penalty_factors: Sequence[float] | None = None,
        class_weight: str | Mapping[Any, float] | None = None,
        folds: int = 5,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.penalty = penalty
        self.l1_ratio = l1_ratio
        self.penalty_factors = penalty_factors
        self.class_weight = class_weight
        self.folds = folds
        self.random_state = random_state

    @property
    def title(self) -> str:  # type: ignore[override]
        penalty = {0.0: "ridge", 1.0: "lasso"}.get(self._l1_ratio(), "elastic-net")
        return f"{penalty} logistic regression"

    @property
    def is_sparse(self) -> bool:  # type: ignore[override]
        return self._l1_ratio() > 0

    @property
    def learns(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("sparse" if self.is_sparse else "linear",)

    def _l1_ratio(self) -> float:
        return checks.number("l1_ratio", self.l1_ratio, 0, 1, "[]")

    def _spec(self, n_features: int, classes: list[Any]) -> Spec:
        spec: Spec = {
            "kind": self.kind,
            "penalties": self._penalties(),
            "l1_ratio": self._l1_ratio(),
            "factors": checked_factors(self.penalty_factors, n_features),
            "class_weights": self._class_weights(classes),
            "folds": checks.whole_number("folds", self.folds, 2, limits.INNER_FOLDS),
            "seed": engine_seed(self.random_state),
        }
        # Ridge's first solver could tune to another penalty, so a store must not mix in its fits.
        return spec | {"solver": 2} if spec["l1_ratio"] == 0 else spec

    def _penalties(self) -> list[float]:
        if self.penalty is None:
            return []
        given: Iterable[object] = [self.penalty]
        if isinstance(self.penalty, Iterable) and not isinstance(self.penalty, str):
            given = self.penalty
        penalties = {checks.number("penalty", it, 1e-8, 1e8, "[]") for it in given}
        if not penalties:
            raise InputError("penalty is an empty list. Give None to have it chosen for you.")
        limits.require(len(penalties), limits.PENALTIES, "penalties to choose from", "List fewer.")
        return sorted(penalties, reverse=True)

    def _keep(self, arrays: Arrays) -> None:
        super()._keep(arrays)
        self.penalty_ = arrays["penalty"].item()
        self.penalties_, self.deviances_ = arrays["penalties"], arrays["deviances"]

    def _nanoseconds(self, spec: Spec, size: FitSize) -> float:
        fits = 1 if len(spec["penalties"]) == 1 else 1 + spec["folds"]
        return fits * size.training * (600 + 2 * size.features)

    def _bytes(self, spec: Spec, size: FitSize, batch: int) -> float:
        per_fold = 40 * (size.training + size.features)
        if spec["l1_ratio"] == 0 and size.features > 2 * size.training:
            per_fold += 16 * size.training**2  # the columns that stand for the features
        return 12 * size.training * size.features + spec["folds"] * per_fold

    def _description(self, cite: Callable[[str], str]) -> str:
        tuned = f" with its penalty chosen by {self.folds}-fold cross-validation"
        source = f" {cite('tibshirani')}" if self.l1_ratio == 1 else ""
        return f"{self.title}{source}{tuned * (len(self._penalties()) != 1)}"

    def _explain(self, counts: dict[Any, int], *cause: Any) -> str:
        return "The lasso did not converge. Raise penalty, or leave fewer features unpenalised."
