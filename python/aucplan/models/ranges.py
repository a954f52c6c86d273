"""What a model knows of each feature's values in the pilot: a coarse histogram, and limits.

Both are rounded, because the file travels and an exact extreme is one patient's value.
"""

from __future__ import annotations

from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from ..basics.schema import LARGEST, Count, Finite
from ..classifiers.engine import Floats

LOW, LOWER_QUARTILE, MEDIAN, UPPER_QUARTILE, HIGH = range(5)
_PERCENTILES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])


class Ranges(Struct, frozen=True):
    """A row for each of the model's features."""

    n_patients: Annotated[int, Meta(ge=1, le=2**62)]
    percentiles: list[tuple[Finite, Finite, Finite, Finite, Finite]]
    counts: list[tuple[Count, Count, Count, Count, Count, Count, Count]]  # see `histogram`
    limits: list[tuple[Finite, Finite]]  # a value beyond them is taken as impossible
    means: list[Finite]

    def __post_init__(self) -> None:
        if not len(self.percentiles) == len(self.counts) == len(self.limits) == len(self.means):
            raise ValueError("The lists differ in length")
        if not all(map(any, self.counts)):
            raise ValueError("A histogram is empty")


def ranges_of(X: Floats, n_patients: int) -> Ranges:
    ordered = np.sort(X.T, axis=1)
    with np.errstate(all="ignore"):
        exact = percentiles(ordered)
        extremes = ordered[:, 0], np.fmax.reduce(ordered, axis=1)
        cuts = _rounded(exact, extremes[1] - extremes[0])
        limits = _limits(cuts, *extremes)
        means = np.nan_to_num(np.nansum(ordered.T / np.count_nonzero(X == X, axis=0), axis=0))
    rows = [list(map(tuple, part.tolist())) for part in (cuts, histogram(ordered, cuts), limits)]
    return Ranges(n_patients, rows[0], rows[1], rows[2], means.tolist())


def percentiles(ordered: Floats) -> Floats:
    """The 5th, 25th, 50th, 75th and 95th of each sorted row, whose gaps come last.

    Among five values or more, none of them lies beyond the second from the end.
    """
    last = np.maximum(np.count_nonzero(ordered == ordered, axis=1) - 1, 0)[:, None]
    margin = np.minimum(1.5, last / 4)
    at = np.clip(_PERCENTILES * last, margin, last - margin)
    below, above = (
        np.take_along_axis(ordered, way(at).astype(int), 1) for way in (np.floor, np.ceil)
    )
    return below + at % 1 * (above - below)


def histogram(rows: Floats, cuts: Floats) -> NDArray[np.intp]:
    """How many of each row's values are under its first cut, up to each later cut, over the last
    cut, and missing.
    """
    under = [np.count_nonzero(rows < cuts[:, :1], axis=1)]
    under += [np.count_nonzero(rows <= cut[:, None], axis=1) for cut in cuts.T[1:]]
    under += [np.count_nonzero(rows == rows, axis=1), np.full(len(rows), rows.shape[1])]
    return np.diff(np.column_stack(under), prepend=0)


def _rounded(cuts: Floats, whole_range: Floats) -> Floats:
    """To the largest power of ten that fits four times into the spread of the values."""
    spread = whole_range
    for low, high in (LOW, HIGH), (LOWER_QUARTILE, UPPER_QUARTILE):
        spread = np.where(cuts[:, high] > cuts[:, low], cuts[:, high] - cuts[:, low], spread)
    digits = -np.floor(np.log10(spread / 4)).clip(-300, 300).astype(int)
    rounded = [
        [round(cut, n) for cut in row]
        for row, n in zip(cuts.tolist(), digits.tolist(), strict=True)
    ]
    return np.nan_to_num(rounded) + 0.0


def _limits(cuts: Floats, least: Floats, most: Floats) -> Floats:
    """Far enough out that a case from the pilot's population is rarely past any of them.

    So they widen with the number of features, and with the weight of a feature's tail. The
    factors were chosen on the first populations of benches/new_cases.py.
    """
    median, decades = cuts[:, MEDIAN], np.log10(len(cuts))
    furthest = np.maximum(most - median, median - least)
    usual = np.maximum(cuts[:, HIGH] - median, median - cuts[:, LOW])
    # In a normal sample the furthest value is about 1.5 times as far out as the 95th percentile.
    tail = np.where(usual > 0, furthest / (1.5 * usual), 1).clip(1, None)
    reach = _doubling(furthest * 3 * 2.5**decades * tail ** (1.5 + decades / 3), np.ceil)
    # A feature that was never negative, such as a size, cannot go far towards or below zero.
    downward = np.maximum(median - least, 1.5 * (median - cuts[:, LOW]))
    floor = np.minimum(least / 3, least - downward * (0.6 + 0.3 * decades))
    floor = np.where(floor > 0, _doubling(floor, np.floor), -_doubling(-floor, np.ceil))
    low = np.maximum(median - reach, np.where(least >= 0, floor, -np.inf))
    return np.column_stack([low, median + reach]).clip(-LARGEST, LARGEST) + 0.0


def _doubling(values: Floats, way: np.ufunc) -> Floats:
    """Rounds to a power of two, which hides the extreme that a limit was worked out from."""
    return 2.0 ** way(np.log2(values))
