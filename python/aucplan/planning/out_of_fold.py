"""Each case's score and risk, from models that did not train on it or its patient."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from ..basics.errors import InputError
from ..classifiers.engine import Floats
from ..data.dataset import Dataset
from ..resampling.grid import Grid, mean_of_present
from ..resampling.metrics import raw_scores
from ..resampling.runner import fill
from ..resampling.splitters import Given, KFold, Splitter
from ..scores.risks import Recalibration, fit_recalibration
from .settings import by_size


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """By row of the table. A case has NaN if every fit that left it out failed."""

    scores: Floats
    risks: Floats
    calibration: Recalibration  # from all the scores, for the model trained on all cases
    folds: int
    repeats: int


def out_of_fold(pilot: Grid, data: Dataset, final_scores: Floats, n_jobs: int) -> OutOfFold:
    """Repeated cross-validation, with a second one inside it for the risks.

    A calibration that is fitted and judged on the same cases is perfect by construction. So the
    one for fold a is fitted to the scores of each other fold b, from a model that met neither.
    """
    folds, repeats = min(by_size(data, 10, 5), *pilot.source.patients), by_size(data, 3, 1)
    pairs = list(combinations_with_replacement(range(folds), 2))
    assignments = [_folds(pilot, data, folds, repeat) for repeat in range(repeats)]
    left_out = [np.isin(fold_of, pair) for fold_of in assignments for pair in pairs]
    splits = [[_by_class(data, ~cases), _by_class(data, cases)] for cases in left_out]
    found = all_scores(pilot, data, Given(splits), len(splits), n_jobs)[0]
    # Each fit has an offset of its own, so a threshold from other fits would not suit the final
    # one. All are moved to its offset, by their scores of their own training cases.
    for row, cases in zip(found, left_out, strict=True):
        row -= _midpoint(row[~cases], data.y[~cases])
    found += _midpoint(_finite(final_scores), data.y)

    rows, first = np.arange(len(data.y)), np.transpose(pairs)
    scores, risks = np.full((2, repeats, len(rows)), np.nan)
    for repeat, fold_of in enumerate(assignments):
        model_without = np.empty((folds, folds), dtype=np.intp)
        model_without[*first] = model_without[*first[::-1]] = np.arange(len(pairs))
        model_without += repeat * len(pairs)
        for fold in range(folds):
            own, inside = found[model_without[fold, fold_of], rows], fold_of == fold
            scores[repeat, inside] = own[inside]
            if calibration := _calibration(data.y[~inside], own[~inside]):
                risks[repeat, inside] = calibration.risk(own[inside])
    calibration = _calibration(np.tile(data.y, repeats), scores.ravel())
    if calibration is None:
        raise InputError(f"{pilot.name} cannot be fitted to the folds of {data.name}.")
    return OutOfFold(
        mean_of_present(scores, 0), mean_of_present(risks, 0), calibration, folds, repeats
    )


def all_scores(
    pilot: Grid, data: Dataset, splitter: Splitter, splits: int, n_jobs: int
) -> tuple[Floats, NDArray[np.bool_]]:
    """By split and row of the table: the score, NaN if the fit failed, and if it was held out."""
    grid = Grid(
        pilot.source, pilot.name, pilot.procedure, [splitter], 1, splits, raw_scores(pilot.source)
    )
    fill([grid], n_jobs, "Scoring")
    places = data.y.argsort(kind="stable").argsort()
    scores, is_held_out = (
        grid.get(name, splitter=0, experiment=0)[:, places] for name in ("score", "is_held_out")
    )
    return _finite(scores), is_held_out == 1


def _finite(scores: Floats) -> Floats:
    """Another library's probability of 0 or 1 gives infinite log-odds, which have no mean."""
    reach = 1 + np.abs(scores[np.isfinite(scores)]).max(initial=0)
    return scores.clip(-reach, reach)


def _midpoint(scores: Floats, y: NDArray[np.bool_]) -> float:
    """Between the classes, by their quartiles."""
    ordered = [np.sort(scores[side]) for side in (y, ~y)]
    return float(np.mean([side[len(side) * np.arange(1, 4) // 4] for side in ordered]))


def split_rows(
    pilot: Grid, data: Dataset, splitter: Splitter, number: int
) -> list[NDArray[np.intp]]:
    """The rows of the table that train in one split, and those that are held out."""
    sample = pilot.source.engine.sample(splitter.spec, [], (0, number), None)
    # A pilot has enough patients for every split to train on both classes.
    assert sample is not None
    return [data.y.argsort(kind="stable")[side] for side in sample.rows()]


def _folds(pilot: Grid, data: Dataset, folds: int, repeat: int) -> NDArray[np.intp]:
    fold_of = np.empty(len(data.y), dtype=np.intp)
    for fold in range(folds):
        fold_of[split_rows(pilot, data, KFold(folds), repeat * folds + fold)[1]] = fold
    return fold_of


def _by_class(data: Dataset, chosen: NDArray[np.bool_]) -> list[list[int]]:
    return [np.flatnonzero(chosen[members]).tolist() for members in (~data.y, data.y)]


def _calibration(y: NDArray[np.bool_], scores: Floats) -> Recalibration | None:
    """Higher means positive, so scores that run the wrong way give every case the same risk."""
    y, scores = y[~np.isnan(scores)], scores[~np.isnan(scores)]
    if y.all() or not y.any():
        return None
    fitted = fit_recalibration(y, scores)
    return fitted if fitted.slope > 0 else fit_recalibration(y, np.zeros_like(scores))
