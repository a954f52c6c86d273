"""Reads the patient or the site of each case from its column."""

import re

import numpy as np
from numpy.typing import NDArray

from ..basics.errors import InputError
from ..basics.per_case import group_codes
from ..basics.wording import quoted
from ..tables.names import Names, fold
from ..tables.table import Cells, Table
from .values import refuse_gaps

NO_SUBGROUP = "(missing)"


def split_groups(names: Names, groups: str | int, role: str = "groups") -> tuple[int, str | None]:
    """The column and the pattern in "COLUMN" or "COLUMN:PATTERN". Names may hold colons."""
    if isinstance(groups, str) and not names.named(groups) and ":" in groups:
        colons = [index for index, character in enumerate(groups) if character == ":"]
        at = next((index for index in colons[::-1] if names.named(groups[:index])), colons[0])
        return names.find(groups[:at], role), groups[at + 1 :]
    return names.find(groups, role), None


def identifier_text(cell: object) -> str:
    return f"{cell:.0f}" if isinstance(cell, float) and cell.is_integer() else str(cell).strip()


def patient_key(text: str) -> str:
    """The same for P01 and p01, and for 7, 007 and 7.0."""
    number = text.removesuffix(".0")
    if number.isdigit():
        return number.lstrip("0") or "0"
    return text.lower() if text.isascii() and text.isalnum() else fold(text) or text


def read_groups(table: Table, column: int, pattern: str | None) -> NDArray[np.int64]:
    """Each case's patient, numbered from 0."""
    return read_members(table, column, pattern, "groups", "patient")[0]


def read_members(
    table: Table, column: int, pattern: str | None, role: str, what: str
) -> tuple[NDArray[np.int64], list[str]]:
    """Each case's patient or site, numbered from 0 as they appear, and the name of each."""
    cells = typed_cells(table, column)
    refuse_gaps(table, column, cells, what, "Delete any row that is not a case.")
    texts = [identifier_text(value) for value in cells.values]
    if pattern is not None:
        try:
            search = re.compile(pattern, re.IGNORECASE).search
        except re.error as error:
            raise InputError(
                f"The pattern {quoted(pattern)} in `{role}` is not a regular expression: {error}."
            ) from None
        for index, text in enumerate(texts):
            if (
                not (match := search(text))
                or not (cut := match.groups("") or [match[0]])[0].strip()
            ):
                raise InputError(
                    f"{table.place(cells.first_row(index), column)} holds {quoted(text)}, in "
                    f"which the pattern {quoted(pattern)} of `{role}` finds no {what}. Put "
                    f"brackets round the {what}'s part, as in (.*)_ for all before the last _."
                )
            texts[index] = " ".join(cut)
    merged = group_codes(list(map(patient_key, texts)), len(texts))[cells.codes]
    codes = group_codes(merged, len(merged))
    return codes, [texts[it] for it in cells.codes[np.unique(codes, return_index=True)[1]]]


def read_subgroups(table: Table, column: int) -> NDArray[np.object_]:
    """Each case's subgroup, as it is first spelt."""
    cells, spellings = typed_cells(table, column), dict[str, str]()
    names = [spellings.setdefault(fold(str(it)), str(it).strip()) for it in cells.values]
    return cells.spread(np.array(names, dtype=object), NO_SUBGROUP)


def typed_cells(table: Table, column: int) -> Cells:
    """As numbers, long identifiers would lose digits, and 3.10 would become 3.1."""
    if (cells := table.texts.get(column)) and all(type(it) is str for it in cells.values):
        return cells
    return Cells.of(table.typed(column)).without_missing()
