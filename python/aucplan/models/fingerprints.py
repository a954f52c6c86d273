"""Recognises the pilot's rows in another table, without holding them.

A fingerprint is a hash of a few of a row's values, each rounded to a grid. It is cut so short that
the rows which fit it outnumber the real one about a thousand to one, so that trying every possible
row does not find the patients. Rows too coarse for that are hashed only in runs of several. No
identifier or label is hashed, and the fingerprints are sorted, which hides the order of the rows.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ..classifiers.engine import Floats
from .keys import Key, grid_cells, last_places, run_hashes

_DECOY_BITS = 10  # what a fingerprint leaves unsaid of its row
_SURE_BITS, _LEAST_BITS = 24, 8  # a stranger's row matches once in 2^this
_ROW_BITS, _RUN_BITS = 52, 96  # the information that a key's grids aim to keep
_COLUMNS_IN_KEY, _COLUMNS_TRIED = (8, 24), 200
_FEW_VALUES = 10  # such a column could be guessed by someone who knows the rest of the row
_MOST_HASHES = 20_000  # past this, one key must do


def keys_of(X: Floats, names: Sequence[str], used: Sequence[int]) -> list[Key]:
    """Keys on up to four separate sets of columns, so that an edited cell spoils only one.

    The first two are of the `used` columns where those suffice, since a table may hold no others.
    """
    spread = np.linspace(0, X.shape[1] - 1, _COLUMNS_TRIED).astype(int).tolist()
    used = list(used)[:: -(-len(used) // _COLUMNS_TRIED)]
    tried = list(dict.fromkeys([*used, *spread]))
    columns = {at: _Column.of(names[at], X[:, at]) for at in tried}
    fine = [at for at in tried if columns[at].n_values > _FEW_VALUES]
    keys: list[Key] = []
    for pool in used, used, tried, tried:
        taken = {name for key in keys for name in key.features}
        free = [columns[at] for at in fine if at in pool and names[at] not in taken]
        keys += _row_keys(free, _SURE_BITS)
        if keys and sum(len(key.hashes) for key in keys) + len(X) > _MOST_HASHES:
            break
    return (
        keys
        or _row_keys([columns[at] for at in fine], _LEAST_BITS)
        or _run_keys(list(columns.values()))
    )


@dataclass(frozen=True, eq=False)
class _Column:
    name: str
    values: Floats
    n_values: int
    resolution: float  # how finely it was measured
    width: float  # about eight standard deviations
    ranks: Floats  # centred, of length 1

    @classmethod
    def of(cls, name: str, values: Floats) -> _Column:
        is_measured = ~np.isnan(values)
        halved = values[is_measured] / 2  # so that no difference overflows
        distinct, which, counts = np.unique(halved, return_inverse=True, return_counts=True)
        ranks = np.zeros(len(values))
        ranks[is_measured] = (counts.cumsum() - counts / 2)[which] - len(which) / 2
        quartiles = distinct[[len(distinct) // 4, len(distinct) * 3 // 4]].tolist()
        gap = 2 * float(np.diff(distinct).min(initial=1e300))
        if len(distinct) >= 0.95 * len(which):  # with so few ties, the grain is finer than any gap
            gap = max(gap / 16, min(gap, float(last_places(distinct * 2).min())))
        width = min(max(6 * (quartiles[1] - quartiles[0]), gap, 1e-300), 1e300)
        return cls(name, values, len(distinct), gap, width, ranks / (np.linalg.norm(ranks) or 1))

    @cached_property
    def richness(self) -> float:
        """Favours many values, few gaps, and a spread that is not all in the last digits."""
        measured = self.values[~np.isnan(self.values)]
        is_robust = self.width > np.quantile(np.abs(measured), 0.5, method="lower") / 20
        return (
            math.log1p(self.n_values) * len(measured) / len(self.values) / (1 if is_robust else 4)
        )

    def step(self, bits: float) -> float:
        return 2.0 ** math.floor(math.log2(max(self.width / 2**bits, self.resolution / 2)))

    def surprise(self, step: float) -> Floats:
        """How many bits it takes to guess each row's cell, from how crowded its neighbours are."""
        is_measured, bits = ~np.isnan(self.values), np.zeros(len(self.values))
        values = self.values[is_measured]
        ordered, n = np.sort(values), len(values)
        first, end = (np.searchsorted(ordered, values, side) for side in ("left", "right"))
        low, high = (first - math.isqrt(n)).clip(0), (end + math.isqrt(n)).clip(None, n) - 1
        with np.errstate(all="ignore"):
            cells = (ordered[high] - ordered[low]) / max(step, self.resolution) + 1
            share = np.maximum((high - low) / cells, end - first - 2) / n
            bits[is_measured] = -np.log2(share.clip(2.0**-20, 1))
        return bits


def _independent(columns: list[_Column], most: int) -> list[tuple[_Column, float]]:
    """Columns that say little of each other, each with the bits that the earlier ones give away."""
    residuals = np.array([it.ranks for it in columns])
    chosen: list[tuple[_Column, float]] = []
    richness = np.array([it.richness for it in columns])
    while len(chosen) < min(most, len(columns)):
        unexplained = np.einsum("ij,ij->i", residuals, residuals).round(9)  # so that ties are ties
        best = int(np.argmax(np.where(unexplained < 0.1, 0, unexplained * richness)))
        if unexplained[best] < 0.1:  # as good as derived from the others
            break
        chosen.append((columns[best], -0.5 * math.log2(unexplained[best])))
        residuals -= np.outer(residuals @ residuals[best] / unexplained[best], residuals[best])
    return chosen


def _gridded(
    chosen: list[tuple[_Column, float]], bits: float
) -> tuple[list[float], Floats, Floats]:
    """The steps that keep about `bits` of each value; the cells; and the surprise of each cell."""
    steps = [column.step(bits + lost) for column, lost in chosen]
    cells = grid_cells(np.column_stack([column.values for column, _ in chosen]), np.array(steps))
    surprise = [it.surprise(step) - lost for (it, lost), step in zip(chosen, steps, strict=True)]
    return steps, cells, np.column_stack(surprise).clip(0)


def _row_keys(columns: list[_Column], least_bits: int) -> list[Key]:
    """None, unless nearly every row can be told from a stranger's with `least_bits` to spare."""
    if not (offered := _independent(columns, _COLUMNS_IN_KEY[-1])):
        return []
    to_count = math.log2(len(columns[0].values))
    # Few columns and a coarse grid come first, since a table saved with fewer digits spoils the
    # fewest of those fingerprints.
    finest = 15 if least_bits == _SURE_BITS else 17
    n_columns = sorted({min(len(offered), most) for most in _COLUMNS_IN_KEY})
    grids = [*range(_ROW_BITS // n_columns[0], finest, 3), finest]
    for n, bits in product(n_columns, grids):
        steps, cells, surprise = _gridded(chosen := offered[:n], bits)
        sayable = surprise.sum(axis=1) - _DECOY_BITS
        if np.quantile(sayable, 0.02) >= to_count + _SURE_BITS:
            break
    needed = np.clip(np.median(sayable) - 6, to_count + least_bits, to_count + _SURE_BITS)
    if len(rows := np.flatnonzero(sayable >= needed)) < 0.9 * len(cells):
        return []
    # The most ordinary rows need shorter hashes, which do no harm where there are few. A row that
    # is far easier to guess, such as one of zeros, gets none.
    is_rest = sayable < needed
    rest = np.flatnonzero(is_rest & (sayable >= np.log2(is_rest.sum() + 1) + _SURE_BITS / 2))
    most = to_count + _SURE_BITS
    return [
        _key(chosen, steps, cells, it, it + 1, int(min(sayable[it].min(), most)))
        for it in (rows, rest)
        if len(it)
    ]


def _run_keys(columns: list[_Column]) -> list[Key]:
    if not (chosen := _independent(columns, _COLUMNS_IN_KEY[-1])):
        return []
    steps, cells, surprise = _gridded(chosen, 10)
    surprise[1:] *= cells[1:] != cells[:-1]  # as in a sorted table, or a patient's several rows
    by_row = surprise.sum(axis=1)
    run = math.ceil(_RUN_BITS / max(by_row.mean(), _RUN_BITS / 500))
    starts = np.arange(max(len(cells) // run, 1)) * run
    ends = np.append(starts[1:], len(cells))
    length = int(math.log2(len(cells))) + _SURE_BITS
    is_safe = np.add.reduceat(by_row, starts) >= length + _DECOY_BITS
    starts, ends = starts[is_safe], ends[is_safe]
    return [_key(chosen, steps, cells, starts, ends, length)] if len(starts) else []


def _key(
    chosen: list[tuple[_Column, float]],
    steps: list[float],
    cells: Floats,
    starts: NDArray[np.intp],
    ends: NDArray[np.intp],
    bits: int,
) -> Key:
    hashes = np.unique(run_hashes(cells, starts, ends, bits)).tolist()
    names = [it.name for it, _ in chosen]
    places = [float(last_places(it.values).min()) for it, _ in chosen]
    return Key(names, steps, places, np.unique(ends - starts).tolist(), bits, hashes)
