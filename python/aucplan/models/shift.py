"""Compares each column of the new cases with the pilot's ranges."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from ..basics.wording import listed, quoted
from ..classifiers.engine import Floats
from .extremes import Flags
from .ranges import (
    HIGH,
    LOW,
    LOWER_QUARTILE,
    MEDIAN,
    UPPER_QUARTILE,
    Ranges,
    histogram,
    percentiles,
)

if TYPE_CHECKING:
    import pandas as pd

_CHANCE = 0.001  # shared among the features
_FEWEST_PATIENTS = 5  # fewer may well agree in a value, or all lack it
_NEARLY_ALL = 0.8
_RESCALED = 5  # times the pilot's spread, or a fifth of it
_WORTH_SHOWING = 0.25  # standard deviations
_SAMPLED_CASES = 5000
_NORMAL_WIDTH = 3.29  # standard deviations from the 5th percentile to the 95th


def usual_range(cuts: Sequence[float]) -> str:
    # Enough digits to tell the ends apart, as in a timestamp or a pH.
    width = cuts[HIGH] - cuts[LOW]
    digits = 3 + (int(np.log10(max(abs(cuts[HIGH]) / width, 1))) if 0 < width < np.inf else 3)
    low, high = (f"{float(f'{cuts[end]:.{digits}g}'):.15g}" for end in (LOW, HIGH))
    return f"mostly {low}" if low == high else f"mostly {low} to {high}"


@dataclass(frozen=True, eq=False)
class Shift:
    """Each feature in the pilot and in the new cases."""

    names: Sequence[str]
    before: Floats  # percentiles
    after: Floats
    counts_before: Floats  # histograms on the pilot's percentiles, scaled to count patients
    counts_after: Floats
    is_constant: Flags

    @classmethod
    def of(cls, X: Floats, names: Sequence[str], ranges: Ranges, n_patients: int) -> Shift:
        ordered = np.sort(X[:: -(-len(X) // _SAMPLED_CASES)].T, axis=1)
        cuts, counts = np.array(ranges.percentiles), np.array(ranges.counts, float)
        with np.errstate(all="ignore"):
            return cls(
                names,
                cuts,
                percentiles(ordered),
                counts * ranges.n_patients / counts.sum(axis=1, keepdims=True),
                histogram(ordered, cuts) * min(1, n_patients / ordered.shape[1]),
                ordered[:, 0] == np.fmax.reduce(ordered, axis=1),
            )

    def faults(self, is_category: Flags) -> dict[int, str]:
        """What is wrong with each feature that differs from the pilot's grossly and beyond chance.

        A category has no unit, and is only tested for being missing or constant.
        """
        measured = self.counts_after[:, :-1].sum(axis=1)
        is_constant = self.is_constant & (measured.round() >= _FEWEST_PATIENTS) & self._differs
        is_other_unit = (self._differs & self._is_gross() & ~self.is_constant) | self._is_far(
            measured
        )
        is_other_unit &= ~is_category
        faults = {}
        for at in np.flatnonzero(self.is_empty | is_constant | is_other_unit).tolist():
            if self.is_empty[at]:
                here, there = (
                    self._missing(it)[at] for it in (self.counts_after, self.counts_before)
                )
                fault = f"is missing in {here:.0%} of these cases. In the pilot it was missing in "
                fault += f"{there:.0%}, and"
            elif is_constant[at]:
                fault = f"is {self.after[at, MEDIAN]:.15g} in every case. In the pilot it was"
            else:
                fault = (
                    f"is {usual_range(self.after[at].tolist())}, which suggests another unit or "
                )
                fault += "coding. In the pilot it was"
            faults[at] = (
                f"{quoted(self.names[at])} {fault} {usual_range(self.before[at].tolist())}."
            )
        return faults

    def notes(self, is_category: Flags) -> list[str]:
        """Names the largest shifts, of those that are twice their standard error."""
        n, m = (it[:, :-1].sum(axis=1).clip(1) for it in (self.counts_before, self.counts_after))
        size = np.where(is_category, 0, np.nan_to_num(np.abs(self._in_deviations)))
        size[(m.round() < _FEWEST_PATIENTS) | (size < 2 * np.sqrt(1 / n + 1 / m))] = 0
        shown = [
            f"{quoted(self.names[at])} is {usual_range(self.after[at].tolist())} and was "
            f"{usual_range(self.before[at].tolist())} ({self._in_deviations[at]:+.1f} SD)"
            for at in np.argsort(-size, kind="stable")[:3]
            if size[at] >= _WORTH_SHOWING
        ]
        notes = [f"The largest shifts from the pilot: {'; '.join(shown)}."] if shown else []
        if differing := [self.names[at] for at in np.flatnonzero(self._differs).tolist()]:
            notes.append(f"These clearly differ from the pilot's: {listed(differing)}.")
        return notes

    def table(self) -> pd.DataFrame:
        import pandas as pd

        columns: dict[str, object] = {"feature": list(self.names)}
        sides = ("pilot_", self.before, self.counts_before), ("", self.after, self.counts_after)
        for prefix, cuts, counts in sides:
            for name, at in ("low", LOW), ("median", MEDIAN), ("high", HIGH):
                columns[prefix + name] = cuts[:, at]
            columns[f"{prefix}missing"] = self._missing(counts)
        return pd.DataFrame(columns | {"shift": self._in_deviations, "differs": self._differs})

    @cached_property
    def is_empty(self) -> Flags:
        """Nearly always missing, and more often than in the pilot."""
        before, after = self._missing(self.counts_before), self._missing(self.counts_after)
        evidence = _evidence(*_with_gaps(self.counts_before), *_with_gaps(self.counts_after))
        are_enough = self.counts_after.sum(axis=1).round() >= _FEWEST_PATIENTS
        return (after >= _NEARLY_ALL) & (after > before) & are_enough & (evidence > self._enough)

    @property
    def _enough(self) -> float:
        return float(np.log(len(self.names) / _CHANCE))

    @cached_property
    def _differs(self) -> Flags:
        """Some run of bins holds another share of the cases. This assumes no distribution."""
        starts, ends = np.array(list(combinations(range(7), 2))).T
        parts = []
        for counts in self.counts_before, self.counts_after:
            up_to = np.pad(counts[:, :-1].cumsum(axis=1), ((0, 0), (1, 0)))
            inside = up_to[:, ends] - up_to[:, starts]
            parts += [inside, up_to[:, -1:] - inside]
        return _evidence(*parts).max(axis=1) > self._enough

    def _is_gross(self) -> Flags:
        """More than hospitals differ by: the middle half has left the pilot's usual range, or the
        spread has changed severalfold, or a yes-or-no column has other codes.
        """
        before, after = self.before.T, self.after.T
        has_left = (after[LOWER_QUARTILE] > before[HIGH]) | (after[UPPER_QUARTILE] < before[LOW])
        with np.errstate(all="ignore"):
            wide, middle = (
                np.log((after[high] - after[low]) / (before[high] - before[low]))
                for low, high in ((LOW, HIGH), (LOWER_QUARTILE, UPPER_QUARTILE))
            )
            middle = np.where(np.isfinite(middle), middle, wide)  # ties can empty the middle half
            least = np.minimum(wide * np.sign(middle), np.abs(middle))
            is_rescaled = np.isfinite(wide) & (least > np.log(_RESCALED))
            outside = self.counts_after[:, [0, -2]].sum(axis=1) / self.counts_after[:, :-1].sum(1)
        is_two_valued = ((before == before[LOW]) | (before == before[HIGH])).all(axis=0)
        is_two_valued &= ~self.counts_before[:, [0, -2]].any(axis=1)
        return has_left | is_rescaled | (is_two_valued & (outside >= 0.2))

    def _is_far(self, n_patients: Floats) -> Flags:
        """Catches a size in centimetres even in one patient, whom no count could single out.

        A positive feature whose usual range spans a factor of four or less is four times outside
        that range in about one patient of 500, or fewer unless its tail is very long.
        """
        low, high = self.before[:, LOW], self.before[:, HIGH]
        least, most = self.after[:, LOW], self.after[:, HIGH]
        is_outside = (least > 0) & ((most < low / 4) | (least / 4 > high))
        is_unlikely = len(self.names) / 500 ** n_patients.round().clip(0, 5) <= 0.02
        return (low > 0) & (low < high) & (high / 4 <= low) & is_outside & is_unlikely

    @cached_property
    def _in_deviations(self) -> Floats:
        """The move of the trimean, which unlike the median follows a feature of few values."""
        with np.errstate(all="ignore"):
            move = (self.after - self.before)[:, LOWER_QUARTILE:HIGH] @ [0.25, 0.5, 0.25]
            deviation = (self.before[:, HIGH] - self.before[:, LOW]) / _NORMAL_WIDTH
            return np.where(deviation > 0, move / deviation, np.nan)

    @staticmethod
    def _missing(counts: Floats) -> Floats:
        return counts[:, -1] / counts.sum(axis=1)


def _with_gaps(counts: Floats) -> tuple[Floats, Floats]:
    return counts[:, -1], counts[:, :-1].sum(axis=1)


def _evidence(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    """The log likelihood ratio against equal shares in 2 x 2 tables: about -log of the p-value."""

    def xlogx(*counts: Floats) -> Floats:
        return np.sum([x * np.log(np.maximum(x, 1e-300)) for x in counts], axis=0)

    return xlogx(a, b, c, d, a + b + c + d) - xlogx(a + b, c + d, a + c, b + d)
