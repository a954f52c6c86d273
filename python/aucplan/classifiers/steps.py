"""What comes before a classifier: transforms and selectors, as scikit-learn transformers."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from .. import _core
from .engine import Arrays, FitSize, Floats, Spec, checked_cases, labelled, learn
from .scorers import Scorer


class EngineStep(BaseEstimator, ABC):
    """The resampling loop runs the same engine routine as `fit` does."""

    kind: ClassVar[str]
    takes_gaps: ClassVar[bool] = True  # or else missing values are filled before it

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.takes_gaps
        return tags

    def _spec(self) -> Spec:
        """Checks the options, and describes them to the engine."""
        return {"kind": self.kind}

    def _key(self) -> Any:
        """Plain data that tells this step from any other in a store."""
        return sorted(self._spec().items())

    def _most_features(self, size: FitSize) -> int:
        """The most features that it passes on."""
        return size.features

    def _nanoseconds(self, size: FitSize) -> float:
        """A rough cost, used only to cut work into even tasks."""
        return 0.3 * size.features * size.scored


class Selector(SelectorMixin, EngineStep):
    """Chooses features by their relation to two classes. `columns_` lists those kept."""

    __metadata_request__fit: ClassVar = {"groups": False}

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Chooses the features.

        Args:
            X: A row of features for each case.
            y: Each case's label.
            groups: Each case's patient. Any inner split then keeps patients whole.

        Returns:
            The selector itself.

        Examples:
            >>> import aucplan as ap
            >>> X = [[1, 7], [2, 5], [8, 6], [9, 7]]
            >>> ap.Filter(1).fit(X, [0, 0, 1, 1]).columns_.tolist()
            [0]
        """
        spec = self._spec()
        self._keep(learn(_core.fit_step, spec, checked_cases(self, X, y, groups)[0]))
        return self

    @abstractmethod
    def _describe(self) -> str:
        """How the features are chosen, to follow "selection of" in a report."""

    def _keep(self, arrays: Arrays) -> None:
        self.columns_ = arrays["columns"].astype(np.intp)

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.columns_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags


class Transform(OneToOneFeatureMixin, TransformerMixin, EngineStep):
    """Maps each feature by itself, with no regard to the classes. `arrays_` is what it learnt."""

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learns each feature's mapping from the training cases.

        Args:
            X: A row of features for each case.
            y: Not used. It is taken so that a pipeline can pass it.

        Returns:
            The transform itself.

        Examples:
            >>> import aucplan as ap
            >>> ap.NormalScores().fit([[1], [2], [90]]).n_features_in_
            1
        """
        cases = self._checked(X, reset=True)
        table = labelled(cases, np.zeros(len(cases), dtype=bool), None)
        self.arrays_ = learn(_core.fit_step, self._spec(), table)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """The cases with each feature mapped as `fit` learnt.

        Args:
            X: A row of features for each case.

        Examples:
            >>> import aucplan as ap
            >>> scores = ap.NormalScores().fit([[1], [2], [90]]).transform([[1], [1000]])
            >>> scores.round(1).tolist()
            [[-1.5], [1.5]]
        """
        check_is_fitted(self)
        return _core.transform(self.kind, self.arrays_, self._checked(X, reset=False))

    @abstractmethod
    def _stand_ins(self) -> Floats:
        """For each feature, the value that it takes a missing one for."""

    def _before(self, scorer: Scorer, columns: NDArray[np.intp]) -> Scorer:
        """A scorer of some `columns`, whose gaps are filled, as they are before this transform."""
        return scorer

    def _checked(self, X: ArrayLike, reset: bool) -> Floats:
        cases = validate_data(self, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan")
        return np.require(cases, requirements=["C", "A"])


class Fill(Transform):
    """A missing value becomes its feature's mean over the training cases."""

    kind = "fill"

    def _stand_ins(self) -> Floats:
        return self.arrays_["means"]


def fill_gaps(cases: Floats, means: Floats) -> Floats:
    """What a `Fill` that has learnt these means does."""
    return _core.transform(Fill.kind, {"means": means}, np.require(cases, np.float64, ["C", "A"]))
