from collections.abc import Mapping, Sequence
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "MOST_PER_CLASS",
    "Cancel",
    "FitFailure",
    "ShiftedNetwork",
    "Source",
    "__version__",
    "binormal_fit",
    "bootstrap_aucs",
    "class_auc",
    "fit",
    "fit_preprocessing",
    "placement_moments",
    "placements",
    "plain_auc",
    "score_network",
    "score_quadric",
    "split_classes",
]

__version__: str

# Interrupting

@final
class Cancel:
    def set(self) -> None: ...
    def is_set(self) -> bool: ...

# Ranking

MOST_PER_CLASS: int

def plain_auc(labels: object, scores: object) -> float | None: ...
def split_classes(
    labels: NDArray[np.uint8], scores: NDArray[np.float64], buffer: NDArray[np.float64]
) -> int: ...
def class_auc(negatives: NDArray[np.float64], positives: NDArray[np.float64]) -> float | None: ...
def placement_moments(
    negatives: NDArray[np.float64], positives: NDArray[np.float64]
) -> tuple[int, float, float] | None: ...
def placements(
    references: NDArray[np.float64], queries: NDArray[np.float64]
) -> NDArray[np.uint32] | None: ...
def bootstrap_aucs(
    negatives: NDArray[np.float64],
    positives: NDArray[np.float64],
    groups: tuple[NDArray[np.uint32], NDArray[np.uint32]] | None,
    resamples: int,
    seed: int,
) -> NDArray[np.float64]: ...
def binormal_fit(
    negatives: NDArray[np.float64], positives: NDArray[np.float64]
) -> tuple[float, float, float, list[float], list[list[float]], float]: ...

# Sources and trials

@final
class Source:
    @staticmethod
    def population(
        classes: Sequence[Mapping[str, Any]], counts: Sequence[int], seed: int, select: int | None
    ) -> Source: ...
    @staticmethod
    def table(
        cases: NDArray[np.float64],
        labels: NDArray[np.bool_],
        groups: NDArray[np.uint32] | None,
        halves: bool,
        seed: int,
        select: int | None,
    ) -> Source: ...
    def pool(self, experiment: int) -> list[NDArray[np.float64]]: ...
    def cases(
        self, size: Sequence[int], trial: Sequence[int], impute: bool
    ) -> list[list[NDArray[np.float64]]]: ...
    def aucs(
        self,
        classifier: Mapping[str, Any],
        sizes: Sequence[Sequence[int]],
        trials: NDArray[np.uint32],
        binormal: bool,
        cancel: Cancel | None,
    ) -> NDArray[np.float64]: ...
    @staticmethod
    def areas(sides: Sequence[Sequence[NDArray[np.float64]]], binormal: bool) -> list[float]: ...
    def scores(
        self,
        classifier: Mapping[str, Any],
        size: Sequence[int],
        trials: NDArray[np.uint32],
        cases: int,
        cancel: Cancel | None,
    ) -> tuple[NDArray[np.float64], NDArray[np.bool_]]: ...

# Classifiers

class FitFailure(Exception): ...

def fit(
    classifier: Mapping[str, Any],
    cases: NDArray[np.float64],
    labels: NDArray[np.bool_],
    groups: list[int] | None,
    cancel: Cancel | None,
) -> dict[str, Any]: ...
def fit_preprocessing(
    cases: NDArray[np.float64], labels: NDArray[np.bool_], select: int | None
) -> tuple[list[int], list[float]]: ...
def score_quadric(
    cases: NDArray[np.float64 | np.float32],
    centre: NDArray[np.float64],
    bias: float,
    linear: NDArray[np.float64],
    quadratic: NDArray[np.float64],
) -> NDArray[np.float64]: ...
def score_network(
    cases: NDArray[np.float64 | np.float32],
    centre: NDArray[np.float64],
    layers: Sequence[NDArray[np.float64]],
) -> NDArray[np.float64]: ...

# Dials

@final
class ShiftedNetwork:
    def __new__(
        cls,
        weights: Sequence[NDArray[np.float64]],
        biases: Sequence[NDArray[np.float64]],
        features: NDArray[np.float64],
    ) -> ShiftedNetwork: ...
    def is_finite(self) -> bool: ...
    def log_odds(self, shifts: NDArray[np.float64]) -> NDArray[np.float64]: ...
    def search(
        self, labels: NDArray[np.bool_], scale: bool, targets: Sequence[int], cancel: Cancel | None
    ) -> tuple[NDArray[np.float64], list[int], list[int]]: ...
