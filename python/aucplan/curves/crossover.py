"""The training size at which one classifier overtakes another."""

from typing import Any

import numpy as np

from .curve import HOLDOUT, Curve
from .line import BEND, completed, fit_line, is_significant, is_undertrained


def crossover(first: Curve, second: Curve, min_size: int | None) -> dict[str, Any]:
    """A row of `SweepResult.crossovers`. The curves met the same samples, so tests are paired."""
    leads = (completed(second) - completed(first))[..., HOLDOUT]
    shared = ~np.isnan(leads[:, 0])
    leads, x = leads[shared], 1 / first.n_positive[shared]
    decided = np.flatnonzero(is_significant(leads.T))
    if len(leads) and leads[decided[0] if len(decided) else 0].mean() > 0:
        first, second, leads = second, first, -leads
    size, verdict = _catch_up(first, second, x, leads, min_size)
    return {
        "source": first.source,
        "leader": first.classifier,
        "leader_epochs": first.epochs,
        "challenger": second.classifier,
        "challenger_epochs": second.epochs,
        "n_positive": size,
        "verdict": verdict,
    }


def _catch_up(
    leader: Curve, challenger: Curve, x: np.ndarray, leads: np.ndarray, min_size: int | None
) -> tuple[float, str]:
    """`leads` are the challenger's, by size and experiment, at `x` = 1/N."""
    mean, sure = leads.mean(axis=1), is_significant(leads.T)
    if not (sure & (mean < 0)).any():
        return np.nan, "too close to call"
    last_behind = np.flatnonzero(mean < 0)[-1]
    if sure[last_behind + 1 :].any():
        pair = slice(last_behind, last_behind + 2)
        return 1 / np.interp(0, mean[pair], x[pair]), "overtakes"
    ahead, behind = fit_line(leader, min_size), fit_line(challenger, min_size)
    limits = (behind.limits - ahead.limits)[:, HOLDOUT]
    if not (is_significant(limits) and abs(limits.mean()) > BEND):
        return np.nan, "too close to call"
    if limits.mean() < 0:
        return np.nan, "stays behind"
    if is_undertrained(challenger, behind):
        return np.nan, "too close to call"
    # From the last size at which it trails, straight to its lead in the limit.
    crossing = np.interp(0, [mean[last_behind], limits.mean()], [x[last_behind], 0])
    return 1 / crossing, "overtakes (extrapolated)"
