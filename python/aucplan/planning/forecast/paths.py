"""One classifier's possible learning curves, on the probit scale.

Each starts from an AUC that the pilot's measurement allows, and rises as a drawn population's does.
There are two rows of them. `SCEPTICAL` allows that there may be no signal, and `HOPEFUL`, which
gives the upper limit, does not.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.special import expit, ndtr, ndtri, stdtrit

from ...classifiers.engine import Floats
from .level import Level
from .population import PLACES, Populations
from .rules import Rule, probits

SCEPTICAL, HOPEFUL = 0, 1

# The prior chance that the features hold no signal at all. It is the least that keeps the mean
# forecast on noise within 0.03 of one half. More would lower the forecast of a faint signal.
_NO_SIGNAL = 1 / 3
# The chance that a signal has a form which the populations lack, so that only the hold-out AUC can
# show it.
_OTHER_FORM = 1 / 4
# The populations are only a model of the table. This is the error of the logarithm of a gain.
_MODEL_ERROR = 0.3
_MOST_EXPLAINED = 1 / 3  # a larger R^2 widened the intervals and covered no more
_NODES_PER_DOUBLING, _LAST_NODE = 2, 40  # a million times the pilot stands for endless cases


@dataclass(frozen=True, eq=False)
class Paths:
    level: Level
    populations: Populations
    rules: list[Rule]
    _nodes: dict[int, Floats] = field(default_factory=dict, init=False)

    def at(self, n_cases: float, assurance: float | None = None) -> Floats:
        """By row and draw: the mean over training sets, or what the share `assurance` reach."""
        times = n_cases / self.level.n_cases
        z = self._start + self._gains(times)
        if times > 1:  # the part of the measured AUC that was luck fades
            z -= (self._start - self._true_start) * (1 - 1 / times)
        if assurance is None:
            return z
        # A linear rule's separation is D cos(a), with a the angle of its weights to the best ones.
        # By the delta method its variance is (1/n0 + 1/n1) L (1 - L) (1 - L/2), where L = cos^2(a).
        # Having to estimate the covariance too multiplies that by about 1 + z^2 / 2.
        limit = self._true_start + self._gains(math.inf)
        learnt = np.divide(z, limit, np.zeros_like(z), where=(z > 0) & (limit > 0)).clip(0, 1) ** 2
        noise = sum(1 / count for count in self.level.patients) / times * (1 + z**2 / 2)
        return z - ndtri(assurance) * np.sqrt(noise / 2 * learnt * (1 - learnt) * (1 - learnt / 2))

    def gains(self, n_cases: float) -> Floats:
        """In AUC, from the pilot's size. Levels and populations are not paired here, or the
        largest gains would always meet the least room for them.
        """
        then, now = (self._gains(times) for times in (n_cases / self.level.n_cases, 1))
        start = self._true_start[:, self._shuffled(3).argsort()]
        return np.where(self._is_noise, 0, ndtr(start + then) - ndtr(start + now))

    def _gains(self, times: float) -> Floats:
        rise = self._model_errors * self._rise(times)
        return np.where(self._is_noise & (times > self.level.sizes[-1]), 0, rise)

    def _rise(self, times: float) -> Floats | float:
        trained = self.level.sizes[-1]
        if times <= trained:
            return self.level.change(times)
        if times <= 1:
            return self._node(0) * math.log(times / trained) / math.log(1 / trained)
        node, part = divmod(min(_NODES_PER_DOUBLING * math.log2(times), _LAST_NODE), 1)
        return (1 - part) * self._node(int(node)) + part * self._node(int(node) + 1)

    def _node(self, node: int) -> Floats:
        if node not in self._nodes:
            times = 2 ** (node / _NODES_PER_DOUBLING)
            ideal = np.choose(self._rule, self._probits(times))
            rise = ideal - self._ideal + self._shortfall * (1 - self.level.sizes[-1] / times)
            rise[HOPEFUL] = np.maximum(rise[HOPEFUL], self._unexplained_slope * math.log(times))
            self._nodes[node] = rise
        return self._nodes[node]

    def _probits(self, times: float) -> Floats:
        """By rule, row and draw. A few features that are independent in the whole population, as
        causes are, correlate negatively within each class. That divides D^2 by 1 - R^2. A pilot
        cannot see it, so the hopeful row assumes it.
        """
        z = np.array([probits(self.populations, rule, times) for rule in self.rules])
        selects = np.array([[rule.selects] for rule in self.rules])
        negatives, positives = self.level.patients
        explained = 2 * z**2 * negatives * positives / (negatives + positives) ** 2
        return np.stack([z, z / np.sqrt(1 - selects * explained.clip(0, _MOST_EXPLAINED))], axis=1)

    @cached_property
    def _by_rule(self) -> Floats:
        return self._probits(self.level.sizes[-1])

    @cached_property
    def _rule(self) -> np.ndarray:
        """In each population, the one that comes nearest to the measured AUC."""
        return np.abs(self._by_rule - self.level.z).argmin(axis=0)

    @cached_property
    def _ideal(self) -> Floats:
        return np.choose(self._rule, self._by_rule)

    @cached_property
    def _start(self) -> Floats:
        """Both rest on the same cases, so a stronger population goes with a higher AUC."""
        level, t = self.level, stdtrit(self.level.freedom, PLACES)
        ranks = np.where(self._is_noise, -1, self._ideal).argsort(kind="stable").argsort()
        return level.z + (t * np.where(t < 0, *level.errors))[ranks]

    @cached_property
    def _true_start(self) -> Floats:
        """No classifier is worse than chance on average, nor better where there is no signal."""
        return np.where(self._is_noise, 0, np.maximum(self._start, 0))

    @cached_property
    def _is_noise(self) -> np.ndarray:
        log_factor = np.logaddexp(
            math.log(1 - _OTHER_FORM) + self.populations.posterior.log_bayes_factor,
            math.log(_OTHER_FORM) + self.level.log_bayes_factor,
        )
        chance = expit(math.log(_NO_SIGNAL / (1 - _NO_SIGNAL)) - log_factor)
        return self._shuffled(2) < np.array([[chance], [0]])

    def _shuffled(self, stream: int) -> Floats:
        return np.random.default_rng([self.populations.seed, stream]).permutation(PLACES)

    @cached_property
    def _model_errors(self) -> Floats:
        return np.exp(_MODEL_ERROR * ndtri(self._shuffled(1)))

    @cached_property
    def _shortfall(self) -> Floats:
        """What it lacks of its rule for want of cases, which fades as 1/N. That shows as
        overfitting, and Chan et al. put the limit about midway between the two curves.
        """
        return np.clip(self._ideal - np.maximum(self._start, 0), 0, self.level.overfit / 2)

    @cached_property
    def _unexplained_slope(self) -> float:
        """A classifier that clearly beats its rule has found a signal of some other form. The
        upper limit then follows its own curve, by log N.
        """
        level = self.level
        if np.quantile(self._start, 0.025) <= np.median(self._ideal[SCEPTICAL]):
            return 0.0
        return level.last_doubling / math.log(2)
