"""Finds columns by name, position or glob, however the names were typed."""

import re
import unicodedata
from collections.abc import Iterable
from fnmatch import translate
from functools import cached_property
from numbers import Integral
from typing import Any

from ..basics.checks import several, suggestion
from ..basics.errors import InputError, InputTypeError
from ..basics.wording import listed, quoted

Column = str | int
Columns = Column | Iterable[Column] | None

_INVISIBLE = dict.fromkeys(map(ord, "\0\u00ad\u200b\ufeff"))


def fold(text: str) -> str:
    """The same for texts that differ only in case, spacing, quotes or Unicode form."""
    if not text.isascii() or "\0" in text:
        text = unicodedata.normalize("NFKC", text).translate(_INVISIBLE)
    return " ".join(text.casefold().split()).strip("'\"")


def is_column(value: object) -> bool:
    return isinstance(value, str | Integral) and not isinstance(value, bool)


def position(column: Any) -> int | None:
    """The position that `3`, `"-1"`, `"first"` or `"last"` stands for."""
    if not is_column(column):
        raise InputTypeError(f"A column is given by its name or position, not by {column!r:.60}.")
    if not isinstance(column, str) or re.fullmatch(r"\s*-?\d{1,9}\s*", column):
        return int(column)
    return {"first": 0, "last": -1}.get(fold(column))


class Names(list[str]):
    """A table's column names, made distinct. A column with no name is x0, x1, ... by position.

    `aliases` are other spellings of the whole header, as a header of two rows has.
    """

    def __init__(self, header: Iterable[str], *aliases: Iterable[str]) -> None:
        self.spellings = [list(header), *map(list, aliases)]
        self._aliases = [Names(row) for row in self.spellings[1:]]
        self.unnamed: set[int] = set()
        self.repeated: set[int] = set()
        self._exact: dict[str, int] = {}
        copies: dict[str, int] = {}
        for index, cell in enumerate(self.spellings[0]):
            name = unicodedata.normalize("NFC", " ".join(cell.split()))
            name = name[1:-1] if name.startswith("'") and name.endswith("'") else name
            if not name or name.startswith("Unnamed: "):  # as pandas saves a column with no name
                self.unnamed.add(index)
                name = f"x{index}"
            first = name
            while name in self._exact:
                self.repeated.add(self._exact[first])
                copies[first] = copies.get(first, 1) + 1
                name = f"{first} ({copies[first]})"
            self._exact[name] = index
        super().__init__(self._exact)

    @cached_property
    def _folded(self) -> dict[str, list[int]]:
        indices: dict[str, list[int]] = {}
        for index, name in enumerate(self):
            indices.setdefault(fold(name), []).append(index)
        return indices

    def named(self, name: str) -> list[int]:
        """The columns called `name`; letter case decides only between otherwise equal names."""
        names = self._holding(name)
        return [names._exact[name]] if name in names._exact else names._folded.get(fold(name), [])

    def _holding(self, name: str) -> "Names":
        if name in self._exact or not self._aliases:
            return self
        return next((it for it in (self, *self._aliases) if fold(name) in it._folded), self)

    def find(self, column: Column, role: str) -> int:
        index = position(column)
        if isinstance(column, str) and (found := self.named(column)):
            if len(found) > 1 or found[0] in self._holding(column).repeated:
                raise InputError(
                    f"More than one column is named {quoted(column)}. Rename one, or give "
                    f"`{role}` as a position: the first of them is {found[0]}."
                )
            return found[0]
        if index is None:
            raise InputError(
                f"There is no column {quoted(column)} for `{role}`.{self.hint(column)}"
            )
        if not -len(self) <= index < len(self):
            raise InputError(
                f"`{role}` is {index}, but the columns are at positions 0 to {len(self) - 1}. "
                'The last is also -1, or "last".'
            )
        return index % len(self)

    def select(self, columns: Columns, role: str) -> tuple[set[int], set[int]]:
        """All the columns that names, positions and globs match, and those named one by one."""
        matched: set[int] = set()
        singled_out: set[int] = set()
        for column in several(columns):
            if not isinstance(column, str) or self.named(column):
                singled_out.add(self.find(column, role))
            elif "," in column:
                parts = [part.strip() for part in column.split(",") if part.strip()]
                more, more_singled_out = self.select(parts, role)
                matched |= more
                singled_out |= more_singled_out
            elif any(wildcard in column for wildcard in "*?["):
                matched |= self._glob(column, role)
            else:
                singled_out.add(self.find(column, role))
        return matched | singled_out, singled_out

    def hint(self, typed: object) -> str:
        if len(self.unnamed) == len(self):
            return (
                f' The table has no header: give a position from 0 to {len(self) - 1}, or "last".'
            )
        return suggestion(str(typed), self) or f" The columns are {listed(self, 20)}."

    def _glob(self, glob: str, role: str) -> set[int]:
        matches = re.compile(translate(fold(glob))).match
        found = {index for name, same in self._folded.items() if matches(name) for index in same}
        if not found:
            raise InputError(f"No column matches {quoted(glob)} in `{role}`.{self.hint(glob)}")
        return found
