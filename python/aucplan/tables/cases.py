"""Reads given columns with no screening: scores to evaluate, or new cases for a saved model."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .encoding import Encoding
from .features import as_matrix
from .loading import load_table
from .names import Column, several
from .outcomes import Labels, describe, read_groups, read_labels, split_groups
from .read import file_stem
from .table import Table, frame_table, is_frame
from .values import numbers
from .wording import counted, listed


@dataclass(frozen=True, repr=False)
class Cases:
    X: NDArray[np.float64]
    """Cases by `names`, with NaN where a value is missing."""
    names: list[str]
    rows: NDArray[np.intp]
    """Each case's row number in the file, or its position in the DataFrame or array."""
    name: str = "table"
    label: str | None = None
    labels: Labels | None = None
    groups: NDArray[np.int64] | None = None
    notes: Sequence[str] = ()

    @property
    def y(self) -> NDArray[np.bool_] | None:
        return None if self.labels is None else self.labels.y

    def __repr__(self) -> str:
        return f"Cases({self.name!r}: {counted(len(self.X), 'case')} of {listed(self.names)})"

    def summary(self) -> str:
        opening = f"{self.name}: {counted(len(self.X), 'case')}."
        if self.labels is not None:
            opening = describe(self.name, self.label, self.labels, self.groups)
        lines = [opening, f"Used {listed(self.names, 12)}.", *self.notes]
        if gaps := np.count_nonzero(np.isnan(self.X)):
            lines.append(f"{counted(gaps, 'missing value')}.")
        return "\n  ".join(lines)


def read_scores(
    source: Any,
    label: Column,
    scores: Sequence[Column],
    positive: object = None,
    groups: Column | None = None,
    *,
    missing: object = None,
    **file_options: Any,
) -> Cases:
    """The `scores` columns of a file or DataFrame, as numbers. Each case must have them all."""
    table, name = _open(source, [label], groups, file_options)
    table.mark_missing(map(str, several(missing)))
    columns = [table.names.find(score, "score") for score in scores]
    X = np.column_stack([numbers(table, column) for column in columns])
    if len(gaps := np.argwhere(np.isnan(X))):
        row, score = gaps[0]
        raise ValueError(
            f"{table.place(row, columns[score])}: the score is missing "
            f"({counted(len(gaps), 'such cell')} in all). Fill in or delete those rows."
        )
    names = [table.names[column] for column in columns]
    return _cases(table, X, names, name, label, positive, groups)


def read_new_cases(
    source: Any,
    columns: Encoding,
    label: Column | None = None,
    positive: object = None,
    groups: Column | None = None,
    *,
    missing: object = None,
    **file_options: Any,
) -> Cases:
    """The features that `columns` describes, from a file, a DataFrame or an array."""
    names = columns.feature_names
    if not (is_frame(source) or isinstance(source, str | os.PathLike)):
        if label is not None or groups is not None:
            raise TypeError("An array has no label or groups column. Give a file or a DataFrame.")
        X = columns.encode_array(as_matrix(source))
        return Cases(X, names, np.arange(len(X)))
    wanted = [it.name for it in columns.sources if columns.has_header]
    table, name = _open(source, [*wanted, label], groups, file_options)
    table.mark_missing(map(str, several(missing)))
    return _cases(table, columns.encode(table), names, name, label, positive, groups)


def _open(
    source: Any, wanted: Sequence[object], groups: object, file_options: dict[str, Any]
) -> tuple[Table, str]:
    if is_frame(source):
        return frame_table(source), "table"
    return load_table(source, wanted, groups, **file_options)[0], file_stem(source)


def _cases(
    table: Table,
    X: NDArray[np.float64],
    names: list[str],
    name: str,
    label: Column | None,
    positive: object,
    groups: Column | None,
) -> Cases:
    labels = label_name = None
    if label is not None:
        column = table.names.find(label, "label")
        labels, label_name = read_labels(table, column, positive), table.names[column]
    codes = None if groups is None else read_groups(table, *split_groups(table.names, groups))
    return Cases(X, names, table.rows, name, label_name, labels, codes, table.notes)
