"""The usual estimates of a trained classifier's AUC: the resamples each needs, and its formula."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..classifiers.engine import Floats
from ..scores.auc import auc
from . import metrics, splitters
from .grid import Grid, mean_of_present, mostly_present
from .sources import Size

Grids = Mapping[str, Grid]

_HOLD_OUT_SHARE = 0.8
_SMALLER_SHARES = (0.5, 0.6, 0.7)  # more points for the line of Fukunaga and Hayes
_MOST_LEFT_OUT = 1000  # of each class; more would sharpen the estimate by little
_IN_BAG = 0.632  # 1 - 1/e, the chance that a bootstrap sample draws a given case


class Resamples(NamedTuple):
    splitters: Sequence[splitters.Splitter]
    splits: int
    metric: metrics.Metric = metrics.AUC


class Method(NamedTuple):
    needs: tuple[str, ...]  # keys of `resamples`
    formula: Callable[[Grids], Floats]  # an estimate for each experiment


def resamples(
    counts: Size, *, splits: int, folds: int, repeats: int, bootstraps: int, pairs: int
) -> dict[str, Resamples]:
    """For a pool with these counts of cases. Methods that need the same resamples share them."""
    hold_out = splitters.HoldOut.of_share(counts, _HOLD_OUT_SHARE)
    smaller = [splitters.HoldOut.of_share(counts, share) for share in _SMALLER_SHARES]
    left_out = [min(count, _MOST_LEFT_OUT) for count in counts]
    # Whole rounds of pairs use each case of the larger class equally often.
    pairs = min(pairs - pairs % max(counts) or pairs, counts[0] * counts[1])
    return {
        "whole": Resamples([splitters.FirstCases(counts)], 1),
        "hold_out": Resamples([hold_out], splits),
        "smaller": Resamples(smaller, splits),
        "folds": Resamples([splitters.KFold(folds)], folds * repeats),
        "ones": Resamples(
            [splitters.LeaveOneOut(left_out[0])], sum(left_out), metrics.LEFT_OUT_SCORE
        ),
        "pairs": Resamples([splitters.LeavePairOut()], pairs),
        "bootstrap": Resamples([splitters.Bootstrap()], bootstraps, metrics.AUC_WITH_POOL),
    }


def _mean(grid: Grid, name: str = "holdout_auc") -> Floats:
    """By splitter and experiment."""
    is_usable = mostly_present(grid.get("resub_auc"), axis=-1)
    return np.where(is_usable, mean_of_present(grid.get(name), axis=-1), np.nan)


def _held_out(name: str) -> Method:
    return Method((name,), lambda grids: _mean(grids[name])[0])


def _resubstitution(grids: Grids) -> Floats:
    return _mean(grids["whole"], "resub_auc")[0]


def _leave_one_out(grids: Grids) -> Floats:
    """Leaving a case out makes its class rarer in training, which moves its log-odds the wrong
    way. That term is taken out of the scores that are known to hold it.

    A model that has learnt nothing, such as a lasso with no features, has no other term, so even
    its rounding error would tell the left-out case's class. All such models get the same score.
    """
    grid = grids["ones"]
    baselines = grid.procedure.baseline(grid.get("training_log_odds", splitter=0))
    scores = grid.get("score", splitter=0) - baselines
    is_constant = grid.get("is_constant", splitter=0) == 1
    shared = mean_of_present(np.where(is_constant, scores, np.nan), axis=1)
    scores = np.where(is_constant, shared[:, np.newaxis], scores)
    (splitter,) = grid.splitters
    assert isinstance(splitter, splitters.LeaveOneOut)
    is_positive = np.arange(scores.shape[1]) >= splitter.negatives

    def pooled(row: Floats) -> float:
        known = ~np.isnan(row)
        is_usable = mostly_present(row[is_positive], 0) and mostly_present(row[~is_positive], 0)
        return auc(is_positive[known], row[known]) if is_usable else np.nan

    return np.array([pooled(row) for row in scores])


def _optimism_corrected(grids: Grids) -> Floats:
    """Harrell, Lee and Mark (1996)."""
    optimism = _mean(grids["bootstrap"], "resub_auc") - _mean(grids["bootstrap"], "pool_auc")
    return _resubstitution(grids) - optimism[0]


def _632(grids: Grids) -> Floats:
    """Efron (1983)."""
    return (1 - _IN_BAG) * _resubstitution(grids) + _IN_BAG * _mean(grids["bootstrap"])[0]


def _632_plus(grids: Grids) -> Floats:
    """Efron and Tibshirani (1997): the more a classifier overfits, the more out-of-bag counts."""
    apparent, out_of_bag = _resubstitution(grids), _mean(grids["bootstrap"])[0]
    with np.errstate(divide="ignore", invalid="ignore"):
        overfit = np.where(apparent > out_of_bag, (apparent - out_of_bag) / (apparent - 0.5), 0)
    weight = _IN_BAG / (1 - (1 - _IN_BAG) * np.where(out_of_bag <= 0.5, 1, overfit))
    return (1 - weight) * apparent + weight * np.maximum(out_of_bag, 0.5)


def _fukunaga_hayes(grids: Grids) -> Floats:
    """Hold-out AUC regressed on 1 / training cases, and read at the whole pool's."""
    used = [grids["smaller"], grids["hold_out"]]
    cases = [it.training_cases(grid.source) for grid in used for it in grid.splitters]
    at_whole = [1 / sum(used[0].source.counts), 1]
    weights = at_whole @ np.linalg.pinv(np.vander(1 / np.array(cases), 2))
    return (weights @ np.concatenate([_mean(grid) for grid in used])).clip(0, 1)


METHODS = {
    "resubstitution": Method(("whole",), _resubstitution),
    "hold-out": _held_out("hold_out"),
    "k-fold": _held_out("folds"),
    "leave-one-out": Method(("ones",), _leave_one_out),
    "leave-pair-out": _held_out("pairs"),
    "bootstrap-optimism": Method(("whole", "bootstrap"), _optimism_corrected),
    ".632": Method(("whole", "bootstrap"), _632),
    ".632+": Method(("whole", "bootstrap"), _632_plus),
    "fukunaga-hayes": Method(("smaller", "hold_out"), _fukunaga_hayes),
}
