"""Extremely randomised trees."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..basics import checks, limits
from ..basics.errors import InputError
from .base import EngineClassifier
from .engine import Arrays, FitSize, Floats, Spec, engine_seed
from .scorers import EngineScorer, finite_numbers

_DEFAULT_LEAVES = 1000  # the most in one tree, unless `min_leaf` is given
_LEAF = -1
_CURE = "Use fewer trees, or raise min_leaf."


@dataclass(frozen=True, eq=False, repr=False)
class ForestScorer(EngineScorer):
    """The nodes of tree after tree, each in preorder: a cut, its left side, then its right side.

    A cut has a column in `features` and its cut point in `values`, and a case above that point goes
    right. A leaf has -1, and its share of positive cases. `prior` votes as one more tree.
    """

    kind = "forest"
    n_features: int
    prior: float
    features: Floats
    values: Floats

    def arrays(self) -> Arrays:
        return {
            "centre": np.zeros(self.n_features),
            "prior": np.array([self.prior]),
            "features": self.features,
            "values": self.values,
        }

    def to_json(self) -> dict[str, Any]:
        nodes = {"features": self.features.astype(int).tolist(), "values": self.values.tolist()}
        return {"kind": self.kind, "prior": self.prior, **nodes}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any], n_features: int) -> Self:
        count = len(saved["features"])
        features = finite_numbers("features", saved["features"], count)
        values = finite_numbers("values", saved["values"], count)
        if not np.isin(features, np.arange(_LEAF, n_features)).all():
            raise InputError(f"features must list whole numbers from -1 to {n_features - 1:,}.")
        is_leaf = features == _LEAF
        # A tree has one more leaf than it has cuts, and that first holds at its last node.
        surplus = np.cumsum(np.where(is_leaf, 1, -1))
        if not count or surplus[-1] <= surplus[:-1].max(initial=0):
            raise InputError("The forest's nodes do not make whole trees.")
        limits.require(surplus[-1], limits.TREES, "trees", "Fit the forest again.")
        if values[is_leaf].min() < 0 or values[is_leaf].max() > 1:
            raise InputError("Each leaf's value must lie between 0 and 1.")
        prior = checks.number("prior", saved["prior"], 1e-9, 1 - 1e-9)
        return cls(n_features, prior, features, values)


class Forest(EngineClassifier):
    """Extremely randomised trees, which find interactions and are little swayed by outliers.

    Every tree grows on all training cases. Each node draws some features, draws a random cut point
    for each, and keeps the cut that separates the classes best. `decision_function` gives the
    log-odds of the trees' mean vote.

    Args:
        trees: How many trees vote.
        random_state: Draws the features and the cut points.
        max_features: How many features each node tries. By default it is the square root of their
            number, rounded down.
        min_leaf: The fewest training cases in a leaf. By default it is one for each 1,000 cases,
            rounded up.

    Attributes:
        feature_importances_: Each feature's share of the fall in Gini impurity, over all cuts.
        min_leaf_: The value of `min_leaf` that was used.

    Examples:
        >>> import aucplan as ap
        >>> X, y = ap.populations.xor().sample(200)
        >>> X_new, y_new = ap.populations.xor().sample(200, seed=1)
        >>> forest = ap.Forest().fit(X, y)
        >>> ap.auc(y_new, forest.decision_function(X_new)) > 0.8
        True
    """

    kind = "forest"
    title = "a forest of randomised trees"
    learns = ("flexible",)

    def __init__(
        self,
        trees: int = 100,
        random_state: int | np.random.RandomState | None = 0,
        *,
        max_features: int | None = None,
        min_leaf: int | None = None,
    ) -> None:
        self.trees = trees
        self.random_state = random_state
        self.max_features = max_features
        self.min_leaf = min_leaf

    def _spec(self, n_features: int, classes: list[Any]) -> Spec:
        def optional(name: str, most: int) -> int | None:
            value = getattr(self, name)
            return None if value is None else checks.whole_number(name, value, 1, most)

        return {
            "kind": self.kind,
            "trees": checks.whole_number("trees", self.trees, 1, limits.TREES),
            "max_features": optional("max_features", limits.FEATURES),
            "min_leaf": optional("min_leaf", limits.POOL_VALUES),
            "default_leaves": _DEFAULT_LEAVES,
            "most_leaves": limits.FOREST_LEAVES,
            "seed": engine_seed(self.random_state),
        }

    def _keep(self, arrays: Arrays) -> None:
        features, values = arrays["features"], arrays["values"]
        # The centre is made of patients' own values, so it goes into the cut points and is dropped.
        is_cut = features != _LEAF
        values[is_cut] += arrays["centre"][features[is_cut].astype(np.intp)]
        self.prior_, self.node_features_ = arrays["prior"].item(), features
        self.node_values_, self.min_leaf_ = values, int(arrays["min_leaf"].item())
        self.feature_importances_ = arrays["importances"] / (arrays["importances"].sum() or 1)

    def _scorer(self) -> ForestScorer:
        nodes = self.node_features_, self.node_values_
        return ForestScorer(self.n_features_in_, self.prior_, *nodes)

    def _description(self, cite: Callable[[str], str]) -> str:
        return f"{self.trees:,} extremely randomised trees {cite('geurts')}"

    def _explain(self, counts: dict[Any, int], *cause: Any) -> str:
        return (
            f"The limit is {limits.FOREST_LEAVES:,} leaves in a forest (trees x cases / min_leaf), "
            f"and {self.trees:,} trees on {sum(counts.values()):,} cases may have more. {_CURE}"
        )

    def _nanoseconds(self, spec: Spec, size: FitSize) -> float:
        blocks = 1 + (spec["max_features"] or math.isqrt(size.features)) / 16
        depth = math.log2(_most_leaves(spec, size) + 1)
        steps = spec["trees"] * depth * (3 * blocks * size.training + 2 * size.scored)
        return steps + size.training * size.features

    def _bytes(self, spec: Spec, size: FitSize, batch: int) -> float:
        leaves = spec["trees"] * _most_leaves(spec, size)
        what = "leaves in a forest (trees x cases / min_leaf)"
        limits.require(leaves, limits.FOREST_LEAVES, what, _CURE)
        return 4 * size.training * (size.features + 18) + 80 * leaves


def _most_leaves(spec: Spec, size: FitSize) -> int:
    """In one tree."""
    if spec["min_leaf"] is None:
        return min(size.training, _DEFAULT_LEAVES)
    return size.training // spec["min_leaf"]
