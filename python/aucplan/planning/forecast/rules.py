"""How much of a population's effects a classifier learns, by the theory of an idealised rule.

The rule weights each feature by its estimated difference of means, soft-thresholded. With weights w
and true differences d, its squared separation is (sum w d)^2 / sum w^2. With no threshold that is
D^4 / (D^2 + p (1/n0 + 1/n1)), for p features and a distance D between the classes.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from ...classifiers.engine import Floats
from ...resampling.procedures import Procedure
from .population import DRAWS, Effects, Populations, mixture

_THRESHOLDS = (1, 1.5, 2, 2.5, 3, 4)  # in standard errors; a rule that selects takes the best


class Rule(NamedTuple):
    selects: bool
    curves: bool
    pace: float = 1.0  # what each case is worth to it


# By a classifier's `learns`. A forest or a network does not know the boundary's form, and on the
# development populations needed about four times the cases of a rule that does.
_RULES = {
    "linear": Rule(selects=False, curves=False),
    "sparse": Rule(selects=True, curves=False),
    "quadratic": Rule(selects=False, curves=True),
    "flexible": Rule(selects=False, curves=True, pace=0.25),
}


def rules_of(procedure: Procedure) -> list[Rule]:
    """Those that it may follow: any of them, for a classifier that does not say."""
    rules = [_RULES[name] for name in procedure.learns or _RULES]
    selects = procedure.selector is not None
    return [rule._replace(selects=rule.selects or selects) for rule in rules]


def probits(populations: Populations, rule: Rule, times: float) -> Floats:
    """The probit of the rule's AUC in each population, trained on so many `times` the pilot."""
    linear, second_order, _ = populations.posterior
    thresholds = _THRESHOLDS if rule.selects else (0,)
    squared = np.zeros(DRAWS)
    for effects in linear + second_order * rule.curves:
        squared += _separation(effects, effects.noise / (times * rule.pace), thresholds)
    return np.sqrt(squared / 2)


def _separation(effects: Effects, noise: float, thresholds: tuple[float, ...]) -> Floats:
    threshold, sd = np.reshape(thresholds, (-1, 1)) * np.sqrt(noise), np.sqrt(effects.small + noise)
    product, square = np.zeros((2, len(thresholds), len(sd)))
    for share, mean in mixture(effects.sparse, effects.large):
        # By symmetry, the negative weights add as much as the positive ones.
        cut = (threshold - mean) / sd
        tail, density = ndtr(-cut), np.exp(-(cut**2) / 2) / np.sqrt(2 * np.pi)
        product += 2 * share * (mean * sd * (density - cut * tail) + effects.small * tail)
        square += 2 * share * sd**2 * ((1 + cut**2) * tail - cut * density)
    return effects.worth * (product**2 / square).max(axis=0)
