"""Cuts the trials of grids into tasks, and runs them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from ..basics.errors import InputError
from ..classifiers.engine import Floats
from ..parallel import scheduler
from .grid import Grid, trials_where
from .memory import workers_that_fit
from .metrics import BINORMAL, Metric
from .procedures import Procedure, Trials
from .sources import Source
from .splitters import Splitter

if TYPE_CHECKING:
    from .store import Store

_TASKS_PER_WORKER = 32
_MOST_TASKS = 200_000
# In seconds. A task is long enough to hide its dispatch, and short enough to balance and to save.
_SHORTEST_THREAD_TASK, _SHORTEST_REMOTE_TASK, _LONGEST_TASK = 0.002, 0.05, 0.5
_START_PROCESSES = 1.5
_QUICK = 0.1
_DRAW_VALUE, _RANK_SCORE, _FIT_BINORMAL_SCORE = 1e-8, 1.5e-9, 1e-7


@dataclass(frozen=True)
class Task:
    """Some trials of some splitters of one grid."""

    source: Source
    procedure: Procedure
    splitters: dict[int, Splitter]  # by their index in the grid
    trials: Trials
    metric: Metric

    def __call__(self) -> Floats:
        splitters = list(self.splitters.values())
        return self.procedure.run(self.source, splitters, self.trials, self.metric)


def fill(
    grids: Sequence[Grid], n_jobs: int, description: str = "Sweeping", store: Store | None = None
) -> None:
    """Runs every trial that is not yet done, and adds it to the store."""
    phases = [
        (holds_gil, *_plan(alike, n_jobs))
        for holds_gil in (False, True)
        if (alike := [grid for grid in grids if grid.procedure.holds_gil == holds_gil])
    ]

    def keep(grid: Grid, task: Task, values: Floats) -> None:
        indices = list(task.splitters)
        if store is not None:
            store.add(grid.keys[indices][:, grid.wanted].tolist(), task.trials, values)
        grid.record(indices, task.trials, values)

    def run_and_keep(grid: Grid, task: Task) -> None:
        values, cancel = task(), scheduler.cancel_flag()
        if cancel is None or not cancel.is_set():  # an estimator may have swallowed the stop
            keep(grid, task, values)

    for holds_gil, plan, jobs in phases:
        if jobs is None:
            for grid, task in plan:
                run_and_keep(grid, task)
            continue
        # The driver's share of the time limits how many cores are worth having, so threads keep
        # their own results.
        in_place = scheduler.shares_memory(jobs, holds_gil)
        arrivals = scheduler.as_finished(
            [partial(run_and_keep, grid, task) if in_place else task for grid, task in plan],
            n_jobs=jobs,
            description=description,
            holds_gil=holds_gil,
            save=None if store is None else store.commit,
        )
        trusted = set()
        with closing(arrivals):
            for index, values in arrivals:
                if values is not None:
                    grid, task = plan[index]
                    if grid.name not in trusted:
                        _require_agreement(grid.name, task, values)
                        trusted.add(grid.name)
                    keep(grid, task, values)


def _require_agreement(name: str, task: Task, values: Floats) -> None:
    first = next(iter(task.splitters.values()))
    if not task.procedure.agrees(task.source, first, task.trials[0], task.metric, values[0, 0]):
        raise InputError(
            f"{name} gives other results on a worker than in this process. Workers import your "
            "modules afresh, so they miss a variable that was set since, and see a file that was "
            "edited since. Make such settings parameters of the estimator, or use n_jobs=1."
        )


def _plan(grids: Sequence[Grid], n_jobs: int) -> tuple[list[tuple[Grid, Task]], int | None]:
    """Tasks of about equal cost, with those that cannot be cut so small first, and their `n_jobs`.

    That is None for work so quick that it is best done by the caller.
    """
    work = [(grid, *part) for grid in grids for part in _missing(grid)]
    total = sum(seconds * len(task.trials) for _, task, seconds in work)
    holds_gil, shortest = grids[0].procedure.holds_gil, _SHORTEST_REMOTE_TASK
    if scheduler.is_local(n_jobs):
        room = min((_workers_that_fit(grid) for grid in {grid for grid, *_ in work}), default=1)
        worthwhile = total / (_START_PROCESSES if holds_gil else _SHORTEST_THREAD_TASK)
        n_jobs = workers = 1 if worthwhile < 2 else int(min(scheduler.workers(n_jobs), room))
        shortest = shortest if holds_gil else _SHORTEST_THREAD_TASK
    else:
        workers = max(scheduler.workers(n_jobs), 2)
    share = total / (workers * _TASKS_PER_WORKER) if workers > 1 else total
    target = max(min(share, _LONGEST_TASK), shortest, total / _MOST_TASKS)
    costed = []
    for grid, whole, seconds in work:
        unit = math.ceil(grid.procedure.batch / 2)  # half a batch still fills the SIMD lanes
        step = unit * math.ceil(target / (seconds * unit))
        if unit == 1:
            step = _with_few_redraws(step, grid, seconds)
        for start in range(0, len(whole.trials), step):
            trials = whole.trials[start : start + step]
            splitters = {at: it.for_splits(trials[:, 1]) for at, it in whole.splitters.items()}
            task = Task(grid.source, whole.procedure, splitters, trials, grid.metric)
            costed.append((seconds * len(trials), grid, task))
    costed.sort(key=lambda entry: -round(entry[0] / target))
    quick = workers == 1 and total < _QUICK and not holds_gil
    return [(grid, task) for _, grid, task in costed], None if quick else n_jobs


def _with_few_redraws(step: int, grid: Grid, seconds: float) -> int:
    """Trials for a task, at least `step`. Each task draws anew the pools that it touches."""
    splits = grid.done.shape[2]
    step = max(step, min(math.ceil(_worth_a_draw(grid.source) / seconds), splits))
    return step if step < splits else step - step % splits


def _worth_a_draw(source: Source) -> float:
    """The seconds of fitting beside which drawing a pool is a small cost."""
    return 4 * _DRAW_VALUE * source.n_cases * source.n_features * source.draws_pools


def _workers_that_fit(grid: Grid) -> float:
    return workers_that_fit(grid.source, grid.procedure, grid.splitters[-1], grid.done[0].size)


def _missing(grid: Grid) -> Iterator[tuple[Task, float]]:
    """For splitters that lack the same trials: a task of them all, and the cost of one trial.

    Splitters run together share the drawing of a pool. Networks gain nothing by that, nor do
    classifiers so slow that one trial of every splitter would make a long task.
    """
    source, way = grid.source, grid.procedure.at_checkpoints(grid.wanted)
    per_score = _FIT_BINORMAL_SCORE if grid.metric == BINORMAL else _RANK_SCORE
    measuring = source.n_cases * (per_score * len(way.epochs) + 1e-10 * source.n_features)
    costs = [way.seconds(source, splitter) + measuring for splitter in grid.splitters]
    apart = way.batch > 1 or sum(costs) > max(_LONGEST_TASK, _worth_a_draw(source))
    together: dict[bytes | int, list[int]] = {}
    for index, done in enumerate(grid.done):
        if not done.all():
            together.setdefault(index if apart else done.tobytes(), []).append(index)
    for indices in together.values():
        splitters = {index: grid.splitters[index] for index in indices}
        task = Task(source, way, splitters, trials_where(~grid.done[indices[0]]), grid.metric)
        yield task, sum(costs[index] for index in indices)
