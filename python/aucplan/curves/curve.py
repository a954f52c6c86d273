"""One classifier's AUCs against training size, and their means and errors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..classifiers.engine import Floats
from ..populations import Population
from ..resampling.grid import Grid, mean_of_present, mostly_present, standard_error
from ..resampling.sources import Size
from ..resampling.splitters import HoldOut

RESUB, HOLDOUT = 0, 1


@dataclass(frozen=True, eq=False)
class Curve:
    source: str
    classifier: str
    epochs: int | None
    n_positive: NDArray[np.int64]
    n_negative: NDArray[np.int64] = field(repr=False)
    aucs: Floats = field(repr=False)  # size x experiment x partition x 2; NaN where a fit failed
    population: Population | None = field(repr=False)  # None for a table
    degenerate: Floats | None = field(repr=False)  # for binormal areas: 1 where there was no fit
    pool: Size | None = field(default=None, repr=False)  # None if a store does not say
    grid: Grid | None = field(default=None, repr=False)  # for a table at hand, to fit it again

    @property
    def key(self) -> dict[str, Any]:
        return {"source": self.source, "classifier": self.classifier, "epochs": self.epochs}

    @cached_property
    def failed(self) -> NDArray[np.int64]:
        return np.isnan(self.aucs[..., HOLDOUT]).sum(axis=(1, 2))

    @cached_property
    def usable(self) -> NDArray[np.bool_]:
        """By size."""
        return mostly_present(self.aucs[..., HOLDOUT], axis=(1, 2))

    @cached_property
    def by_experiment(self) -> Floats:
        """Mean AUCs, by size, experiment and curve. Only these are independent of each other."""
        return mean_of_present(self.aucs, axis=2)

    @cached_property
    def mean(self) -> Floats:
        return mean_of_present(self.by_experiment, axis=1)

    @cached_property
    def error(self) -> Floats:
        return standard_error(self.by_experiment, axis=1)


def curves_of(grid: Grid) -> list[Curve]:
    """A curve for each checkpoint, from a grid of hold-out splitters."""
    source, names = grid.source, (grid.source.name, grid.name)
    population = source.origin if isinstance(source.origin, Population) else None
    table = grid if population is None else None
    return by_checkpoint(
        names, grid.procedure.epochs, sizes_of(grid), grid.values, population, source.counts, table
    )


def sizes_of(grid: Grid) -> list[list[int]]:
    return [list(it.size) for it in grid.splitters if isinstance(it, HoldOut)]


def by_checkpoint(
    names: tuple[str, str],
    epochs: Sequence[int | None],
    sizes: Sequence[Sequence[int]],
    aucs: Floats,
    population: Population | None,
    pool: Size | None,
    grid: Grid | None = None,
) -> list[Curve]:
    """The curves of a source and a classifier, from AUCs shaped as `Grid.values`."""
    n_negative, n_positive = np.array(sizes).T
    curves = []
    for epoch, values in zip(epochs, np.moveaxis(aucs, 3, 0), strict=True):
        degenerate = values[..., 2] if values.shape[-1] > 2 else None
        curve = *names, epoch, n_positive, n_negative, values[..., :2], population, degenerate
        curves.append(Curve(*curve, pool, grid))
    return curves
