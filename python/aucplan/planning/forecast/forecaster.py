"""Reads a best guess and its limits off the paths of one classifier, or of a choice of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtr, stdtrit

from ...classifiers.engine import Floats
from ...resampling.split_half import auc_limits
from ...scores.intervals import Estimate
from .paths import Paths
from .population import PLACES


@dataclass(frozen=True, eq=False)
class Forecaster:
    """A larger study keeps the `chosen` classifier, or takes a rival that has passed it."""

    chosen: Paths
    others: Sequence[Paths] = ()
    _known_leads: dict[tuple[float, float | None], Floats] = field(default_factory=dict, init=False)

    @property
    def size_to_rule_out(self) -> float:
        """The pilot's size from which the smaller class has a patient for each feature. With fewer,
        features can combine in ways that the pilot does not show, so no target is out of reach.
        """
        return self.chosen.level.n_cases * self.chosen.level.width

    def at(self, n_cases: float, level: float, assurance: float | None = None) -> Estimate:
        """The mean over training sets, or the AUC that the share `assurance` of them reach."""
        n_pilot = self.chosen.level.n_cases
        found = _summary(self.chosen, n_cases, level, assurance)
        if n_cases > n_pilot and self.others:
            for rival, lead in zip(self._rivals, self._leads(level, assurance), strict=True):
                found = np.maximum(found, _summary(rival, n_cases, level, assurance) - lead)
        low, value, high = found.tolist()
        if n_cases > n_pilot:
            value, high = max(value, 0), max(high, 0)
        limits = auc_limits(min(low, value), high, self.chosen.level.patients, level)
        return Estimate(float(ndtr(value)), *limits, level)

    def gain(self, n_cases: float, level: float) -> Estimate:
        """From the pilot's size. It is at least the chosen one's, and at most the best rival's."""
        n_pilot = self.chosen.level.n_cases
        now, then = (self.at(size, level).value for size in (n_pilot, n_cases))
        # A forecast that moves towards 0.5 sheds the pilot's luck, which is no gain or loss.
        value = max(then - max(now, 0.5), 0) if n_cases > n_pilot else then - now
        ends = []
        for paths in [self.chosen, *(self._rivals if n_cases > n_pilot else [])]:
            behind = max(now - Forecaster(paths).at(n_pilot, level).value, 0)
            ends.append(_quantiles(paths.gains(n_cases), level) - behind)
        low, high = float(ends[0][0]), float(np.max(ends))
        return Estimate(value, min(low, value), max(high, value), level)

    def _leads(self, level: float, assurance: float | None) -> Floats:
        """By rival: how far its limits and best guess are ahead at the pilot's size."""
        if (level, assurance) not in self._known_leads:
            n_pilot, everyone = self.chosen.level.n_cases, [self.chosen, *self._rivals]
            now = np.array([_summary(it, n_pilot, level, assurance) for it in everyone])
            self._known_leads[level, assurance] = np.maximum(now[1:] - now[0], 0)
        return self._known_leads[level, assurance]

    @cached_property
    def _rivals(self) -> list[Paths]:
        """The pilot put any lead of theirs down to luck, so they start without it."""
        most = self.chosen.level.z
        return [
            replace(it, level=replace(it.level, z=most)) if it.level.z > most else it
            for it in self.others
        ]


def _summary(paths: Paths, n_cases: float, level: float, assurance: float | None) -> Floats:
    found = _quantiles(paths.at(n_cases, assurance), level)
    # At a level further out than the last draw, the limits go on as the measured AUC's do.
    asked, last = stdtrit(paths.level.freedom, [(1 + level) / 2, PLACES[-1]])
    down, up = paths.level.errors
    return found + np.array([-down, 0, up]) * max(asked - last, 0)


def _quantiles(draws: Floats, level: float) -> Floats:
    """The sceptical row's lower limit and median, and the higher of the two upper limits."""
    places = [(1 - level) / 2, 0.5, (1 + level) / 2]
    sceptical, hopeful = (np.interp(places, PLACES, row) for row in np.sort(draws))
    return np.append(sceptical[:2], max(sceptical[2], hopeful[2]))
