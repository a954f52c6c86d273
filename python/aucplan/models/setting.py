"""The one setting of a dial at which a model decides."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..basics.errors import InputError
from ..classifiers.engine import Floats
from ..dials.dial import Dial
from ..dials.network import Network


@dataclass(frozen=True, eq=False)
class Setting:
    """A model keeps no more of its dial, each row of which marks one positive training case."""

    network: Network
    shifts: Floats
    threshold: float

    def __post_init__(self) -> None:
        if self.shifts.shape != self.network.biases[0].shape:
            raise InputError("The dial's shifts do not fit its network.")

    @classmethod
    def of(cls, dial: Dial, sensitivity: float) -> Setting:
        shifts, thresholds = dial.lookup.interpolate([sensitivity])
        return cls(dial.network, shifts[0], float(thresholds[0]))

    def rounded(self) -> Setting:
        """Unrounded, it may lie exactly at one patient's score, and tell that patient's label."""
        return Setting(
            self.network, self.shifts.round(2), float(np.floor(self.threshold * 50) / 50)
        )

    def predict(self, cases: Floats) -> NDArray[np.bool_]:
        return self.network.on(cases).log_odds(self.shifts) >= self.threshold
