"""Reads the columns of scores that a ROC analysis evaluates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..basics.checks import several
from ..basics.errors import InputError
from ..basics.wording import counted, listed, option
from ..tables.names import Column
from ..tables.table import Table
from .cases import Cases, open_table
from .counts import read_counts
from .flags import flags
from .members import read_groups, read_subgroups, split_groups
from .outcomes import read_labels
from .patients import Cohort
from .screening import classify
from .suspects import suspects_among
from .values import mark_missing, numbers


@dataclass(frozen=True, repr=False)
class ScoredCases(Cases):
    lower: Sequence[str] = ()
    """The names of the scores that fall with disease."""
    by: Sequence[tuple[str, Any]] = ()
    """The name of each column of subgroups, and each case's subgroup in it."""


def read_scores(
    source: Any,
    label: Column,
    scores: Sequence[Column],
    positive: object = None,
    groups: Column | None = None,
    *,
    compare: Column | None = None,
    lower: Sequence[Column] | None = None,
    counts: Column | None = None,
    by: Sequence[Column] = (),
    missing: object = None,
    complete_cases: bool = False,
    **file_options: Any,
) -> ScoredCases:
    """The `scores` columns of a file or DataFrame, and then `compare`, with a row for each case.

    A case that lacks a score is an error or, with `complete_cases`, is left out.
    """
    negative, codes = file_options.pop("negative", None), list(map(str, several(missing)))
    table, name = open_table(source, [label], file_options)
    with table.doubting():
        outcome = table.names.find(label, "label")
        labels = read_labels(table, outcome, positive, codes, negative)
        member = None if groups is None else split_groups(table.names, groups)
        patients = read_groups(table, *member) if member else None
    mark_missing(table, codes)
    divisions = [table.names.find(column, "by") for column in by]
    roles = {outcome, *divisions, *table.names.named(str(counts)), *(member or ())[:1]}
    columns = _score_columns(table, scores, compare, roles)
    falling = table.names.select(lower or [], "lower")[0]
    if strays := [table.names[column] for column in falling - {*columns}]:
        raise InputError(f"--lower names {listed(strays)}, which is not among the scores.")
    X, names = _scores(table, columns, complete_cases), [table.names[it] for it in columns]
    notes = [*table.notes, *flags(X, names, table.rows)]
    if groups is None:
        notes += _repeat_notes(table, {*columns, outcome}, X, labels.y)
    is_complete = ~np.isnan(X).any(axis=1)
    if len(lost := labels.y[~is_complete]):
        left_out = f"Left out {counted(len(lost), 'case')} with no score"
        notes.append(f"{left_out}, {lost.sum():,} of them positive.")
        _refuse_one_class(labels.y[is_complete], notes[-1])
    kept = np.flatnonzero(is_complete)
    if (
        repeats := read_counts(table, counts, {*roles, *columns}, labels.y[kept], X[kept])
    ) is not None:
        kept = kept.repeat(repeats[kept])
        _refuse_one_class(labels.y[kept], "Some rows count no cases.")
    return ScoredCases(
        X,
        names,
        table.rows,
        name,
        table.names[outcome],
        labels,
        patients,
        notes,
        lower=[table.names[column] for column in falling],
        by=[(table.names[column], read_subgroups(table, column)[kept]) for column in divisions],
    ).take(kept)


def _score_columns(
    table: Table, scores: Sequence[Column], compare: Column | None, roles: set[int]
) -> list[int]:
    """In the order given. A glob passes over the columns that have another role."""
    columns = []
    for score in scores:
        matched, named = table.names.select([score], "score")
        columns += sorted(named | (matched - roles))
    last = [] if compare is None else [table.names.find(compare, "compare")]
    if not (others := [column for column in dict.fromkeys(columns) if column not in last]):
        raise InputError("Name a column of scores, other than the label and that of --compare.")
    return others + last


def _scores(table: Table, columns: list[int], may_have_gaps: bool) -> NDArray[np.float64]:
    X = np.column_stack([numbers(table, column) for column in columns])
    if len(gaps := np.argwhere(np.isnan(X))) and not may_have_gaps:
        row, score = gaps[0]
        raise InputError(
            f"{table.place(row, columns[score])}: the score is missing "
            f"({counted(len(gaps), 'such cell')} in all). Fill them in, or leave those cases out "
            "with --complete-cases."
        )
    return X


def _repeat_notes(
    table: Table, used: set[int], X: NDArray[np.float64], y: NDArray[np.bool_]
) -> list[str]:
    """Nothing is trained, so repeated patients leave the AUC unbiased, but not its interval."""
    spare = [column for column in range(len(table.names)) if column not in used]
    suspects = suspects_among(table, classify(table, spare))
    if found := Cohort(X, y).find_repeats(suspects):
        cure = option("groups", found.groups)
        return [f"{found.evidence} If so, the intervals are too narrow: give {cure}."]
    return []


def _refuse_one_class(y: NDArray[np.bool_], reason: str) -> None:
    if y.all() or not y.any():
        raise InputError(f"{reason} That leaves no case in one of the classes.")
