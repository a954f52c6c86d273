"""What a pilot measured of one classifier, and how far that may be wrong."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import log_ndtr, ndtr

from ...classifiers.engine import Floats
from ...curves.curve import HOLDOUT, RESUB, Curve
from ...resampling.sources import Size, Source
from ...resampling.split_half import freedom, marker_error, probit, probit_error

# The probit of a signal of unknown form is half-normal, with a scale at which the AUC is 0.69.
_OTHER_SCALE = 0.5
_LUCK = 0.5  # in doublings of the cases; it brought sparse development populations up to coverage


@dataclass(frozen=True, eq=False)
class Level:
    """What the pilot measured of a classifier, as probits."""

    z: float  # at the largest of `sizes`, less the optimism of having chosen
    error: float
    freedom: int
    sizes: Floats  # training cases, as shares of the pilot
    holdout: Floats  # at each of them
    overfit: float  # resubstitution less hold-out, at the largest
    n_cases: int
    patients: Size
    width: float  # features for each patient of the smaller class

    @classmethod
    def of(cls, curve: Curve, halves: Floats, source: Source, optimism: float) -> Level:
        holdout, resub = probit(curve.mean[:, [HOLDOUT, RESUB]], source.counts).T
        fitted = ~np.isnan(holdout)
        return cls(
            float(holdout[-1] - optimism),
            probit_error(curve.aucs[-1, ..., HOLDOUT], halves, source.counts),
            freedom(len(halves) // 2),
            (curve.n_positive + curve.n_negative)[fitted] / source.n_cases,
            holdout[fitted],
            max(float(resub[-1] - holdout[-1]), 0),
            source.n_cases,
            source.patients,
            source.n_features / min(source.patients),
        )

    def change(self, times: float) -> float:
        """From the largest size to a smaller one. Below the smallest, z^2 is in proportion to N."""
        z = np.interp(math.log(times), np.log(self.sizes), self.holdout)
        return float(z * math.sqrt(min(times / self.sizes[0], 1)) - self.holdout[-1])

    @property
    def last_doubling(self) -> float:
        """What the second half of the training cases added."""
        return max(-self.change(self.sizes[-1] / 2), 0)

    @cached_property
    def errors(self) -> Floats:
        """Downwards and upwards. Luck acts on training too, which the halves of a wide pilot
        learn too little to show. Lucky cases count as more cases, which matters on a steep curve.
        Unlucky ones double the variance where the resubstitution AUC is all overfitting.
        """
        overfitted = self.overfit / (max(self.z, 0) + self.overfit) if self.overfit else 0
        missed = min(self.width, 1)
        least = marker_error(ndtr(self.z), self.patients) * math.sqrt(1 + missed * overfitted)
        return np.hypot([self.error, max(self.error, least)], missed * _LUCK * self.last_doubling)

    @property
    def log_bayes_factor(self) -> float:
        """Of a signal against none, from the hold-out AUC alone."""
        share = _OTHER_SCALE / math.hypot(_OTHER_SCALE, self.error)
        t = share * self.z / self.error
        return math.log(2 * share * self.error / _OTHER_SCALE) + t**2 / 2 + log_ndtr(t)
