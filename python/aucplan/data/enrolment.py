"""Each case's label, patient and site, from columns of a table or given beside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..basics.errors import InputError
from ..basics.per_case import group_codes, one_per_case
from ..tables.names import is_column
from ..tables.table import Table
from .members import identifier_text, read_members, split_groups
from .outcomes import Labels, read_labels


class Members(NamedTuple):
    """The patients or the sites of the cases."""

    codes: NDArray[np.int64] | None = None
    names: Sequence[Any] = ()
    column: int | None = None


@dataclass(frozen=True)
class Enrolment:
    labels: Labels
    label_column: int | None
    patients: Members
    sites: Members

    @property
    def site_names(self) -> list[str]:
        return list(map(identifier_text, self.sites.names))


def table_enrolment(
    table: Table,
    y: Any,
    positive: object,
    negative: object,
    groups: Any,
    site: Any,
    missing: Sequence[str],
) -> Enrolment:
    """Takes the rows of neither class out of the table."""
    if not len(table.rows):
        raise InputError("The table has no rows of cases.")
    if is_column(y):
        label = table.names.find(y, "label")
        labels = read_labels(table, label, positive, missing, negative)
    else:
        label, labels = None, given_labels(len(table.rows), y, positive, negative)
        labels.leave_out_others(table)

    def members(role: str, what: str, given: Any) -> Members:
        if not is_column(given):
            return _given_members("groups" if role == "groups" else "sites", given, labels)
        column, pattern = split_groups(table.names, given, role)
        if column == label:
            raise InputError(f"`{role}` names the label column. Give the {what}'s column.")
        return Members(*read_members(table, column, pattern, role, what), column)

    return Enrolment(
        labels, label, members("groups", "patient", groups), members("site", "site", site)
    )


def array_enrolment(
    n_rows: int, y: Any, positive: object, negative: object, groups: Any, site: Any
) -> Enrolment:
    labels = given_labels(n_rows, y, positive, negative)
    patients = _given_members("groups", groups, labels)
    return Enrolment(labels, None, patients, _given_members("sites", site, labels))


def given_labels(n_rows: int, y: Any, positive: object, negative: object) -> Labels:
    labels = Labels.of(y, positive, negative)
    if n_rows != (given := len(labels.y if labels.is_case is None else labels.is_case)):
        raise InputError(f"X has {n_rows:,} rows, but there are {given:,} labels.")
    return labels


def _given_members(what: str, given: Any, labels: Labels) -> Members:
    if given is None:
        return Members()
    values = one_per_case(what, given)
    if labels.is_case is not None:
        if len(values) != len(labels.is_case):
            raise InputError(
                f"There are {len(labels.is_case):,} rows but {len(values):,} {what}. Give one for "
                "each row, also for those of neither class."
            )
        values = values[labels.is_case]
    codes = group_codes(values, len(labels.y), what)
    return Members(codes, values[np.unique(codes, return_index=True)[1]].tolist())
