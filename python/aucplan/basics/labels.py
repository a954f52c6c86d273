"""Turns users' labels into booleans.

Every rule on which label is positive lives here, for arrays, tables, dials and saved models.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .checks import suggestion
from .errors import InputError
from .per_case import distinct_values, is_missing, one_per_case, where_missing
from .wording import joined, option, quoted

_MOST_LISTED = 8


def _itself(label: Any) -> Any:
    return label


@dataclass(frozen=True)
class LabelSet:
    """The different labels of a study, among which `positive` and `negative` choose."""

    labels: Sequence[Any]
    key: Callable[[Any], Any] = _itself
    """Equal for two spellings of one label."""
    opening: str = "The labels are"

    def choose(self, positive: object, negative: object = None) -> tuple[list[Any], list[Any]]:
        """The positive labels and the negative ones: by default, all the others."""
        if len(self.labels) < 2:
            found = (
                f"every label is {_listed(self.labels)}" if self.labels else "there are no cases"
            )
            raise InputError(f"Both positive and negative cases are needed, but {found}.")
        negatives = [] if negative is None else self._named("negative", negative)
        positives = (
            self._implied(negatives) if positive is None else self._named("positive", positive)
        )
        if both := [label for label in positives if label in negatives]:
            raise InputError(f"`positive` and `negative` both name {_listed(both)}.")
        others = [label for label in self.labels if label not in positives]
        if not others:
            raise InputError(
                f"`positive` names every label ({_listed(self.labels)}). Leave one out."
            )
        spellings = set(map(_folded, positives))
        alike = [label for label in others if _folded(label) in spellings]
        if alike and len(self.labels) > 2 and not negatives:
            raise InputError(
                f"The label {_listed(alike)} looks like the positive label {_listed(positives)} "
                "but would count as negative. Spell them alike, or give every spelling in "
                "`positive`."
            )
        return positives, negatives or others

    @property
    def _held(self) -> str:
        return f"{self.opening} {_listed(self.labels)}."

    def _implied(self, negatives: list[Any]) -> list[Any]:
        """The one label that is not negative, or 1 beside 0 or -1. Nothing else is guessed."""
        rest = [label for label in self.labels if label not in negatives]
        if negatives and len(rest) == 1:
            return rest
        one, lows = self.key(1), (self.key(0), self.key(-1))
        pair = negatives + [it for it in rest if not negatives or _is_number(self.key(it))]
        if {*map(self.key, pair)} in [{low, one} for low in lows] and (
            ones := [label for label in rest if self.key(label) == one]
        ):
            return ones
        example = option("positive", str((rest or self.labels)[-1]))
        raise InputError(f"{self._held} Say which is the positive class, as in {example}.")

    def _named(self, role: str, given: Any) -> list[Any]:
        is_several = isinstance(given, Iterable) and not isinstance(given, str | bytes)
        values = list(given) if is_several else [given]
        if not values:
            raise InputError(f"`{role}` is empty. {self._held}")
        keys = [self.key(label) for label in self.labels]
        absent = [it for it in values if is_missing(it) or self.key(it) not in keys]
        # A small table may lack one of several grades, but an absent word is more likely a typo.
        if len(absent) < len(values):
            absent = [it for it in absent if is_missing(it) or not _is_number(self.key(it))]
        if absent:
            hint = suggestion(str(absent[0]), map(str, self.labels))
            raise InputError(f"No case has the {role} label {_listed(absent)}. {self._held}{hint}")
        wanted = list(map(self.key, values))
        return [label for label, key in zip(self.labels, keys, strict=True) if key in wanted]


def binary_labels(y: ArrayLike, positive: object = None) -> NDArray[np.bool_]:
    """True where `y` is `positive`: one value or several. Every other label is negative.

    Only booleans, 0/1 and -1/1 may go without `positive`.
    """
    labels = one_per_case("labels", y)
    if positive is None and labels.dtype.kind in "biuf":
        is_positive = labels if labels.dtype.kind == "b" else labels == 1
        n_positive = np.count_nonzero(is_positive)
        if 0 < n_positive < len(labels) and (
            is_positive is labels
            or np.count_nonzero(labels) == n_positive
            or np.count_nonzero(labels == -1) == len(labels) - n_positive
        ):
            return is_positive
    return _among(labels, LabelSet(distinct_values("labels", labels)).choose(positive)[0])


def in_either_class(
    y: ArrayLike, positive: object, negative: object
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which cases are positive, and which negative. Any other label, or none, is neither."""
    labels = one_per_case("labels", np.ma.getdata(y) if np.ma.isMaskedArray(y) else y)
    is_known = ~where_missing(labels)
    if np.ma.isMaskedArray(y):
        is_known &= ~np.ma.getmaskarray(y).ravel()
    known = labels[is_known]
    sides = np.zeros((2, len(labels)), dtype=bool)
    chosen = LabelSet(distinct_values("labels", known)).choose(positive, negative)
    sides[:, is_known] = [_among(known, side) for side in chosen]
    return sides[0], sides[1]


def positive_among(
    y: ArrayLike, trained: Sequence[Any], key: Callable[[Any], Any] = _itself
) -> list[Any]:
    """The labels of new cases that a model's positive labels, `trained`, stand for.

    New cases may lack some of them, or come marked True and False, as in `Dataset.y`.
    """
    labels = one_per_case("labels", y)
    keys = [key(label) for label in trained]
    if labels.dtype.kind == "b" and not {"True", "False"} & set(map(str, trained)):
        if 0 in trained:  # which Python takes for False
            raise InputError(
                "The positive label is 0, but y holds True and False. Say which of them "
                "marks the positive cases with `positive`."
            )
        return [True]
    return [label for label in distinct_values("labels", labels) if key(label) in keys] or list(
        trained
    )


def _among(labels: NDArray[Any], chosen: list[Any]) -> NDArray[np.bool_]:
    is_chosen = np.zeros(len(labels), dtype=bool)
    for label in chosen:
        is_chosen |= labels == label
    return is_chosen


def _is_number(key: object) -> bool:
    return isinstance(key, Real) or str(key).lstrip("-").replace(".", "", 1).isdecimal()


def _folded(label: object) -> str:
    return str(label).strip().casefold()


def _listed(values: Sequence[Any]) -> str:
    shown = [quoted(v) if isinstance(v, str) else str(v) for v in values[:_MOST_LISTED]]
    if len(values) > _MOST_LISTED:
        shown.append(f"{len(values) - _MOST_LISTED:,} more")
    return joined(shown)
