"""A trained network as plain arrays, facing the class that the user calls positive."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from ..basics.errors import InputError, InputTypeError
from ..basics.labels import binary_labels
from ..basics.per_case import check_aligned
from ..classifiers.engine import Floats
from ..classifiers.mlp import MLP
from ..classifiers.scorers import NetworkScorer


class Network(NetworkScorer):
    """A network whose first-layer biases can be moved."""

    @property
    def topology(self) -> str:
        return "-".join(map(str, self.widths))

    def __repr__(self) -> str:
        return f"Network({self.topology})"

    def on(self, X: Any, n_labels: int | None = None) -> _core.ShiftedNetwork:
        """The network bound to cases, ready to score them under any shift of its biases."""
        features = self._features(X)
        if n_labels not in (None, len(features)):
            raise InputError(f"X has {len(features):,} cases but y has {n_labels:,} labels.")
        with np.errstate(over="ignore"):
            standard = np.ascontiguousarray((features - self.mean) / self.scale)
        bound = _core.ShiftedNetwork(self.weights, self.biases, standard)
        if not bound.is_finite():
            raise InputError("X holds values too large for the network. Check its units.")
        return bound

    def _features(self, X: Any) -> Floats:
        columns = list(getattr(X, "columns", ()))
        if self.feature_names and any(isinstance(column, str) for column in columns):
            if absent := [name for name in self.feature_names if name not in columns]:
                raise InputError(f'X lacks the column "{absent[0]}", which the network reads.')
            X = X[list(self.feature_names)]
        try:
            features = np.ma.asarray(X, dtype=np.float64).filled(np.nan)
        except (TypeError, ValueError) as error:
            raise InputError(f"X must hold only numbers: {error}") from None
        if features.ndim != 2 or features.shape[1] != len(self.mean):
            raise InputError(
                f"X must have a row for each case and the network's {len(self.mean)} features as "
                f"columns, but has shape {features.shape}."
            )
        if not np.isfinite(features).all():
            row, column = np.argwhere(~np.isfinite(features))[0]
            raise InputError(
                f"X is missing or infinite at row {row}, column {column} (counting from 0). "
                "Fill it in as you did for training, or leave the case out."
            )
        return features


@dataclass(frozen=True, eq=False)
class Training:
    """What both kinds of dial are built from."""

    network: Network
    cases: _core.ShiftedNetwork
    is_positive: NDArray[np.bool_]
    positive: tuple[Any, ...]

    @property
    def n_negative(self) -> int:
        return int(np.count_nonzero(~self.is_positive))


def training(estimator: Any, X: Any, y: ArrayLike, positive: object) -> Training:
    network = _network(estimator)
    is_positive = case_labels(X, y, positive)
    labels = np.asarray(y).ravel()
    positives = tuple(np.unique(labels[is_positive].tolist()).tolist())
    if not _scores_positives(estimator.classes_.tolist(), positives, set(labels.tolist())):
        network = replace(
            network,
            weights=(*network.weights[:-1], -network.weights[-1]),
            biases=(*network.biases[:-1], -network.biases[-1]),
        )
    return Training(network, network.on(X, len(labels)), is_positive, positives)


def case_labels(X: Any, y: ArrayLike, positive: object) -> NDArray[np.bool_]:
    check_aligned(X=X, y=y)
    return np.ascontiguousarray(binary_labels(y, positive))


def _scores_positives(classes: list[Any], positives: tuple[Any, ...], labels: set[Any]) -> bool:
    """Whether the output, which stands for `classes[1]`, rises with the positive class."""
    if labels == set(classes):
        return classes[1] in positives
    if set(classes) in ({0, 1}, {-1, 1}) and classes[0] not in positives:
        return True
    raise InputError(
        f"The network was trained on the labels {classes[0]!r} and {classes[1]!r}, but y holds "
        "others. Give the labels that it was trained on."
    )


def _network(estimator: Any) -> Network:
    from sklearn.neural_network import MLPClassifier
    from sklearn.preprocessing import StandardScaler

    *scalers, last = [step for _, step in getattr(estimator, "steps", [("", estimator)])]
    is_network = isinstance(last, MLP | MLPClassifier)
    if not is_network or not all(isinstance(step, StandardScaler) for step in scalers):
        raise InputTypeError(
            "A dial takes an aucplan.MLP or scikit-learn's MLPClassifier, alone or after a "
            f"StandardScaler in a Pipeline, not {estimator!r}. For any other classifier, use "
            "aucplan.roc(y, scores).operating_point()."
        )
    if not hasattr(last, "coefs_"):
        raise InputError("The network is not fitted. Call its fit method first.")
    if getattr(last, "activation", "logistic") != "logistic":
        raise InputError(
            f'A dial needs logistic units, not "{last.activation}". Train the network with '
            'activation="logistic".'
        )
    if len(last.classes_) != 2:
        raise InputError(f"A dial needs a network of two classes, not {len(last.classes_)}.")

    stages = [
        (step.mean_ if step.with_mean else 0.0, step.scale_ if step.with_std else 1.0)
        for step in scalers
    ]
    stages.append((getattr(last, "mean_", 0.0), getattr(last, "scale_", 1.0)))
    mean, scale = np.zeros(len(last.coefs_[0])), np.ones(len(last.coefs_[0]))
    for stage_mean, stage_scale in stages:
        mean, scale = mean + scale * stage_mean, scale * stage_scale
    names = getattr(estimator, "feature_names_in_", None)
    return Network.of(last.coefs_, last.intercepts_, mean, scale, names)
