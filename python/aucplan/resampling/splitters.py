"""The ways to divide a pool. Each keeps patients whole, and has a twin in rust/splitters/."""

import json
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from ..data.dataset import Dataset
from .sources import Size, Source


class Splitter:
    """A dataclass whose fields are the options of the engine's splitter of this `kind`."""

    kind: ClassVar[str]

    @property
    def spec(self) -> str:
        return json.dumps({"kind": self.kind, **vars(self)})

    @property
    def key(self) -> str:
        """Tells this splitter from any other in a store."""
        return self.spec

    def training_cases(self, source: Source) -> int:
        """About how many cases a split trains on, for estimates of cost."""
        return sum(source.counts)

    def for_splits(self, numbers: ArrayLike) -> Self:
        """The same splitter, without what only the splits of other numbers need."""
        return self


@dataclass(frozen=True)
class HoldOut(Splitter):
    """Trains on a random sample of this size, and holds out the rest."""

    kind = "hold_out"
    size: Size

    @classmethod
    def of_share(cls, counts: Size, share: float) -> Self:
        return cls((round(share * counts[0]), round(share * counts[1])))

    @property
    def key(self) -> str:
        return f"{self.size[0]} {self.size[1]}"

    def training_cases(self, source: Source) -> int:
        return sum(self.size)


@dataclass(frozen=True)
class KFold(Splitter):
    """Split number i tests on fold i % `folds` of repeat i // `folds`."""

    kind = "k_fold"
    folds: int


@dataclass(frozen=True)
class Bootstrap(Splitter):
    """Trains on patients drawn with replacement, and holds out those who were not drawn."""

    kind = "bootstrap"


@dataclass(frozen=True)
class LeaveOneOut(Splitter):
    """The first `negatives` splits each test on a negative case, and the rest on a positive."""

    kind = "leave_one_out"
    negatives: int


@dataclass(frozen=True)
class LeavePairOut(Splitter):
    """Each split tests on one negative and one positive case, and no pair comes twice."""

    kind = "leave_pair_out"


@dataclass(frozen=True)
class LeaveSiteOut(Splitter):
    """Split number i tests on site i. Patients who were also seen there do not train."""

    kind = "leave_site_out"
    sites: tuple[list[int], list[int]]  # of the negative and of the positive cases

    @classmethod
    def of(cls, data: Dataset) -> Self:
        assert data.sites is not None
        return cls((data.sites[~data.y].tolist(), data.sites[data.y].tolist()))


@dataclass(frozen=True)
class FirstCases(Splitter):
    """Trains on the first `size` cases of each class, and holds out any that follow."""

    kind = "first_cases"
    size: Size


@dataclass(frozen=True)
class Given(Splitter):
    """For each split, the training and the held-out cases, as positions within each class."""

    kind = "given"
    splits: list[list[list[list[int]]]]

    def for_splits(self, numbers: ArrayLike) -> Self:
        """Every task sends its splitter to the engine as text, which takes longer than a fit."""
        is_wanted = np.isin(np.arange(len(self.splits)), numbers)
        pairs = zip(self.splits, is_wanted, strict=True)
        return replace(
            self, splits=[it if wanted else [[[], []], [[], []]] for it, wanted in pairs]
        )
