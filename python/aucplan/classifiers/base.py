"""What the engine's classifiers share as scikit-learn estimators."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from .. import _core
from ..basics.errors import InputError
from .engine import (
    Arrays,
    FitSize,
    Floats,
    LabelledCases,
    Spec,
    checked_cases,
    inherits_unchanged,
    learn,
)
from .scorers import QuadricScorer, Scorer

_SCORED_TYPES = (np.float64, np.float32)


class EngineClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A two-class estimator. The resampling loop runs the same engine routines as `fit` does.

    A subclass holds all that the rest of aucplan knows of its classifier.

    Examples:
        >>> import aucplan as ap
        >>> X, y = ap.populations.equal_covariance(3).sample(30)
        >>> ap.LDA().fit(X, y).score(X, y) > 0.7
        True
    """

    kind: ClassVar[str]  # its name in study files and on the command line
    title: ClassVar[str]  # its name in a report's sentences
    # How its AUC may grow with the cases: "linear", "sparse", "quadratic" or "flexible".
    learns: tuple[str, ...] = ()
    needs_few_features: ClassVar[bool] = False  # whether a pilot selects for it on a wide table
    is_sparse = False  # whether it chooses features itself
    log_odds_per_score: ClassVar[float] = 1.0

    # Under metadata routing, groups meant for a splitter would otherwise raise an error.
    __metadata_request__fit: ClassVar = {"groups": False}

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Trains the classifier.

        Args:
            X: A row of features for each case, with no missing values.
            y: Each case's label. There must be two classes.
            groups: Each case's patient. Any inner split then keeps patients whole.

        Returns:
            The classifier itself.

        Examples:
            >>> import aucplan as ap
            >>> ap.Ridge().fit([[1], [2], [5], [6]], ["well", "well", "ill", "ill"])
            Ridge()
        """
        table, classes = checked_cases(self, X, y, groups)
        spec = self._spec(self.n_features_in_, classes.tolist())
        self._check_size(*table[0].shape)
        self._learn(spec, table, classes)
        self.classes_ = classes
        return self

    def _learn(self, spec: Spec, table: LabelledCases, classes: NDArray[Any]) -> None:
        try:
            self._keep(learn(_core.fit_classifier, spec, table))
        except _core.FitFailure as failure:
            counts = dict(zip(classes.tolist(), np.bincount(table[1]).tolist(), strict=True))
            raise InputError(self._explain(counts, *failure.args)) from None

    def decision_function(self, X: ArrayLike) -> Floats:
        """Each case's score: the log-odds of `classes_[1]`, or for `Ridge` about half that.

        Args:
            X: A row of features for each case.

        Examples:
            >>> import aucplan as ap
            >>> lda = ap.LDA().fit([[1], [3], [5], [7]], [0, 0, 1, 1])
            >>> lda.decision_function([[2], [6]]).round(1).tolist()
            [-4.0, 4.0]
        """
        if not self._is_ready(X):
            check_is_fitted(self, "classes_")
            X = validate_data(self, X, reset=False, dtype=_SCORED_TYPES, ensure_all_finite=False)
        return self._scorer().log_odds(np.asarray(X))

    def _is_ready(self, X: object) -> bool:
        """Whether X can skip scikit-learn's checks, which take longer than scoring 1,000 cases."""
        return (
            type(X) is np.ndarray
            and X.dtype in _SCORED_TYPES
            and X.size > 0
            and hasattr(self, "classes_")
            and X.shape[1:] == (self.n_features_in_,)
            and not hasattr(self, "feature_names_in_")
        )

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each case's probability of each of `classes_`. These are not calibrated on new cases.

        Args:
            X: A row of features for each case.

        Examples:
            >>> import aucplan as ap
            >>> lda = ap.LDA().fit([[1], [3], [5], [7]], [0, 0, 1, 1])
            >>> lda.predict_proba([[4], [5]]).round(2).tolist()
            [[0.5, 0.5], [0.12, 0.88]]
        """
        log_odds = self.decision_function(X)
        against = np.empty((len(log_odds), 2))  # the odds against each class, exact in both tails
        with np.errstate(over="ignore", divide="ignore"):
            odds = np.exp(log_odds, out=log_odds)
            against[:, 0] = odds
            np.reciprocal(odds, out=against[:, 1])
        against += 1
        return np.reciprocal(against, out=against)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Each case's more probable class.

        Args:
            X: A row of features for each case.

        Examples:
            >>> import aucplan as ap
            >>> ap.LDA().fit([[1], [3], [5], [7]], list("aabb")).predict([[2], [6]]).tolist()
            ['a', 'b']
        """
        is_positive = self.decision_function(X) > 0
        return self.classes_.take(is_positive)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    @abstractmethod
    def _spec(self, n_features: int, classes: list[Any]) -> Spec:
        """Checks the options, and describes them to the engine."""

    @abstractmethod
    def _keep(self, arrays: Arrays) -> None:
        """Sets the fitted attributes from what the engine learnt."""

    @abstractmethod
    def _scorer(self) -> Scorer:
        """The fitted model, in the form that scores cases and is saved."""

    @abstractmethod
    def _explain(self, counts: dict[Any, int], *cause: Any) -> str:
        """The message for a failed fit, given the cases in each class."""

    @abstractmethod
    def _nanoseconds(self, spec: Spec, size: FitSize) -> float:
        """A rough cost of fitting and scoring once, used only to cut work into even tasks."""

    def _bytes(self, spec: Spec, size: FitSize, batch: int) -> float:
        """The memory that `batch` fits take together, besides their pools."""
        return 2 * 8 * size.training * size.features

    def _check_size(self, cases: int, features: int) -> None:
        """Refuses a fit that is past a limit, before it starts."""

    def _unpenalised(self, columns: Sequence[int], n_features: int) -> "EngineClassifier":
        """A copy that does not shrink these features' weights, if it has such an option."""
        if getattr(self, "penalty_factors", ()) is not None or len(columns) in (0, n_features):
            return self
        factors = np.isin(np.arange(n_features), columns, invert=True).astype(float)
        return clone(self).set_params(penalty_factors=factors.tolist())

    def _weights(self) -> Floats | None:
        """Once fitted, each feature's weight on the scale of log-odds, if it has such."""
        return self.coef_[0] * self.log_odds_per_score if hasattr(self, "coef_") else None

    def _importances(self) -> Floats | None:
        return getattr(self, "feature_importances_", None)

    def _chooser(self) -> "EngineClassifier":
        """The least that must be fitted to learn which features it keeps."""
        return self

    def _chosen(self) -> NDArray[np.bool_]:
        """Once fitted, the features that it kept."""
        weights = self._weights() if self.is_sparse else None
        return np.ones(self.n_features_in_, dtype=bool) if weights is None else weights != 0

    def _description(self, cite: Callable[[str], str]) -> str:
        """For the methods of a report."""
        return self.title

    def _baseline(self, log_odds: Floats) -> Floats:
        """The part of every score that comes of these log-odds of a positive training case."""
        return log_odds


def is_built_in(classifier: object) -> bool:
    return inherits_unchanged(classifier, EngineClassifier, "fit", "decision_function")


class QuadricClassifier(EngineClassifier):
    """Its fitted `centre_`, `bias_`, `linear_` and `quadratic_` are those of `QuadricScorer`."""

    def _keep(self, arrays: Arrays) -> None:
        self.centre_, self.linear_ = arrays["centre"], arrays["linear"]
        self.bias_, self.quadratic_ = arrays["bias"].item(), arrays["quadratic"]

    def _scorer(self) -> QuadricScorer:
        return QuadricScorer(self.centre_, self.bias_, self.linear_, self.quadratic_)


class LinearWeights(QuadricClassifier):
    """A linear model's weights on the features as given, in scikit-learn's layout."""

    @property
    def coef_(self) -> Floats:
        return self.linear_[np.newaxis]

    @property
    def intercept_(self) -> Floats:
        return np.array([self.bias_ - self.linear_ @ self.centre_])
