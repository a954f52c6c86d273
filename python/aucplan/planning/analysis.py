"""Runs the fits from which a study is planned."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ..basics.errors import InputError
from ..classifiers.average import Average
from ..curves.curve import curves_of
from ..data.dataset import Dataset
from ..resampling import split_half
from ..resampling.grid import Grid, mean_of_present, mostly_present
from ..resampling.runner import fill
from ..resampling.sharing import fill_sharing
from ..resampling.splitters import HoldOut
from .candidates import SHARES, Candidate, candidates, pilot_source
from .choice import choose
from .columns import positions
from .findings import CandidateResult, Findings
from .settings import Settings

_SPLITS_PER_ROUND = 16  # rounds stand as a sweep's experiments, whose spread tests its lines


def analyse(data: Dataset, settings: Settings) -> Findings:
    """Even `Findings.auc` needs the smaller sizes, since a steep curve widens its interval."""
    entrants, grids = _grids(data, settings, SHARES)
    half_grids = [
        split_half.half_grid(grid, grid.splitters[-1:], settings.halvings, settings.half_splits)
        for grid in grids
    ]
    fill_sharing([*grids, *half_grids], settings.n_jobs, "Splitting the pilot")

    aucs = np.array([grid.get("holdout_auc", splitter=-1).ravel() for grid in grids])
    halves = np.array([grid.get("holdout_auc", splitter=0) for grid in half_grids])
    usable = mostly_present(aucs, axis=1) & mostly_present(halves, axis=(1, 2))
    unusable = [it.name for it, is_usable in zip(entrants, usable, strict=True) if not is_usable]
    if not usable.any():
        raise InputError(
            f"{', '.join(unusable)} cannot be fitted to most splits of {data.name} or of its "
            'halves. Select fewer features, or for LDA and QDA use shrinkage="auto".'
        )
    has_fallback = isinstance(entrants[usable.argmax()].procedure.estimator, Average)
    choice = choose(aucs[usable], halves[usable], grids[0].source.counts, has_fallback)
    tried = tuple(
        CandidateResult(entrants[i], grids[i], halves[i], curves_of(grids[i])[0])
        for i in np.flatnonzero(usable)
    )
    return Findings(data, settings, tried, tuple(unusable), choice)


def holdout_auc(data: Dataset, settings: Settings) -> float:
    """The mean at the largest training size of the one classifier, without its interval."""
    (grid,) = _grids(data, settings, SHARES[-1:])[1]
    fill([grid], settings.n_jobs, "Splitting the pilot")
    return float(mean_of_present(grid.get("holdout_auc").ravel(), 0))


def _grids(
    data: Dataset, settings: Settings, shares: Sequence[float]
) -> tuple[list[Candidate], list[Grid]]:
    source = pilot_source(data, settings.seed)
    rounds = math.ceil(settings.splits / _SPLITS_PER_ROUND)
    sizes = [HoldOut.of_share(source.counts, share) for share in shares]
    entrants = candidates(
        source, settings.classifiers, settings.select, positions(data, settings.keep)
    )
    return entrants, [
        Grid(source, it.name, it.procedure, sizes, rounds, _SPLITS_PER_ROUND) for it in entrants
    ]
