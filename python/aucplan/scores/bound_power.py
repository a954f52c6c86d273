"""The cases with which a measure's interval lies above a bound, with a stated probability."""

from __future__ import annotations

import math
from bisect import bisect_left
from statistics import NormalDist

import numpy as np

from ..basics.errors import InputError
from .intervals import boundary, critical_z, hybrid_limits
from .planned import FEWEST_FOR_AUC, MOST_CASES, class_sizes
from .variance import binormal_variance


def _too_many(expected: float, bound: float) -> InputError:
    return InputError(
        f"Telling {expected} from {bound} would take over {MOST_CASES:,} cases of one class. "
        "Lower the bound or the power."
    )


def cases_for_auc(
    expected: float, bound: float, power: float, level: float, ratio: float, spread: float
) -> tuple[int, float]:
    """The size of the smaller class, and its power."""
    normal = NormalDist()

    def power_at(smaller: int) -> float:
        n, m = class_sizes(smaller, ratio)

        def succeeds(observed: float) -> bool:
            variance = binormal_variance(observed, n, m, spread)
            return hybrid_limits(observed, variance, n, m, level)[0] > bound

        if not succeeds(1.0):
            return 0.0
        # The observed AUC is close to normal on the probit scale.
        least = normal.inv_cdf(min(boundary(succeeds, 1.0, bound), 1 - 1e-15))
        probit = normal.inv_cdf(expected)
        sd = math.sqrt(binormal_variance(expected, n, m, spread)) / normal.pdf(probit)
        # Its mean there is probit x sqrt(1 + sd^2). It is skewed, and its median is about halfway.
        return normal.cdf((probit * (1 + sd**2) ** 0.25 - least) / sd)

    sizes = range(FEWEST_FOR_AUC, MOST_CASES + 1)
    index = bisect_left(sizes, power, key=power_at)
    if index == len(sizes):
        raise _too_many(expected, bound)
    return sizes[index], power_at(sizes[index])


def cases_for_rate(expected: float, bound: float, power: float, level: float) -> tuple[int, float]:
    """Exact binomial power is a sawtooth in n: this is the n from which it stays high enough."""
    from scipy.stats import binom

    def deviation(rate: float) -> float:
        return math.sqrt(rate * (1 - rate))

    gap = expected - bound
    z_power = NormalDist().inv_cdf(power)
    rough = ((critical_z(level) * deviation(bound) + z_power * deviation(expected)) / gap) ** 2
    if rough > MOST_CASES:
        raise _too_many(expected, bound)
    # The teeth span a few steps of one case in the rate, that is, a few times 1 / gap cases.
    reach = math.ceil(20 / gap + 0.05 * rough)
    if reach > 4 * MOST_CASES:
        raise _too_many(expected, bound)
    sizes = np.arange(max(1, int(rough) - reach), int(rough) + reach)
    powers = binom.sf(binom.isf((1 - level) / 2, sizes, bound), sizes, expected)
    first = np.flatnonzero(powers < power).max(initial=-1) + 1
    return int(sizes[first]), float(powers[first])
