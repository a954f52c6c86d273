"""The options of every command that reads a table. Each prints what it read to stderr."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from ..basics.errors import InputError
from ..basics.files import FilePath

if TYPE_CHECKING:
    from ..data.dataset import Dataset
    from ..data.markers import ScoredCases


# A label or a column's position may be -1, and a code for no value -999.
Value = Annotated[str | None, Parameter(allow_leading_hyphen=True)]
Values = Annotated[list[str], Parameter(allow_leading_hyphen=True)]


@Parameter(name="*", group="Table")
@dataclass(kw_only=True)
class FileOptions:
    """For commands that are told which columns to use, by a flag or by a saved model."""

    label: Value = None
    """The column of classes: a name, a position from 0, or "last"."""
    positive: Values | None = None
    """The positive label, or several, as in 1,2,3. 0/1 labels need none."""
    negative: Values | None = None
    """The negative label, or several. Rows of neither class are then left out and counted."""
    groups: Value = None
    """The column of patients, if one can have several rows. To take only part of each
            value, add a pattern: "scan:(.*)_" reads P7_left as P7."""
    missing: Values | None = None
    """A code that means no value: -999, or insulin:0 for one column. May be repeated."""
    decimal: str | None = None
    """The decimal mark, . or , if the file leaves it in doubt."""
    sheet: str | None = None
    """The workbook's sheet, if not the first that has the label column."""
    encoding: str | None = None
    """The text encoding, if it is not detected, as in cp1250."""
    sep: str | None = None
    """The character between fields, or tab or space, if it is guessed wrongly."""
    header: str | None = None
    """The header's row number, if it is guessed wrongly: 1 for the first row, 1,2 or none."""
    transpose: bool = False
    """The file has a column for each case and a row for each variable."""

    def read_scores(
        self, path: FilePath, scores: Sequence[str], complete_cases: bool, **roles: Any
    ) -> ScoredCases:
        from ..data.markers import read_scores

        label = self._required_label()
        cases = read_scores(
            path, label, scores, complete_cases=complete_cases, **roles, **self._shared()
        )
        print(cases.summary(), file=sys.stderr)
        return cases

    def _required_label(self) -> str:
        if self.label is None:
            raise InputError("Name the column of classes with --label, as in --label outcome.")
        return self.label

    def _shared(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "label"}


@Parameter(name="*", group="Table")
@dataclass(kw_only=True)
class TableOptions(FileOptions):
    """For commands that train on a table."""

    site: Value = None
    """The column of hospitals, centres or scanners, or COLUMN:PATTERN to cut them out of one."""
    features: Values | None = None
    """The columns to use, by name or glob, as in "age,glcm_*". By default, all."""
    ignore: Values | None = None
    """The columns to leave out, by name or glob."""
    categorical: Values | None = None
    """Columns whose numbers are codes of categories."""

    def read(self, path: FilePath) -> Dataset:
        from ..data.read import read_table

        data = read_table(path, self._required_label(), **self._shared())
        print(data.summary(), file=sys.stderr)
        return data

    def read_column(self, path: FilePath, column: str) -> Any:
        """Each case's value in a column, whether or not that is among the features."""
        from ..data.read import read_table
        from ..planning.columns import column_values

        alone: dict[str, Any] = {
            "features": [column],
            "ignore": None,
            "categorical": [column],
            "site": None,
        }
        data = read_table(path, self._required_label(), **self._shared() | alone)
        if (count := len(data.encoding.sources)) > 1:
            raise InputError(f"It matches {count:,} columns. Name one.")
        return column_values(data, data.encoding.sources[0].name)
