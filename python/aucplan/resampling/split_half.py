"""How far a table's hold-out AUC may lie from its population's, judged from disjoint halves.

Repeated splits of one table share their cases, so their spread says nothing of the luck of having
those cases. Two disjoint halves are independent tables, each with about twice the whole's variance.
Errors are on the probit scale, where they depend little on the AUC.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from ..basics import checks
from ..classifiers.engine import Floats
from ..scores.intervals import hybrid_limits
from ..scores.variance import binormal_variance
from .grid import Grid, mean_of_present, standard_error
from .sources import Size
from .splitters import HoldOut

HALVINGS, SPLITS = 24, 10  # by default: divisions into two halves, and splits of each half


def half_grid(whole: Grid, splitters: Sequence[Any], halvings: int, splits: int) -> Grid:
    """Trials that train on the same share of each half as hold-out `splitters` do of the whole."""
    source = whole.source.halved()
    sizes = (np.array([splitter.size for splitter in splitters]) + 1) // 2
    sizes = np.maximum(np.minimum(sizes, np.array(source.counts) - 1), 1)
    halved = [HoldOut((negatives, positives)) for negatives, positives in sizes.tolist()]
    halves = 2 * checks.whole_number("halvings", halvings, 4, 10_000)
    splits = checks.whole_number("half_splits", splits, 2, 10_000)
    return Grid(source, whole.name, whole.procedure, halved, halves, splits, whole.metric)


def deviations(halves: Floats) -> Floats:
    """For each halving, an error such as the whole table's. `halves` is by half and split."""
    means = mean_of_present(halves, axis=-1)
    return (means[..., ::2] - means[..., 1::2]) / 2


def sampling_variance(halves: Floats) -> Floats:
    """The variance of the whole table's mean, less what comes of having few splits."""
    noise = mean_of_present(standard_error(halves, axis=-1) ** 2, axis=-1) / 2
    return np.fmax(mean_of_present(deviations(halves) ** 2, axis=-1) - noise, 0)


def probit(auc: Any, counts: Size) -> Any:
    """Finite even at 0 and 1, which count as half a pair of cases short."""
    edge = 0.5 / (counts[0] * counts[1])
    return ndtri(np.clip(auc, edge, 1 - edge))


def probit_rate(auc: float, counts: Size) -> float:
    """The probit's derivative at this AUC."""
    return math.sqrt(2 * math.pi) * math.exp(probit(auc, counts) ** 2 / 2)


def marker_error(auc: float, counts: Size) -> float:
    """The standard error of the probit of a fixed marker's AUC."""
    level = float(ndtr(probit(max(auc, 0.5), counts)))
    return math.sqrt(binormal_variance(level, *counts, spread=1)) * probit_rate(level, counts)


def probit_error(splits: Floats, halves: Floats, counts: Size) -> float:
    """The standard error of the probit of the mean of `splits`, a table's hold-out AUCs.

    It is at least that of a fixed marker measured on the same cases.
    """
    auc, half_auc = (float(mean_of_present(aucs.ravel(), 0)) for aucs in (splits, halves))
    fixed = marker_error(auc, counts) ** 2
    sampling = np.fmax(sampling_variance(halves) * probit_rate(half_auc, counts) ** 2, fixed)
    noise = np.nan_to_num(standard_error(splits.ravel())) * probit_rate(auc, counts)
    return math.sqrt(sampling + noise**2)


def critical_t(level: float, halvings: int) -> float:
    return float(stdtrit(freedom(halvings), (1 + level) / 2))


def freedom(halvings: int) -> int:
    """Halvings of one table overlap, so each is worth half a fresh pair, and more than the default
    number add little.
    """
    return min(halvings, HALVINGS) // 2


def paired_margin(splits: Floats, halves: Floats, level: float) -> float:
    """Half the width of the interval for a paired difference in AUC.

    `splits` holds the difference on the whole table, and `halves` on each half and split.
    """
    halvings = len(halves) // 2
    # The variance is estimated as a difference, which is not known more closely than this.
    floor = mean_of_present(deviations(halves) ** 2, axis=-1) * math.sqrt(2 / halvings)
    error = math.hypot(np.fmax(sampling_variance(halves), floor) ** 0.5, standard_error(splits))
    return critical_t(level, halvings) * error


def is_significant(splits: Floats, halves: Floats) -> bool:
    """Whether a paired difference on a table differs from 0 in its population, at the 5% level."""
    return bool(abs(mean_of_present(splits, 0)) > paired_margin(splits, halves, 0.95))


def auc_limits(low: float, high: float, patients: Size, level: float) -> tuple[float, float]:
    """From limits on the probit scale.

    Halves cannot differ where both are perfect, so the lower limit is at most what a perfect
    marker would prove on these patients. The upper one reaches chance, which a classifier attains
    by learning nothing.
    """
    provable = hybrid_limits(1.0, 0.0, *patients, level)[0]
    return min(float(ndtr(low)), provable), max(float(ndtr(high)), 0.5)
