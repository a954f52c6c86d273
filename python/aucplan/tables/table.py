"""A table's cells, whether they came from text, a workbook or a DataFrame."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .names import Names, fold
from .numerals import marks_shown, readings
from .wording import quoted

if TYPE_CHECKING:
    import pandas as pd

_SPREADSHEET_ERRORS = "#N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #SPILL! #CALC! #NV #WERT!"
MISSING = ["", "?", ".", "NA", "N/A", "N.A.", "<NA>", "NaN", "-NaN", "NaT", "NULL", "Missing"]
MISSING += _SPREADSHEET_ERRORS.split()
_MISSING = frozenset(map(fold, MISSING))


def is_missing(cell: object) -> bool:
    if not isinstance(cell, str):
        return cell is None
    return (fold(cell) if not cell.isalnum() else cell.lower()) in _MISSING


@dataclass
class Cells:
    """A column as its distinct `values`, and each row's index into them: -1 where missing."""

    codes: NDArray[np.intp]
    values: list[Any]

    @classmethod
    def of(cls, column: Any) -> Cells:
        import pandas as pd

        codes, values = pd.factorize(column)
        return cls(codes, values.tolist())

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes + 1, minlength=len(self.values) + 1)[1:]

    def spread(self, per_value: Any, missing: Any) -> NDArray[Any]:
        """One result per row, from one result per distinct value."""
        return np.append(per_value, missing)[self.codes]

    def first_row(self, value_index: int) -> int:
        return int((self.codes == value_index).argmax())

    def keeping(self, is_kept: Any) -> Cells:
        """The same column with the other values made missing."""
        is_kept = np.asarray(is_kept, dtype=bool)
        if is_kept.all():
            return self
        codes = self.spread(np.where(is_kept, is_kept.cumsum() - 1, -1), -1)
        return Cells(codes, [self.values[index] for index in np.flatnonzero(is_kept)])

    def take(self, rows: NDArray[Any]) -> Cells:
        taken = Cells(self.codes[rows], self.values)
        return taken.keeping(taken.counts > 0)


@dataclass
class Table:
    names: Names
    numbers: NDArray[np.float64]
    """Columns by rows. NaN throughout for the columns in `texts`."""
    texts: dict[int, Cells]
    """The columns that did not arrive as plain numbers."""
    rows: NDArray[np.intp]
    """What to call each row in a message: its number in the file, or a DataFrame's position."""
    marks: set[str]
    """The decimal marks that the table is seen to use."""
    decimal: str | None = None
    """The decimal mark that the user gave."""
    categorical: set[int] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, frame: pd.DataFrame, header: Iterable[str], first_row: int = 0) -> Table:
        dtypes = frame.dtypes.tolist()
        is_number = np.array([dtype.kind in "iuf" for dtype in dtypes], dtype=bool)
        texts = {}
        for index in np.flatnonzero(~is_number).tolist():
            cells = Cells.of(frame.iloc[:, index])
            texts[index] = cells.keeping([not is_missing(value) for value in cells.values])
        numeric = frame.iloc[:, is_number] if texts else frame
        numbers = numeric.to_numpy(dtype=np.float64, na_value=np.nan, copy=True).T
        if texts:
            numbers, plain = np.full(frame.shape[::-1], np.nan), numbers
            numbers[is_number] = plain
        return cls(
            Names(header),
            np.ascontiguousarray(numbers),
            texts,
            rows=np.arange(len(frame)) + first_row,
            marks=marks_shown(value for cells in texts.values() for value in cells.values[:200]),
            categorical={index for index in texts if dtypes[index].name == "category"},
        )

    @property
    def has_header(self) -> bool:
        return len(self.names.unnamed) < len(self.names)

    def cells(self, column: int) -> Cells:
        return self.texts.get(column) or Cells.of(self.numbers[column])

    def filled(self) -> NDArray[np.bool_]:
        is_filled = ~np.isnan(self.numbers)
        for column, cells in self.texts.items():
            is_filled[column] = cells.codes >= 0
        return is_filled

    def place(self, row: int, column: int) -> str:
        return f"Row {self.rows[row]}, column {quoted(self.names[column])}"

    def keep_rows(self, is_kept: NDArray[np.bool_]) -> None:
        if not is_kept.all():
            self.numbers, self.rows = self.numbers.compress(is_kept, axis=1), self.rows[is_kept]
            self.texts = {column: cells.take(is_kept) for column, cells in self.texts.items()}

    def mark_missing(self, words: Iterable[str]) -> None:
        """Makes every cell that holds one of the user's codes, such as -999 or ND, missing."""
        if not (folded := set(map(fold, words))):
            return
        codes = [value for word in folded for value in list(readings(word).values())[:1]]
        self.numbers[np.isin(self.numbers, codes)] = np.nan
        for column, cells in self.texts.items():
            self.texts[column] = cells.keeping(
                [
                    fold(str(value)) not in folded
                    and not any(number in codes for number in readings(value).values())
                    for value in cells.values
                ]
            )


def is_frame(value: object) -> bool:
    return hasattr(value, "columns") and hasattr(value, "dtypes")


def frame_table(frame: Any) -> Table:
    """From a pandas or a polars DataFrame."""
    import pandas as pd

    header = [str(name) for name in frame.columns]
    if not isinstance(frame, pd.DataFrame):
        # polars' own to_pandas needs pyarrow.
        frame = pd.DataFrame({name: frame[name].to_numpy() for name in header})
    return Table.of(frame, header)
