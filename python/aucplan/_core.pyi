from collections.abc import Sequence
from typing import final

import numpy as np
from numpy.typing import NDArray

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

# Classifiers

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
        self, labels: NDArray[np.bool_], scale: bool, targets: Sequence[int]
    ) -> tuple[NDArray[np.float64], list[int], list[int]]: ...
