"""The dial that moves the first hidden layer's biases (Woods and Bowyer, section III-B)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from .dial import Dial
from .network import Training, training
from .table import Table, joined, threshold_table


def bias_scaling(
    network: Any,
    X: Any,
    y: ArrayLike,
    moves: str = "shift",
    *,
    positive: object = None,
    steps: int | None = 1000,
) -> Dial:
    """A dial that moves the first-layer biases, searched on the training cases `X` and `y`.

    `network` is a fitted `aucplan.MLP`, or scikit-learn's `MLPClassifier` with logistic units.
    `moves="scale"` multiplies each bias by a factor, as the paper does; "shift" adds to it, which
    also moves a bias near zero. The search gains or drops one true positive at a time, unless there
    are more than `steps` of them: then it visits that many evenly spaced sensitivities.
    """
    moves = checks.one_of("moves", moves, ("shift", "scale"))
    if steps is not None:
        steps = checks.whole_number("steps", steps)
    given = training(network, X, y, positive)
    n_positive = int(given.is_positive.sum())
    targets = np.linspace(0, n_positive, min(steps or n_positive, n_positive) + 1).round()
    shifts, true_positives, false_positives = given.cases.search(
        given.is_positive, moves == "scale", targets.astype(int).tolist()
    )
    found = Table(
        np.array(true_positives), np.array(false_positives), shifts, np.zeros(len(shifts))
    )
    return Dial.trained(given, _finished(found, given, targets).rising(), moves)


def _finished(found: Table, given: Training, targets: ArrayLike) -> Table:
    """Extends a table to any end that hidden biases did not reach, by moving the output bias."""

    def from_row(row: int) -> Table:
        shifts = found.shifts[row]
        table = threshold_table(given.cases.log_odds(shifts), given.is_positive, shifts)
        return table.take(np.unique(np.searchsorted(table.true_positives, targets)))

    parts = [found]
    if found.true_positives[0] + found.false_positives[0] > 0:
        low = from_row(0)
        parts.insert(0, low.take(low.thresholds >= 0))
    if found.true_positives[-1] < given.is_positive.sum():
        high = from_row(-1)
        parts.append(high.take(high.thresholds < 0))
    return joined(*parts)
