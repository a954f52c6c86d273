"""Columns of new cases that the model does not use: those carried along, and subgroups."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..basics.checks import several
from ..basics.errors import InputError, InputTypeError
from ..basics.per_case import check_aligned, is_missing, one_per_case
from ..data.members import NO_SUBGROUP, read_subgroups
from ..tables.names import Columns
from ..tables.table import Table, cell_text
from .new_cases import NewCases

Divisions = dict[str, NDArray[Any]]
"""For each way of dividing the cases, such as "sex", each case's subgroup."""


def carried(cases: NewCases, carry: Columns) -> dict[str, list[str]]:
    """The cells of those columns, as typed."""
    return _read(cases.table, carry, "carry", Table.typed)


def divisions(cases: NewCases, by: Any, source: Any) -> Divisions:
    """`by` names columns, or lists each row's subgroup, or maps names to such lists."""
    assert cases.labels is not None
    is_case = cases.labels.is_case
    is_case = np.ones(len(cases.X), bool) if is_case is None else is_case
    if hasattr(by, "__array__") or (isinstance(by, list | tuple) and len(by) == len(is_case)):
        by = {getattr(by, "name", None) or "subgroup": by}
    if not isinstance(by, Mapping):
        return _read(cases.table, by, "by", read_subgroups)
    found = {}
    for name, given in by.items():
        check_aligned(X=source, by=given)
        values = one_per_case("subgroups", given)
        if len(values) != len(is_case):
            raise InputError(f"X has {len(is_case):,} rows, but `by` has {len(values):,} values.")
        texts = [NO_SUBGROUP if is_missing(it) else cell_text(it) for it in values.tolist()]
        found[str(name)] = np.array(texts, dtype=object)[is_case]
    return found


def _read(
    table: Table | None, columns: Columns, role: str, read: Callable[[Table, int], Any]
) -> dict[str, Any]:
    """Each column by its name, in the order given."""
    if not (wanted := several(columns)):
        return {}
    if table is None:
        values = " Or give each case's subgroup." if role == "by" else ""
        raise InputTypeError(f"`{role}` names columns, so it needs a file or a DataFrame.{values}")
    found = dict.fromkeys(at for it in wanted for at in sorted(table.names.select([it], role)[0]))
    return {table.names[at]: read(table, at) for at in found}
