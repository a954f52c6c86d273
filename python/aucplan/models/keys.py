"""A set of fingerprints of the pilot's rows, and the search for them in another table."""

import hashlib
import math
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from ..basics.schema import LARGEST, Count
from ..classifiers.engine import Floats

_OFFSET = 0.381966  # keeps round numbers off the grid's lines, where the last digit would decide
_CHANCE = 0.001
_MOST_TRIES = 500_000  # beyond one for each row, in a table that has lost digits


class Search(NamedTuple):
    is_known: NDArray[np.bool_]
    """The rows that are the pilot's; none, if so few match that it may be chance."""
    is_blurred: NDArray[np.bool_]
    """The rows that have lost too many digits to be looked for."""


class Key(Struct, frozen=True):
    """The fingerprints of the pilot on one set of features."""

    features: Annotated[list[str], Meta(min_length=1)]
    steps: list[Annotated[float, Meta(gt=0, le=LARGEST)]]
    places: list[Annotated[float, Meta(ge=0, le=1)]]  # the last decimal place of each
    runs: Annotated[list[Annotated[int, Meta(ge=1, le=1000)]], Meta(min_length=1, max_length=2)]
    bits: Annotated[int, Meta(ge=1, le=62)]
    hashes: Annotated[list[Count], Meta(min_length=1)]

    def __post_init__(self) -> None:
        if not len(self.steps) == len(self.places) == len(self.features):
            raise ValueError("Each feature needs one step and one place")

    def search(self, X: Floats) -> Search:
        cells, rows, is_blurred = self._candidates(X)
        is_known, found = np.zeros(len(X), bool), set()
        for length in self.runs:
            starts = np.arange(len(cells) - length + 1)
            hashes = run_hashes(cells, starts, starts + length, self.bits)
            is_match = np.isin(hashes, self.hashes)
            is_known[rows[starts[is_match, None] + np.arange(length)]] = True
            found.update(hashes[is_match].tolist())
        k, chance = len(found), self.chance_matches(len(cells))
        # Chernoff's bound on the chance of k matches or more.
        is_sure = k > chance and k * math.log(k / chance) - k + chance > -math.log(_CHANCE)
        return Search(is_known & is_sure, is_blurred)

    def chance_matches(self, n_rows: int) -> float:
        """How many of the fingerprints so many strangers' rows are expected to match."""
        return len(self.hashes) * -math.expm1(-n_rows * len(self.runs) / 2**self.bits)

    def _candidates(self, X: Floats) -> tuple[Floats, NDArray[np.intp], NDArray[np.bool_]]:
        """Each row's cells and, where columns have fewer decimals than in the pilot, all those
        from which it may have been rounded. With them, the row of each, and the rows with too many.
        """
        places, steps = last_places(X), np.array(self.steps)
        # One value in ten ends in 0 by chance, so none counts as rounder than most of its column.
        usual = np.quantile(np.where(np.isnan(X), 0, places), 0.8, axis=0, method="lower")
        places = np.minimum(places, usual)
        blur = np.where(places > self.places, places / 2, 0)
        low, high = grid_cells(X - blur, steps), grid_cells(X + blur, steps)
        with np.errstate(all="ignore"):
            widths = np.nan_to_num(high - low) + 1
            counts = widths.prod(axis=1)
        most = min(_CHANCE * 2**self.bits / len(self.hashes), _MOST_TRIES / len(X))
        is_blurred = counts > (max(most, 1) if self.runs == [1] else 1)
        low[is_blurred], widths[is_blurred] = grid_cells(X[is_blurred], steps), 1
        counts = widths.prod(axis=1).astype(np.intp)
        rows = np.arange(len(X)).repeat(counts)
        cells, rest = low[rows], np.arange(len(rows)) - (counts.cumsum() - counts)[rows]
        for column in np.flatnonzero((widths > 1).any(axis=0)):
            rest, offset = np.divmod(rest, widths[rows, column])
            cells[:, column] += offset
        return cells, rows, is_blurred


def last_places(values: Floats) -> Floats:
    """0.01 for a value with two decimals, 1 for a whole number or a gap, 0 past six decimals."""
    places = np.zeros(values.shape)
    with np.errstate(all="ignore"):
        for n in range(6, -1, -1):
            places[(values.round(n) == values) | np.isnan(values)] = 10.0**-n
    return places


def grid_cells(X: Floats, steps: Floats) -> Floats:
    """A gap becomes 0.5, which is no cell's number."""
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(
            np.where(np.isnan(X), 0.5, np.floor(X / steps + _OFFSET)), "<f8"
        )


def run_hashes(
    cells: Floats, starts: NDArray[np.intp], ends: NDArray[np.intp], bits: int
) -> NDArray[np.int64]:
    content, row = cells.tobytes(), cells.shape[1] * 8
    spans = zip((starts * row).tolist(), (ends * row).tolist(), strict=True)
    digests = b"".join(hashlib.sha256(content[start:end]).digest()[:8] for start, end in spans)
    return (np.frombuffer(digests, ">u8") >> (64 - bits)).astype(np.int64)
