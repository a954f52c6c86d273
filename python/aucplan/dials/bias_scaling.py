"""The dial that moves the first hidden layer's biases (Woods and Bowyer, section III-B)."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..basics import checks
from ..parallel import scheduler
from .dial import Dial
from .lookup import Lookup, concatenated, threshold_lookup
from .network import Training, training

_HANDOVERS = 16  # rows tried, each side of the trained point, for the output bias to take over
_WORTHWHILE = 0.001  # the gain in training area for which it takes over early


def bias_scaling(
    network: Any,
    X: Any,
    y: ArrayLike,
    moves: str = "shift",
    *,
    positive: object = None,
    steps: int | None = 1000,
) -> Dial:
    """A dial that sets a network's sensitivity by moving the biases of its first hidden layer.

    The output bias finishes any end of the curve that the hidden biases cannot reach. Under
    "shift", in a network of several hidden layers, it also takes over where they do worse than it.

    Args:
        network: A fitted `aucplan.MLP`, or scikit-learn's `MLPClassifier` with logistic units.
        X: The features of the training cases.
        y: Their labels.
        moves: "scale" multiplies each bias by a factor, as Woods and Bowyer do. "shift" adds to
            it, which also moves a bias near zero.
        positive: The positive label, which may be either class of the network.
        steps: With more positive cases than this, the search visits this many evenly spaced
            sensitivities. Otherwise, or with None, it gains one true positive at a time.

    Returns:
        A `Dial`.

    Examples:
        >>> import aucplan as ap
        >>> X, y = ap.populations.overlapping_gaussians(2).sample(100)
        >>> network = ap.MLP(hidden=3).fit(X, y)
        >>> called = ap.bias_scaling(network, X, y).predict(X, sensitivity=0.9)
        >>> int(called[y].sum())
        90
    """
    moves = checks.one_of("moves", moves, ("shift", "scale"))
    if steps is not None:
        steps = checks.whole_number("steps", steps)
    given = training(network, X, y, positive)
    n_positive = int(given.is_positive.sum())
    levels = min(steps or n_positive, n_positive) + 1
    targets = np.linspace(0, n_positive, levels).round().astype(np.int64)
    shifts, true_positives, false_positives = given.cases.search(
        given.is_positive, moves == "scale", targets.tolist(), scheduler.cancel_flag()
    )
    rows = len(shifts)
    found = Lookup(np.array(true_positives), np.array(false_positives), shifts, np.zeros(rows))
    finished = _finisher(found, given, targets)
    first, last = 0, rows - 1
    # Above a second hidden layer a node can raise some cases and lower others, and stepping its
    # bias greedily can then ruin the curve.
    if moves == "shift" and len(given.network.biases) > 2:
        trained = int(np.flatnonzero(~shifts.any(axis=1))[-1])
        first = _handover(first, trained, lambda row: finished(row, trained).area(given.n_negative))
        last = _handover(last, trained, lambda row: finished(first, row).area(given.n_negative))
    return Dial(given.network, finished(first, last), moves, None, given.positive, given.n_negative)


def _finisher(
    found: Lookup, given: Training, targets: NDArray[np.int64]
) -> Callable[[int, int], Lookup]:
    """Gives the table of a range of found rows, extended to 0% and 100% by the output bias."""

    @cache
    def by_output(row: int) -> Lookup:
        shifts = found.shifts[row]
        table = threshold_lookup(given.cases.log_odds(shifts), given.is_positive)
        table = table.take(np.unique(np.searchsorted(table.true_positives, targets)))
        return replace(table, shifts=np.tile(shifts, (len(table.thresholds), 1)))

    def finished(first: int, last: int) -> Lookup:
        parts = [found.take(np.arange(first, last + 1))]
        if found.true_positives[first] + found.false_positives[first] > 0:
            parts.insert(0, by_output(first).take(by_output(first).thresholds >= 0))
        if found.true_positives[last] < targets[-1]:
            parts.append(by_output(last).take(by_output(last).thresholds < 0))
        return concatenated(*parts).rising()

    return finished


def _handover(end: int, trained: int, area: Callable[[int], float]) -> int:
    """The row furthest from the trained one whose area is about as good as any."""
    rows = dict.fromkeys(np.linspace(end, trained, _HANDOVERS).round().astype(int).tolist())
    areas = {row: area(row) for row in rows}
    return next(row for row in rows if areas[row] >= max(areas.values()) - _WORTHWHILE)
