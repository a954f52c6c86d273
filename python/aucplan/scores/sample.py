"""Cases with their markers, from the other forms in which users have them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..basics import checks, limits
from ..basics.errors import InputError
from ..basics.labels import binary_labels
from ..basics.per_case import check_aligned, group_codes, refuse_missing
from .classes import fits_float64, marker, score_array

POOLS = ("max", "mean")


@dataclass(frozen=True)
class Sample:
    """A row for each case, or for `counts` cases alike. In `markers`, higher means positive."""

    labels: NDArray[np.bool_]
    markers: Sequence[NDArray[Any]]
    is_negated: Sequence[bool]
    groups: NDArray[np.int64] | None = None
    counts: NDArray[np.int64] | None = None

    @classmethod
    def of(
        cls,
        y: ArrayLike,
        markers: Mapping[str, ArrayLike],
        lower_is_positive: Sequence[object],
        positive: object,
        groups: ArrayLike | None,
        counts: ArrayLike | None,
    ) -> Sample:
        """Checks users' input. The keys of `markers` name them in messages."""
        check_aligned(y=y, groups=groups, counts=counts, **markers)
        labels, arrays = np.ascontiguousarray(binary_labels(y, positive)), []
        for (what, scores), is_lower in zip(markers.items(), lower_is_positive, strict=True):
            checks.flag("lower_is_positive", is_lower)
            array = marker(scores, len(labels), what)
            refuse_missing(what, array)
            arrays.append(_negated(array) if is_lower else array)
        return cls(
            labels,
            arrays,
            list(map(bool, lower_is_positive)),
            None if groups is None else group_codes(groups, len(labels)),
            None if counts is None else _checked_counts(counts, len(labels), len(arrays)),
        )

    @property
    def has_both_classes(self) -> bool:
        return bool(self.labels.any() and not self.labels.all())

    def take(self, rows: NDArray[np.intp]) -> Sample:
        return Sample(
            self.labels[rows],
            [scores[rows] for scores in self.markers],
            self.is_negated,
            None if self.groups is None else np.unique(self.groups[rows], return_inverse=True)[1],
            None if self.counts is None else self.counts[rows],
        )

    def units(self, pool: str | None) -> Sample:
        """A row for each case or, with `pool`, for each patient."""
        cases = self
        if self.counts is not None:
            uncounted = Sample(self.labels, self.markers, self.is_negated, self.groups)
            cases = uncounted.take(np.arange(len(self.labels)).repeat(self.counts))
        if pool is None:
            return cases
        checks.one_of("pool", pool, POOLS)
        if cases.groups is None:
            raise InputError("Pooling needs each case's patient. Give `groups` (--groups) too.")
        order, sizes = cases.groups.argsort(kind="stable"), np.bincount(cases.groups)
        starts = sizes.cumsum() - sizes
        if pool == "max":
            markers = [np.maximum.reduceat(scores[order], starts) for scores in cases.markers]
        else:
            markers = [_means(scores, cases.groups, sizes) for scores in cases.markers]
        return Sample(np.logical_or.reduceat(cases.labels[order], starts), markers, self.is_negated)


def _checked_counts(counts: ArrayLike, n: int, n_markers: int) -> NDArray[np.int64]:
    values = score_array(counts, n, "counts")
    refuse_missing("counts", values)
    values = values.astype(np.float64)
    if values.ndim != 1:
        raise InputError(f"Give one count for each row, not an array of shape {values.shape}.")
    if len(bad := values[(values < 0) | (values != values.round()) | np.isinf(values)]):
        raise InputError(f"Counts of cases are whole numbers from 0, but one is {bad[0]:g}.")
    limits.require_counted(values, n_markers)
    return values.astype(np.int64)


def _negated(scores: NDArray[Any]) -> NDArray[Any]:
    """Subtracting from 0 makes no negative zero. Integers change type, so as not to wrap round."""
    if scores.dtype.kind == "f":
        return 0 - scores
    return 0 - scores.astype(np.float64 if fits_float64(scores) else object)


def _means(scores: NDArray[Any], groups: NDArray[np.int64], sizes: NDArray[np.intp]) -> Any:
    """Summed in order of size, so that patients with the same scores tie whatever the row order."""
    order = scores.argsort()
    means = np.bincount(groups[order], scores[order].astype(np.float64)) / sizes
    if np.isnan(means).any():
        raise InputError('A patient has scores of both infinities, so no mean. Use pool="max".')
    return means
