"""Finds which case is which, and whose it is, in a table of new cases."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..basics.errors import InputError, InputTypeError
from ..basics.per_case import group_codes
from ..basics.wording import option
from ..data.cases import Cases, open_table
from ..data.encoding import Encoding
from ..data.members import patient_key, read_groups, read_members, split_groups
from ..data.patients import Cohort
from ..data.screening import Kind, classify
from ..data.suspects import partitions, suspects_among
from ..tables.names import Column, position
from ..tables.table import Table, is_frame

_MOST_TRIED = 3

Codes = NDArray[np.int64]


class Patients(NamedTuple):
    column: int
    pattern: str | None
    codes: Codes


@dataclass
class Register:
    """The columns of a table that were neither a feature of the pilot nor its label."""

    table: Table
    pilot: Encoding
    labels: list[str | None]

    @cached_property
    def _kinds(self) -> dict[int, Kind]:
        names = [*(source.name for source in self.pilot.sources), *filter(None, self.labels)]
        taken = {column for name in names for column in self.table.names.named(name)}
        if not self.pilot.has_header:
            taken |= {source.position for source in self.pilot.sources}
        return classify(self.table, [at for at in range(len(self.table.names)) if at not in taken])

    def named(self, groups: Column) -> Patients:
        column, pattern = split_groups(self.table.names, groups)
        return Patients(column, pattern, read_groups(self.table, column, pattern))

    def as_in_pilot(self, groups: str | None) -> Patients | None:
        # Named columns may have moved, so among them a position is no guide.
        if groups and not (self.pilot.has_header and position(groups.split(":")[0]) is not None):
            with suppress(InputError):
                return self.named(groups)
        return None

    def repeated(self, cases: Cases) -> tuple[Patients | None, list[str]]:
        """The patients that a pilot would have stopped at, with a note. A blank is its own."""
        y = np.zeros(len(cases.X), bool) if cases.y is None else cases.y
        suspects = suspects_among(self.table, self._kinds)
        if (found := Cohort(cases.X, y).find_repeats(suspects)) is None:
            return None, []
        column, pattern = split_groups(self.table.names, found.groups)
        for way in partitions(found.suspect):
            if way.pattern == (pattern or ""):
                codes = np.where(way.codes < 0, -1 - np.arange(len(y)), way.codes)
                note = f"{found.evidence} They are taken as such. If not, give `groups` (--groups)."
                return Patients(column, pattern, group_codes(codes, len(y))), [note]
        return None, [f"{found.evidence} Until then, the intervals are too narrow."]

    def identifier(self, patients: Patients | None) -> tuple[int, list[str]] | None:
        """The column that tells the user which case is which, and its cells as typed."""
        table, kinds = self.table, self._kinds
        columns = [at for at, kind in kinds.items() if kind is Kind.IDENTIFIER]
        if columns := columns or ([patients.column] if patients else []):
            column = max(columns, key=lambda at: len(table.cells(at).values))
            return column, table.typed(column)
        # The first column is the usual place of an identifier, whatever it holds.
        others = [at for at, it in kinds.items() if at == 0 or it in (Kind.ROW_NUMBER, Kind.TEXT)]
        for column in others[:_MOST_TRIED]:
            if len(set(cells := table.typed(column))) == len(cells):
                return column, cells
        return None


def listed_in(
    source: Any, table: Table, column: int | None, pattern: str | None
) -> NDArray[np.bool_]:
    """The rows whose patient the other table has too, in its column of the same name."""
    if column is None:
        raise InputError(
            "`exclude` goes by identifier, but these cases have none. Name the patient's column "
            "with `groups` (--groups)."
        )
    if not (is_frame(source) or isinstance(source, str | os.PathLike)):
        raise InputTypeError("`exclude` must be a file or a DataFrame, such as the pilot's.")
    other, _ = open_table(source, [table.names[column]], {})
    at = other.names.find(table.names[column], "exclude")
    other.keep_rows(other.cells(at).codes >= 0)
    theirs = set(map(patient_key, read_members(other, at, pattern, "exclude", "patient")[1]))
    codes, ours = read_members(table, column, pattern, "groups", "patient")
    return np.array([patient_key(name) in theirs for name in ours])[codes]


def ungrouped(groups: str) -> str:
    return (
        f"The pilot's {option('groups', groups)} does not fit these cases, so each is taken as "
        "its own patient. If patients repeat, give `groups`, or the intervals are too narrow."
    )
