"""Reads the label of each case, and leaves out the rows of neither class."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..basics.checks import several
from ..basics.errors import InputError
from ..basics.labels import LabelSet, binary_labels, in_either_class
from ..basics.per_case import is_missing
from ..basics.wording import counted, listed, quoted
from ..tables.numerals import readings
from ..tables.table import Cells, Table
from .values import NO_VALUE, categories, key, refuse_gaps

_MOST_LABELS = 1000
_MOST_COUNTED = 5
_OTHER_ROWS = (
    "To leave out the rows of neither class, name the negative class with `negative` (--negative)."
)
_NO_OUTCOME = re.compile(
    r"pending|excluded|withdrawn|tbd|unk|lost( to .*)?|not (yet )?(known|available|done|assessed)"
)
_NINES = re.compile(r"-?9+")
_GRADE = re.compile(r"\d+|\b[ivx]+(?=[a-c]?\b)")


@dataclass(frozen=True)
class Labels:
    y: NDArray[np.bool_]
    positive: tuple[str, ...]
    negative: tuple[str, ...]
    is_case: NDArray[np.bool_] | None = None
    """Which of the rows given are in either class, if `negative` left some out."""
    left_out: str = ""
    """A sentence that counts those."""

    @classmethod
    def of(cls, y: Any, positive: object, negative: object = None) -> "Labels":
        if negative is None:
            is_positive = binary_labels(y, positive)
            is_negative = ~is_positive
        else:
            is_positive, is_negative = in_either_class(y, positive, negative)
        values = np.asarray(y).ravel()
        high, low = (
            tuple(sorted(map(str, set(values[it].tolist())))) for it in (is_positive, is_negative)
        )
        is_case = is_positive | is_negative
        return cls(is_positive, high, low).of_cases(is_case, values[~is_case].tolist())

    def of_cases(self, is_case: NDArray[np.bool_], others: list[Any]) -> "Labels":
        """Without the rows of neither class, whose labels are `others`."""
        if not others:
            return self
        counts = Counter("no label" if is_missing(it) else quoted(it) for it in others)
        parts = [f"{count:,} with {label}" for label, count in counts.most_common(_MOST_COUNTED)]
        rest = ", and others" if len(counts) > _MOST_COUNTED else ""
        note = f"Left out {counted(len(others), 'row')} of neither class: {', '.join(parts)}{rest}."
        return replace(self, y=self.y[is_case], is_case=is_case, left_out=note)

    def leave_out_others(self, table: Table) -> None:
        if self.is_case is not None:
            table.keep_rows(self.is_case)
            table.notes.append(self.left_out)


def read_labels(
    table: Table,
    column: int,
    positive: object,
    missing: Sequence[str] = (),
    negative: object = None,
) -> Labels:
    """With `negative`, the rows of neither class are taken out of the table, and noted there."""
    name = quoted(table.names[column])
    cells = table.cells(column)
    if len(cells.values) > _MOST_LABELS:
        raise InputError(
            f"The label column {name} has {len(cells.values):,} different values, such as "
            f"{listed(cells.values, 3)}. Give the column that holds each case's class."
        )
    cells = categories(cells)
    positive, negative = (_typed_labels(given, cells) for given in (positive, negative))
    if negative is None:
        if len(cells.values) > 2:  # of two labels, "-" or "unknown" is a class
            unknown = {*NO_VALUE, *map(key, missing)} - set(map(key, several(positive)))
            unknown -= {"-"} if "+" in cells.values else set()
            cells = cells.keeping([key(value) not in unknown for value in cells.values])
        refuse_gaps(table, column, cells, "label", _OTHER_ROWS)
    if len(cells.values) < 2:
        found = f"is {listed(cells.values)}" if cells.values else "is missing"
        raise InputError(
            f"Both positive and negative cases are needed, but every label in {name} {found}."
        )
    sides = LabelSet(cells.values, key, f"The label column {name} holds").choose(positive, negative)
    if negative is None:
        _refuse_strays(table, column, cells, list(map(key, cells.values)), list(map(key, sides[0])))
    y, is_negative = (cells.spread([it in side for it in cells.values], False) for side in sides)
    is_case = y | is_negative
    others = [cells.values[code] if code >= 0 else None for code in cells.codes[~is_case]]
    labels = Labels(y, tuple(sides[0]), tuple(sides[1])).of_cases(is_case, others)
    labels.leave_out_others(table)
    return labels


def _typed_labels(given: object, cells: Cells) -> list[Any] | None:
    """The text "1,2" is two labels, unless it is one label's very text."""
    keys, labels = set(map(key, cells.values)), []
    for value in several(given):
        is_list = isinstance(value, str) and (bool(readings(value)) or key(value) not in keys)
        parts = [part for part in value.split(",") if part.strip()] if is_list else []
        labels += parts or [value]
    return labels or None


def _refuse_strays(
    table: Table, column: int, cells: Cells, keys: list[str], chosen: list[str]
) -> None:
    """Whatever is not positive is negative, so a mistyped label would silently change class."""
    if len(set(keys) - set(chosen)) < 2:
        return
    is_number = np.array([bool(readings(text)) for text in keys])
    n = len(cells.codes)
    are_numbers = cells.counts[is_number].sum() >= 0.9 * n
    for index, text in enumerate(keys):
        is_rare = cells.counts[index] <= max(1, 0.02 * n)
        is_no_outcome = _NO_OUTCOME.fullmatch(text) or _NINES.fullmatch(text)
        if text in chosen or not (is_rare or is_no_outcome):
            continue
        if is_number[index]:  # a 9 or an 11 among 0 and 1
            gaps = sorted(abs(float(text) - float(it)) for it in np.array(keys)[is_number])
            is_far_code = bool(is_no_outcome) and all(gap > 2 for gap in gaps[1:])
            is_slip = is_far_code or (len(gaps) == 3 and gaps[1] != 1)
        else:
            is_word = are_numbers and not text[:1].isdigit()
            is_slip = bool(is_no_outcome) or is_word or any(_alike(text, it) for it in chosen)
        if is_slip:
            raise InputError(
                f"{table.place(cells.first_row(index), column)} holds "
                f"{quoted(cells.values[index])}, which looks like "
                f"{'no class at all' if is_no_outcome else 'a slip'} and would count as negative. "
                f"The labels are {listed(cells.values, 10)}. Correct it, or add it to "
                f"`positive`. {_OTHER_ROWS}"
            )


def _alike(text: str, positive: str) -> bool:
    if _GRADE.findall(positive) and _GRADE.findall(text) != _GRADE.findall(positive):
        return False
    is_within = len(positive) > 2 and positive in text
    return (
        is_within
        or positive.startswith(text)
        or SequenceMatcher(None, text, positive).ratio() > 0.74
    )


def describe(name: str, label: str | None, labels: Labels, groups: NDArray[np.int64] | None) -> str:
    """The opening of a summary: the cases in each class, and the patients."""
    y = labels.y
    patients = "each taken as its own patient"
    if groups is not None:
        patients = f"from {counted(groups.max() + 1, 'patient')}"
    column = "" if label is None else f"{quoted(label)} is "
    return (
        f"{name}: {counted(len(y), 'case')}, {patients}.\n"
        f"  {y.sum():,} positive ({column}{listed(labels.positive)}) "
        f"and {(~y).sum():,} negative ({listed(labels.negative)})."
    )
