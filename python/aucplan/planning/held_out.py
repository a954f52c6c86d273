"""A score for each case of a pilot, from classifiers that did not train on it or its patient."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from .. import _core, scheduler
from ..curves.curve import Floats
from ..curves.grid import trials_where
from ..curves.learners import FIT_ERRORS, EngineLearner, Learner, Trials
from ..curves.sampler import Sampler
from ..tables.dataset import Dataset
from .candidates import Candidate

_SPLITS_PER_TASK = 16


@dataclass(frozen=True, eq=False)
class HeldOut:
    y: NDArray[np.bool_]
    scores: Floats
    groups: NDArray[np.int64] | None


def held_out(candidate: Candidate, data: Dataset, splits: int, n_jobs: int) -> HeldOut:
    """Cases keep the order of their mean ranks, and take the quantiles of all their class's scores.

    Averaging each case's scores would describe a committee, which is steadier than the one
    classifier that gets used.
    """
    trials = trials_where(np.ones((splits // _SPLITS_PER_TASK, _SPLITS_PER_TASK), dtype=bool))
    way = candidate.learner
    tasks = [
        partial(_scores, candidate.sampler, way, some)
        for some in np.split(trials, splits // _SPLITS_PER_TASK)
    ]
    parts = scheduler.run(tasks, n_jobs=n_jobs, description="Scoring", holds_gil=way.holds_gil)
    scores = np.concatenate(parts)
    typical = np.full(len(data.y), np.nan)
    for members in (np.flatnonzero(~data.y), np.flatnonzero(data.y)):
        of_class = scores[:, members]
        is_scored = ~np.isnan(of_class)
        values, cases = of_class[is_scored], is_scored.nonzero()[1]
        order = values.argsort(kind="stable")
        times = np.bincount(cases, minlength=len(members))
        seen = np.flatnonzero(times)
        ranks = np.bincount(cases[order], np.arange(len(order)))[seen] / times[seen]
        # The i-th of n sorted values lies on average at the quantile i / (n + 1).
        quantiles = np.arange(1, len(seen) + 1) * len(values) // (len(seen) + 1)
        typical[members[seen[ranks.argsort(kind="stable")]]] = values[order[quantiles]]
    known = ~np.isnan(typical)
    return HeldOut(
        data.y[known], typical[known], None if data.groups is None else data.groups[known]
    )


def _scores(sampler: Sampler, way: Learner, trials: Trials) -> Floats:
    """By trial and row of the table. NaN where the case trained, or the fit failed."""
    data, size = sampler.origin, sampler.sizes[-1]
    assert isinstance(data, Dataset)
    scores = np.full((len(trials), len(data.y)), np.nan)
    if isinstance(way, EngineLearner):
        found, trained = sampler.engine.scores(
            way.spec, size, trials, len(data.y), scheduler.cancel_flag()
        )
        scores[:, data.y.argsort(kind="stable")] = np.where(trained, np.nan, found[:, -1])
        return scores
    # Splits do not depend on the features, so a table of row numbers shows who was held out.
    numbers = np.arange(len(data.y), dtype=np.float64)[:, np.newaxis]
    groups = None if data.groups is None else data.groups.astype(np.uint32)
    rows = _core.Source.table(numbers, data.y, groups, False, sampler.seed, None)
    for found, trial in zip(scores, trials.tolist(), strict=True):
        tested = np.concatenate(rows.cases(size, trial, False)[1]).ravel().astype(np.intp)
        try:
            found[tested] = np.concatenate(way.scores(sampler, size, trial)[1])
        except FIT_ERRORS:
            continue
    return scores
