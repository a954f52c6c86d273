"""How estimators speak to the Rust engine."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from ..basics import checks, limits
from ..basics.errors import InputError
from ..basics.per_case import group_codes
from ..parallel import scheduler

Floats = NDArray[np.float64]
Spec = dict[str, Any]  # a part's kind and its checked options, as the engine reads them
Arrays = dict[str, Floats]  # what a fit learnt
LabelledCases = tuple[Floats, NDArray[np.uint8], NDArray[np.uint32] | None]


class FitSize(NamedTuple):
    """What the cost of one fit depends on."""

    features: int
    training: int  # cases
    scored: int  # cases


def inherits_unchanged(part: object, base: type, *methods: str) -> bool:
    """Whether the engine can stand in for `part`, which it cannot once these are overridden."""
    unchanged = (getattr(type(part), name, None) is getattr(base, name) for name in methods)
    return isinstance(part, base) and all(unchanged)


def labelled(X: Floats, y: NDArray[np.bool_], groups: NDArray[Any] | None) -> LabelledCases:
    """A table in the form that the engine takes."""
    patients = None if groups is None else groups.astype(np.uint32)
    return np.require(X, np.float64, ["C", "A"]), y.astype(np.uint8), patients


def checked_cases(
    estimator: Any, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None
) -> tuple[LabelledCases, NDArray[Any]]:
    """The arguments of `fit` as the engine takes them, and the two classes."""
    finite = "allow-nan" if estimator.__sklearn_tags__().input_tags.allow_nan else True
    cases, labels = validate_data(
        estimator, X, y, dtype=np.float64, order="C", ensure_all_finite=finite
    )
    if labels.dtype.kind == "b":
        labels = labels.view(np.uint8) != 0  # a mask from an image may hold 255 for True
    elif labels.dtype.kind not in "iu":
        check_classification_targets(labels)
    classes = np.unique(labels)
    if len(classes) != 2:
        found = "one class" if len(classes) == 1 else f"{len(classes)} classes"
        raise InputError(
            f"Only binary classification is supported. {type(estimator).__name__} needs two "
            f"classes, but y holds {found}: {classes[:8].tolist()}."
        )
    limits.require_ordinary_magnitudes(cases)
    patients = None if groups is None else group_codes(groups, len(labels))
    return labelled(cases, labels == classes[1], patients), classes


def engine_seed(random_state: object) -> int:
    """From any `random_state` that scikit-learn allows."""
    if random_state is None or isinstance(random_state, np.random.RandomState):
        random_state = check_random_state(random_state).randint(2**31)
    return checks.seed(random_state, "random_state")


def learn(fit: Callable[..., Arrays], spec: Spec, table: LabelledCases) -> Arrays:
    """Calls `_core.fit_classifier` or `_core.fit_step`, in a way that can be stopped."""
    return fit(json.dumps(spec), table, scheduler.cancel_flag())
