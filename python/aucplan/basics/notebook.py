"""Results as tables: in a notebook, and as text."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


class Tabular:
    """A result that a notebook shows as its `table()`, under its `_caption()`."""

    def table(self) -> pd.DataFrame:
        raise NotImplementedError

    def _caption(self) -> str:
        return ""

    def _repr_html_(self) -> str:
        lines = "".join(f"<p>{escape(line)}</p>" for line in self._caption().splitlines())
        return lines + table_html(self.table())


def table_html(table: pd.DataFrame) -> str:
    return table.to_html(index=False, na_rep="", float_format="{:.4g}".format, max_rows=60)


def frame(rows: Any, columns: list[str] | None = None) -> pd.DataFrame:
    """A DataFrame, for modules that must not load pandas before a table is asked for."""
    import pandas as pd

    return pd.DataFrame(rows, columns=columns)


def table_text(table: pd.DataFrame, max_rows: int | None = None) -> str:
    """Four decimals, but three figures for the P values in columns named `p_...`."""
    formats = {name: "{:.3g}".format for name in table if str(name).startswith("p_")}
    text = table.to_string(
        index=False, float_format="{:.4f}".format, na_rep="-", formatters=formats, max_rows=max_rows
    )
    return text.replace("<NA>", "   -")  # `na_rep` misses the gaps among whole numbers
