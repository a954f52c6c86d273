"""Populations that could have given the pilot, drawn from their posterior if it holds a signal.

In each set of statistics, every standardised difference of class means is normal about 0, and a few
also have a large effect of either sign. A grid holds the number of those few, and the distance
between the classes that is due to them (sparse) and to all (diffuse). The large effects are of one
size, because for a given distance those are the hardest for a pilot to see.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logsumexp, softmax

from ...classifiers.engine import Floats
from ...data.dataset import Dataset
from .evidence import Statistics, evidence

DRAWS = 1000
PLACES = (np.arange(DRAWS) + 0.5) / DRAWS  # evenly spread quantiles, which need fewer draws

# Mahalanobis distances, from none to an AUC of 1. The prior is half-normal, with a scale at which
# the best AUC is 0.92, so that it is nearly flat over those that medical studies report.
_DISTANCES, _PRIOR_SCALE = np.append(0, np.geomspace(0.05, 8, 30)), 2.0
_MOST_SPARSE = 100  # more effects than this, or than a quarter of all, behave as diffuse ones
# The prior chance of no sparse effect, and again of no diffuse one. Single features are taken to
# hold some of each, however little. Curved boundaries are rarer.
_COMPONENTS_ABSENT, _FEATURES_ABSENT, _PRODUCTS_ABSENT = 0.5, 0.0, 0.8
_BIN = 0.1  # of z
_ROUNDING = 1e-9


class Effects(NamedTuple):
    """`worth` independent differences, by draw. All have the variance `small`, and the share
    `sparse` of them have the mean `large` or its negative.
    """

    worth: float
    noise: float  # the variance of each one's estimate from the whole pilot
    sparse: Floats
    small: Floats
    large: Floats

    def only_in(self, draws: np.ndarray) -> "Effects":
        return self._replace(small=self.small * draws, large=self.large * draws)


class Posterior(NamedTuple):
    linear: list[Effects]
    second_order: list[Effects]
    log_bayes_factor: float  # of such a signal, against none


class Populations:
    """They are fitted when first asked for."""

    def __init__(self, data: Dataset, seed: int) -> None:
        self.data, self.seed = data, seed

    @cached_property
    def posterior(self) -> Posterior:
        random, found = np.random.default_rng(self.seed), evidence(self.data)
        components, for_components = _fitted(found.components, _COMPONENTS_ABSENT, random)
        features, for_features = _fitted(found.features, _FEATURES_ABSENT, random)
        contrasts, for_contrasts = _fitted(found.contrasts, _FEATURES_ABSENT, random)
        products, for_products = _fitted(found.products, _PRODUCTS_ABSENT, random)
        # The two accounts of the linear signal start at even odds, and each draw follows one.
        accounts = np.array([for_components + for_features, for_contrasts])
        is_contrast = random.permutation(PLACES) < expit(accounts[1] - accounts[0])
        linear = [it.only_in(~is_contrast) for it in components + features]
        linear += [it.only_in(is_contrast) for it in contrasts]
        return Posterior(linear, products, float(logsumexp(accounts, b=0.5)) + for_products)


def mixture(share: Floats, large: Floats) -> list[tuple[Floats, Floats]]:
    """The share and the mean of each kind of effect."""
    return [(1 - share, 0 * large), (share / 2, large), (share / 2, -large)]


def _fitted(
    found: Statistics, absent: float, random: np.random.Generator
) -> tuple[list[Effects], float]:
    """The draws, unless the set is empty, and the logarithm of their Bayes factor."""
    if not found.worth:
        return [], 0.0
    bins, tallies = np.unique(np.round(np.abs(found.z) / _BIN), return_counts=True)
    # Correlated statistics count for as many independent ones as they are worth.
    count = max(found.worth, 1)
    z, weights = bins * _BIN, tallies * count / len(found.z)
    numbers = np.geomspace(1, np.clip(count / 4, 1, _MOST_SPARSE), 5)
    # In units of the noise, in which a z statistic has variance 1 + its effect's.
    squares, chances = _DISTANCES**2 / found.noise, _prior(absent)
    sparse, diffuse, number = (it.reshape(-1, 1) for it in np.meshgrid(squares, squares, numbers))
    prior = np.repeat(np.outer(chances, chances), len(numbers)) / len(numbers)
    share, small = number / max(count, 2), diffuse / count
    large = np.sqrt(sparse / (share * count))
    kinds, means = np.swapaxes(mixture(share, large), 0, 1)
    by_kind = np.log(kinds) - ((z - means) ** 2 / (1 + small) + np.log1p(small) - z**2) / 2
    with np.errstate(divide="ignore"):
        joint = np.logaddexp.reduce(by_kind) @ weights + np.log(prior)
    cells = np.searchsorted(softmax(joint).cumsum(), random.permutation(PLACES))

    # A few effects do not sum to what their cell implies. So draw their sum of squares, from a
    # gamma with its posterior mean and variance, and scale the effects to that.
    chance, kept = softmax(by_kind[:, cells], axis=0), small[cells] / (1 + small[cells])
    centre = (means[:, cells] + kept * (z - means[:, cells])) ** 2  # squared; the variance is kept
    second = (chance * (centre + kept)).sum(axis=0)
    fourth = (chance * (centre**2 + 6 * kept * centre + 3 * kept**2)).sum(axis=0)
    mean, spread = second @ weights, np.maximum((fourth - second**2) @ weights, _ROUNDING)
    implied, scale = (sparse + diffuse)[cells, 0], np.zeros(DRAWS)
    some = (implied > 0) & (mean > _ROUNDING)
    scale[some] = random.gamma(mean[some] ** 2 / spread[some], spread[some] / mean[some])
    scale[some] *= found.noise / implied[some]
    drawn = share[cells, 0], scale * small[cells, 0], np.sqrt(scale) * large[cells, 0]
    return [Effects(count, found.noise * found.used, *drawn)], float(logsumexp(joint))


def _prior(absent: float) -> Floats:
    # The grid is even in the logarithm, so each point's cell is as wide as its distance.
    present = _DISTANCES[1:] * np.exp(-((_DISTANCES[1:] / _PRIOR_SCALE) ** 2) / 2)
    return np.append(absent, (1 - absent) * present / present.sum())
