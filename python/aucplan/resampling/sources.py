"""Where each experiment's pool of cases comes from."""

from __future__ import annotations

import threading
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .. import _core
from ..basics import limits
from ..basics.errors import InputError, InputTypeError
from ..classifiers.engine import labelled
from ..data.dataset import Dataset
from ..populations.population import Population, require_drawable

Size = tuple[int, int]  # negatives and positives, the engine's order

_BUILDING = threading.Lock()


@dataclass(frozen=True, eq=False)
class Source:
    """A population, from which each experiment draws `counts` cases, or a table."""

    name: str
    origin: Population | Dataset
    counts: Size
    seed: int
    is_halved: bool = False  # experiments 2i and 2i + 1 then get disjoint halves of a table
    new_cases: int = 0  # of each class, drawn after a population's `counts`, to test on
    sent_once = True  # to each worker, which then lays out a table once

    @classmethod
    def table(cls, data: Dataset, seed: int, name: str | None = None) -> Source:
        """Checks that the table is fit to be split."""
        data.check_leaks()
        limits.require(data.X.shape[1], limits.FEATURES, "features", "Select some beforehand.")
        limits.require_pool(data.X.size, "Use part of the table.")
        limits.require_ordinary_magnitudes(data.X)
        for members, label in ((~data.y, "negative"), (data.y, "positive")):
            if data.groups is not None and np.ptp(data.groups[members]) == 0:
                raise InputError(
                    f"All {label} cases of {data.name} come from one patient. Training and testing "
                    "on different patients takes at least two in each class."
                )
        return cls(name or data.name, data, case_counts(data), seed)

    @classmethod
    def population(
        cls, population: Population, counts: Size, seed: int, name: str | None = None
    ) -> Source:
        require_drawable(population, sum(counts))
        return cls(name or population.name, population, counts, seed)

    def halved(self) -> Source:
        return replace(self, counts=(self.counts[0] // 2, self.counts[1] // 2), is_halved=True)

    @property
    def engine(self) -> _core.Source:
        if "engine" not in vars(self):
            with _BUILDING:
                if "engine" not in vars(self):
                    vars(self)["engine"] = self._new_engine()
        return vars(self)["engine"]

    def _new_engine(self) -> _core.Source:
        origin = self.origin
        if isinstance(origin, Population):
            return _core.Source.population(origin.classes, self.counts, self.new_cases, self.seed)
        table = labelled(origin.X, origin.y, origin.groups)
        return _core.Source.table(table, self.is_halved, self.seed)

    @property
    def data(self) -> Dataset | None:
        return self.origin if isinstance(self.origin, Dataset) else None

    @property
    def n_features(self) -> int:
        origin = self.origin
        return origin.n_features if isinstance(origin, Population) else origin.X.shape[1]

    @property
    def n_cases(self) -> int:
        """In one pool."""
        return sum(self.counts) + 2 * self.new_cases

    @property
    def patients(self) -> Size:
        """Those with a negative case, and those with a positive one."""
        return self.counts if self.data is None else patient_counts(self.data)

    @property
    def draws_pools(self) -> bool:
        """Whether each experiment has a pool of its own."""
        return self.data is None or self.is_halved

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "engine"}


def source_name(source: Any) -> str:
    if not isinstance(source, Population | Dataset):
        raise InputTypeError(
            f"A source must be a population or a Dataset, not {type(source).__name__}. "
            "For arrays, use aucplan.Dataset(X, y)."
        )
    return source.name


def case_counts(data: Dataset) -> Size:
    positives = int(np.count_nonzero(data.y))
    return len(data.y) - positives, positives


def patient_counts(data: Dataset) -> Size:
    if data.groups is None:
        return case_counts(data)
    return len(np.unique(data.groups[~data.y])), len(np.unique(data.groups[data.y]))
