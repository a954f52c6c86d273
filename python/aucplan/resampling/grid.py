"""The trials of one procedure on one source, and their results on named axes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..classifiers.engine import Floats
from .metrics import AUC, Metric
from .procedures import Procedure, Trials
from .sources import Source
from .splitters import Splitter

AXES = ("splitter", "experiment", "split", "checkpoint")


class Grid:
    """Every splitter makes `splits` splits of each experiment's pool. `runner.fill` runs them."""

    def __init__(
        self,
        source: Source,
        name: str,
        procedure: Procedure,
        splitters: Sequence[Splitter],
        experiments: int,
        splits: int,
        metric: Metric = AUC,
    ) -> None:
        self.source, self.name, self.procedure = source, name, procedure
        self.splitters, self.metric = tuple(splitters), metric
        self.done = np.zeros((len(splitters), experiments, splits), dtype=bool)
        self.values = np.empty((*self.done.shape, len(procedure.epochs), metric.width))
        self.wanted = list(range(len(procedure.epochs)))  # the checkpoints that some trial lacks
        self.keys = np.empty((0, 0), dtype=object)  # in a store, by splitter and checkpoint

    def get(self, name: str, **at: int | slice) -> Floats:
        """One of the metric's values along `AXES`, less those that `at` fixes. NaN if a fit failed.

        The checkpoint is the last unless it is given. Raw scores have one more axis, of cases.
        """
        index = dict.fromkeys(AXES, slice(None)) | {"checkpoint": -1} | at
        return self.values[*index.values(), self.metric.index(name)]

    def record(self, splitter_indices: Sequence[int], trials: Trials, found: Floats) -> None:
        places = trials[:, 0].astype(np.intp) * self.done.shape[2] + trials[:, 1]
        cells = slice(places[0], places[-1] + 1) if (np.diff(places) == 1).all() else places
        for index, values in zip(splitter_indices, found, strict=True):
            by_trial = self.values[index].reshape(-1, *self.values.shape[3:])
            if len(self.wanted) == by_trial.shape[1]:
                by_trial[cells] = values
            else:
                by_trial[places[:, np.newaxis], self.wanted] = values
            self.done[index].reshape(-1)[cells] = True


def trials_where(wanted: NDArray[np.bool_]) -> Trials:
    """The trials marked in an array of experiments by splits."""
    return np.ascontiguousarray(np.argwhere(wanted), dtype=np.uint32)


def mostly_present(values: Floats, axis: int | tuple[int, ...]) -> NDArray[np.bool_]:
    """Whether half the fits or more succeeded. Where most fail, the rest are no fair sample."""
    return np.isnan(values).mean(axis) <= 0.5


def mean_of_present(values: Floats, axis: int) -> Floats:
    present = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return values.sum(axis, where=present) / present.sum(axis)


def standard_error(values: Floats, axis: int = 0) -> Floats:
    """Of the mean of the values present; NaN for fewer than two."""
    deviations = values - np.expand_dims(mean_of_present(values, axis), axis)
    with np.errstate(invalid="ignore"):
        return np.sqrt(mean_of_present(deviations**2, axis) / ((~np.isnan(values)).sum(axis) - 1))
