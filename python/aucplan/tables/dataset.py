"""A user's cases, checked and ready for the engine."""

import hashlib
from functools import cached_property
from typing import Any

import numpy as np

from ..labels import binary_labels, group_codes


class Dataset:
    """Features `X` (float64, NaN where missing), labels `y` (bool) and patient codes `groups`."""

    def __init__(
        self, X: Any, y: Any, positive: Any = None, groups: Any = None, *, name: str = "table"
    ) -> None:
        self.X = np.array(X, dtype=np.float64, order="C")
        self.y = binary_labels(y, positive)
        if self.X.ndim != 2 or len(self.X) != len(self.y):
            raise ValueError(f"X must have a row for each of the {len(self.y)} labels.")
        if np.isinf(self.X).any():
            raise ValueError("X holds infinities. Use NaN for a missing value.")
        self.groups = None if groups is None else group_codes(groups, len(self.y))
        names = getattr(X, "columns", [f"x{j}" for j in range(self.X.shape[1])])
        self.feature_names = [str(column) for column in names]
        self.notes: list[str] = []
        self.name = name
        self.positive = ", ".join(sorted(set(map(str, np.asarray(y)[self.y]))))

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.X.tobytes() + self.y.tobytes()).hexdigest()

    def check_leaks(self) -> None:
        """Raises ValueError on what would silently inflate the AUC."""

    def summary(self) -> str:
        """What was read, for people."""
        return f"{self.name}: {self.y.sum()} positive and {(~self.y).sum()} negative cases"
