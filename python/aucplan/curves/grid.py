"""The trials of a sweep, cut into tasks and run."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .. import scheduler
from ..classifiers.base import Floats
from .learners import Learner, Trials
from .sampler import Sampler

_TASKS_PER_WORKER = 16
_TASK_SECONDS = (0.02, 0.5)  # long enough to hide dispatch, short enough to balance and to save


class Grid:
    """The AUCs of one classifier on one source."""

    def __init__(
        self, sampler: Sampler, name: str, learner: Learner, experiments: int, partitions: int
    ) -> None:
        self.sampler, self.name, self.learner = sampler, name, learner
        shape = len(sampler.sizes), experiments, partitions
        self.done = np.zeros(shape, dtype=bool)
        self.aucs = np.empty((*shape, len(learner.epochs), 2 + learner.binormal))

    def record(self, size_indices: Sequence[int], trials: Trials, aucs: Floats) -> None:
        cells = np.array(size_indices)[:, np.newaxis], trials[:, 0], trials[:, 1]
        self.aucs[cells], self.done[cells] = aucs, True


@dataclass(frozen=True)
class Task:
    """Some trials at some sizes of one grid."""

    sampler: Sampler
    learner: Learner
    size_indices: list[int]
    trials: Trials

    def __call__(self) -> Floats:
        sizes = [self.sampler.sizes[index] for index in self.size_indices]
        return self.learner.aucs(self.sampler, sizes, self.trials)


def fill(grids: Sequence[Grid], n_jobs: int, description: str = "Sweeping") -> None:
    """Runs every trial that is not yet done."""
    for holds_gil in (False, True):
        alike = [grid for grid in grids if grid.learner.holds_gil == holds_gil]
        plan = _plan(alike, n_jobs)
        tasks = [task for _, task in plan]
        for index, aucs in scheduler.as_finished(
            tasks, n_jobs=n_jobs, description=description, holds_gil=holds_gil
        ):
            grid, task = plan[index]
            grid.record(task.size_indices, task.trials, aucs)


def _plan(grids: Sequence[Grid], n_jobs: int) -> list[tuple[Grid, Task]]:
    """Tasks of about equal cost, with those that cannot be cut so small first."""
    work = [(grid, *part) for grid in grids for part in _missing(grid)]
    total = sum(seconds * len(trials) for _, _, trials, seconds in work)
    workers = scheduler.workers(n_jobs) if total > _TASK_SECONDS[0] else 1
    share = total / (workers * _TASKS_PER_WORKER) if workers > 1 else total
    target = min(max(share, _TASK_SECONDS[0]), _TASK_SECONDS[1])
    costed = []
    for grid, size_indices, trials, seconds in work:
        batch = grid.learner.batch
        step = batch * math.ceil(target / (seconds * batch))
        for start in range(0, len(trials), step):
            task = Task(grid.sampler, grid.learner, size_indices, trials[start : start + step])
            costed.append((seconds * len(task.trials), grid, task))
    costed.sort(key=lambda entry: -round(entry[0] / target))
    return [(grid, task) for _, grid, task in costed]


def _missing(grid: Grid) -> Iterator[tuple[list[int], Trials, float]]:
    """Sizes that lack the same trials, those trials, and the cost of one at all those sizes.

    Sizes run together share the drawing of a pool. Networks gain nothing by that.
    """
    together: dict[bytes | int, list[int]] = {}
    for index, done in enumerate(grid.done):
        if not done.all():
            key = index if grid.learner.batch > 1 else done.tobytes()
            together.setdefault(key, []).append(index)
    for indices in together.values():
        seconds = sum(grid.learner.seconds(grid.sampler, grid.sampler.sizes[i]) for i in indices)
        yield indices, trials_where(~grid.done[indices[0]]), seconds


def trials_where(wanted: NDArray[np.bool_]) -> Trials:
    """The trials marked in an experiments x partitions array."""
    return np.ascontiguousarray(np.argwhere(wanted), dtype=np.uint32)
