"""Given columns of a table, read with no screening."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..basics.per_case import group_codes
from ..basics.wording import counted, listed
from ..tables.loading import load_table
from ..tables.table import Table, frame_table, is_frame
from .outcomes import Labels, describe
from .read import file_stem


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
    identifier: tuple[str, list[str]] | None = None
    """For new cases, the name and cells of a column that tells the user which case is which."""

    @property
    def y(self) -> NDArray[np.bool_] | None:
        return None if self.labels is None else self.labels.y

    def take(self, rows: NDArray[Any]) -> Self:
        """The cases at these positions, or where the mask is true. There must be one."""
        at = np.arange(len(self.X))[rows]
        labels, groups, identifier = self.labels, self.groups, self.identifier
        return replace(
            self,
            X=self.X[at],
            rows=self.rows[at],
            labels=labels and replace(labels, y=labels.y[at]),
            groups=None if groups is None else group_codes(groups[at], len(at)),
            identifier=identifier and (identifier[0], [identifier[1][it] for it in at]),
        )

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


def open_table(
    source: Any, wanted: Sequence[object], file_options: dict[str, Any]
) -> tuple[Table, str]:
    """The table of a file or DataFrame, and what to call it."""
    if is_frame(source):
        return frame_table(source, file_options.get("decimal")), "table"
    return load_table(source, wanted, **file_options)[0], file_stem(source)
