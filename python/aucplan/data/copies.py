"""Tells copies of a row from rows that match by chance."""

import numpy as np
from numpy.typing import NDArray

from ..basics.per_case import group_codes

_BY_CHANCE = 0.01  # of the matches that are called copies, at most this share is expected by chance
_MOST_FEATURES = 32
_PLACEHOLDER = 0.15  # a row that makes up more of the table, such as all zeros, is not one case
_ROUNDING = 0.01  # of the middle 80% of a feature's values
_NEIGHBOURS, _MOST_ROWS = 8, 2000


def fingerprints(matrix: NDArray[np.float64]) -> NDArray[np.uint64]:
    """A hash of each row of a C-ordered matrix: its 32-bit halves times random 64-bit weights."""
    halves = matrix.view(np.uint32)
    weights = np.random.PCG64(0).random_raw(halves.shape[1])
    return np.einsum("ij,j->i", halves, weights)


def originals(X: NDArray[np.float64]) -> NDArray[np.intp] | None:
    """For each row, the first row that it is a copy of, or itself. None if there are no copies."""
    copied = _exact_originals(X)
    if len(X) > _MOST_ROWS or not (pairs := _rounded_pairs(X)).size:
        return copied
    groups = np.arange(len(X)) if copied is None else copied
    later = np.arange(len(X))
    np.minimum.at(later, pairs.max(axis=0), pairs.min(axis=0))
    groups = groups_with_copies(groups, later)
    return np.unique(groups, return_index=True)[1][groups]


def _rounded_pairs(X: NDArray[np.float64]) -> NDArray[np.intp]:
    """Pairs of rows that differ only as if one had been saved with fewer digits.

    Where rows come so close by chance, many more come nearly as close, and then none is a copy.
    """
    X = X[:, :: -(-X.shape[1] // _MOST_FEATURES)]
    ordered, last = np.sort(X, axis=0), np.count_nonzero(X == X, axis=0) - 1
    low, high = (ordered[at, np.arange(X.shape[1])] for at in (last // 10, last - last // 10))
    with np.errstate(all="ignore"):
        scaled = (X - low) / np.where(high > low, high - low, 1e-9)
        order = np.nansum(scaled.clip(-1, 2), axis=1).argsort(kind="stable")
        pairs = np.hstack([[order[:-lag], order[lag:]] for lag in range(1, _NEIGHBOURS + 1)])
        gaps = np.abs(np.subtract(*np.nan_to_num(scaled, nan=1e9)[pairs]))
    widest, is_inexact = gaps.max(axis=1), np.count_nonzero(gaps, axis=1) >= 4
    is_close = is_inexact & (widest <= _ROUNDING)
    is_near = is_inexact & (widest <= 10 * _ROUNDING)
    # If even the last neighbours are near, the near pairs were not all counted.
    are_all_seen = is_near[len(is_near) + _NEIGHBOURS - len(X) :].sum() < len(X) / 10
    are_apart = are_all_seen and 2 * is_close.sum() > is_near.sum()
    return pairs[:, is_close & are_apart]


def _exact_originals(X: NDArray[np.float64]) -> NDArray[np.intp] | None:
    hashes = fingerprints(X)
    if np.diff(np.sort(hashes)).all():
        return None
    _, first, pattern, sizes = np.unique(
        hashes, return_index=True, return_inverse=True, return_counts=True
    )
    # Matches that each different row should have by chance. Each is shared between two rows.
    expected = len(X) * _probabilities(X, first, sizes) / 2
    is_match = (sizes > 1) & (sizes <= max(5, _PLACEHOLDER * len(X)))
    # As in Benjamini and Hochberg's procedure: from the rarest row on, as far as chance stays rare.
    order = expected.argsort(kind="stable")
    is_beyond = expected[order].cumsum() <= _BY_CHANCE * is_match[order].cumsum()
    if not is_beyond.any():
        return None
    is_copied = is_match & (expected <= expected[order][is_beyond].max())
    return np.where(is_copied[pattern], first[pattern], np.arange(len(X)))


def _probabilities(
    X: NDArray[np.float64], rows: NDArray[np.intp], sizes: NDArray[np.intp]
) -> NDArray[np.float64]:
    """The chance that another case has the values of each of `rows`, which stand `sizes` times.

    Each feature's value is given the one earlier feature that makes it likeliest, since a stage
    follows from a size. A row's own copies do not count towards its chance.
    """
    columns = X[rows, :: -(-X.shape[1] // _MOST_FEATURES)].T
    codes = [np.unique(column, return_inverse=True)[1] for column in columns]

    def others(code: NDArray[np.intp]) -> NDArray[np.float64]:
        if code.max() > 4 * len(code):  # too sparse to count by position
            code = np.unique(code, return_inverse=True)[1]
        return np.asarray(np.bincount(code, sizes)[code] - sizes, np.float64)

    counts = list(map(others, codes))
    chance = np.ones(len(rows))
    for at, code in enumerate(codes):
        alone = likeliest = (counts[at] + 1) / (len(X) - sizes + 2)
        for earlier in range(at):
            both = others(codes[earlier] * (code.max() + 1) + code)
            likeliest = np.maximum(likeliest, (both + alone) / (counts[earlier] + 1))
        chance *= likeliest
        if len(X) ** 2 * chance.max() < _BY_CHANCE:
            break
    return chance


def groups_with_copies(
    patients: NDArray[np.int64] | None, copied: NDArray[np.intp]
) -> NDArray[np.int64]:
    """The smallest groups that hold each patient, and each row with its copies, whole."""
    groups = np.arange(len(copied)) if patients is None else patients
    parent = np.arange(groups.max() + 1)

    def root(group: int) -> int:
        while parent[group] != group:
            parent[group] = parent[parent[group]]
            group = parent[group]
        return group

    for row in np.flatnonzero(groups != groups[copied]):
        parent[root(groups[row])] = root(groups[copied[row]])
    while (parent != parent[parent]).any():
        parent = parent[parent]
    return group_codes(parent[groups], len(groups))
