"""How a table's columns became features, so that new cases can be read the same way."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..basics.errors import InputError
from ..basics.wording import listed, option, quoted
from ..tables.names import Names
from ..tables.table import Table
from . import values


class SourceColumn(NamedTuple):
    """A column that is used. Numbers give one feature, and categories a 0/1 for each indicator."""

    name: str
    position: int
    categories: tuple[str, ...] = ()
    indicators: tuple[str, ...] = ()

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.name}={category}" for category in self.indicators] or [self.name]


@dataclass(frozen=True)
class Encoding:
    sources: tuple[SourceColumn, ...]
    width: int
    """The number of columns in the table, used or not."""
    has_header: bool = False
    label_position: int | None = None
    missing: tuple[str, ...] = ()
    """The user's own codes for no value."""

    def __repr__(self) -> str:
        return f"Encoding({listed([source.name for source in self.sources])})"

    @property
    def feature_names(self) -> list[str]:
        return [name for source in self.sources for name in source.feature_names]

    def only(self, features: Iterable[str]) -> Encoding:
        """The columns behind `features`."""
        wanted = set(features)
        sources = [it for it in self.sources if not wanted.isdisjoint(it.feature_names)]
        names = {"", *(source.name for source in sources)}
        missing = [code for code in self.missing if code.rpartition(":")[0] in names]
        return replace(self, sources=tuple(sources), missing=tuple(missing))

    def encode_array(self, X: NDArray[np.float64]) -> NDArray[np.float64]:
        """From an array of the features, or of the columns of the array that was first given."""
        names = self.feature_names
        if X.shape[1] != len(names):
            has_label = self.label_position is not None
            if X.shape[1] != self.width - has_label or any(s.categories for s in self.sources):
                raise InputError(
                    f"X has {X.shape[1]:,} columns, but {len(names):,} features are expected: "
                    f"{listed(names)}. Give those, or a DataFrame with the original columns."
                )
            label = self.width if self.label_position is None else self.label_position
            X = X.take([s.position - (s.position > label) for s in self.sources], axis=1)
        values.refuse_infinities(X, names, range(len(X)))
        return X

    def encode(self, table: Table) -> NDArray[np.float64]:
        columns = self._locate(table)
        positions = {source.name: at for source, at in zip(self.sources, columns, strict=True)}
        for name, colon, code in (given.rpartition(":") for given in self.missing):
            table.mark_missing([f"{table.names[positions[name]] if name else ''}{colon}{code}"])
        X = encode_columns(table, self.sources, columns).T.copy()
        values.refuse_infinities(X, self.feature_names, table.rows)
        return X

    def _locate(self, table: Table) -> list[int]:
        names = table.names
        needed = [source.name for source in self.sources]
        absent = [name for name in needed if not names.named(name)]
        if table.has_header and not absent:
            twice = set(needed)
            return [
                names.named(name)[0] if f"{name} (2)" in twice else names.find(name, "features")
                for name in needed
            ]
        if self.has_header:
            raise _absent(absent or needed, names, table.has_header)
        if len(names) != self.width - (self.label_position == self.width - 1 == len(names)):
            raise InputError(
                f"The first table had no header, so columns are matched by position, but it had "
                f"{self.width:,} columns and this one has {len(names):,}. Give the same columns "
                "in the same order; only a label in the last column may be left off."
            )
        return [source.position for source in self.sources]


def _absent(absent: list[str], names: Names, has_header: bool) -> InputError:
    hint = names.hint(absent[0]) if has_header else " It has no header: add one."
    return InputError(f"The table lacks columns that the model uses: {listed(absent)}.{hint}")


def encode_columns(
    table: Table, sources: Sequence[SourceColumn], columns: Sequence[int], cure: bool = False
) -> NDArray[np.float64]:
    """Features by cases. Uses up the table. With `cure`, errors offer to ignore the column."""
    widths = [len(source.indicators) or 1 for source in sources]
    taken = np.repeat(columns, widths)
    is_run = (np.diff(taken) == 1).all()  # then the table's own memory serves
    features = table.numbers[taken[0] : taken[-1] + 1] if is_run else table.numbers[taken]
    start = 0
    for source, column, width in zip(sources, columns, widths, strict=True):
        if source.categories:
            features[start : start + width] = _indicators(table, source, column)
        elif column in table.texts:
            features[start] = values.numbers(table, column, _other_ways(source.name) * cure)
        start += width
    features += 0.0  # -0.0 becomes 0.0, so that equal values have equal bits
    return features


def _other_ways(name: str) -> str:
    return (
        f" If the column holds categories, give {option('categorical', name)}; to leave it out, "
        f"{option('ignore', name)}."
    )


def _indicators(table: Table, source: SourceColumn, column: int) -> NDArray[np.float64]:
    cells = table.cells(column)
    keys = [values.key(value) for value in cells.values]
    known = set(map(values.key, source.categories))
    for index, key in enumerate(keys):
        if key not in known:
            raise InputError(
                f"{table.place(cells.first_row(index), column)} holds "
                f"{quoted(cells.values[index])}, a category that the model has not seen. It knows "
                f"{listed(source.categories, 12)}. Use one of those, or empty the cell."
            )
    used = map(values.key, source.indicators)
    return np.array([cells.spread([key == it for key in keys], np.nan) for it in used])
