"""The standard dial: a threshold on the network's output (Woods and Bowyer, section III-A)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..basics import checks
from .dial import Dial
from .lookup import output_scores, threshold_lookup
from .network import training


def output_threshold(
    network: Any, X: Any, y: ArrayLike, *, positive: object = None, digits: int | None = None
) -> Dial:
    """A dial that sets a network's sensitivity by moving a threshold on its output.

    Args:
        network: A fitted `aucplan.MLP`, or scikit-learn's `MLPClassifier` with logistic units.
        X: The features of the training cases.
        y: Their labels.
        positive: The positive label, which may be either class of the network.
        digits: Rounds the output to this many decimal places. Woods and Bowyer used 6, at which a
            saturated output ties many cases. By default the threshold is on exact log-odds.

    Returns:
        A `Dial`.

    Examples:
        >>> import aucplan as ap
        >>> X, y = ap.populations.overlapping_gaussians(2).sample(100)
        >>> network = ap.MLP(hidden=3).fit(X, y)
        >>> called = ap.output_threshold(network, X, y).predict(X, sensitivity=0.9)
        >>> int(called[y].sum())
        90
    """
    if digits is not None:
        digits = checks.whole_number("digits", digits, 1, 15)
    given = training(network, X, y, positive)
    log_odds = given.cases.log_odds(np.zeros_like(given.network.biases[0]))
    resolution = 0.0 if digits is None else 10.0**-digits
    table = threshold_lookup(output_scores(log_odds, digits), given.is_positive, resolution)
    return Dial(given.network, table, "threshold", digits, given.positive, given.n_negative)
