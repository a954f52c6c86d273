"""What the user says about a file, for when a guess would be wrong."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..basics.checks import several
from ..basics.errors import InputError, InputTypeError

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "\\s+": " ", "comma": ",", "semicolon": ";"}
_HEADERS = {"true": (0,), "yes": (0,), "false": (), "no": (), "none": ()}


@dataclass(frozen=True)
class Request:
    """What to look for in a file. None leaves a choice to the file's content."""

    wanted: tuple[str, ...]
    """Names that the header should hold."""
    decimal: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header: tuple[int, ...] | None = None
    """The indices of the header's rows. Empty if there is no header."""
    transpose: bool = False


def checked_separator(sep: object) -> str | None:
    if sep is None:
        return None
    separator = _SEPARATORS.get(str(sep).lower(), str(sep))
    if (
        len(separator) != 1
        or not separator.isascii()
        or separator.isalnum()
        or separator in '"\r\n'
    ):
        raise InputError(
            f'`sep` must be one punctuation mark, such as ";", or "tab" or "space", not {sep!r}.'
        )
    return separator


def checked_header(header: object) -> tuple[int, ...] | None:
    if header is None:
        return None
    text = ",".join(map(str, several(header))).lower().replace(" ", "")
    if text in _HEADERS:
        return _HEADERS[text]
    if re.fullmatch(r"[1-9]\d{0,5}(,[1-9]\d{0,5})*", text):
        return tuple(sorted({int(number) - 1 for number in text.split(",")}))
    raise InputError(
        "`header` must be the number of the header's row, where the first row is 1; several "
        f'numbers, as in "1,2"; or "none". It is {header!r:.60}.'
    )


def checked_encoding(encoding: object) -> str | None:
    if not isinstance(encoding, str | None):
        raise InputTypeError(f'`encoding` must be in quotes, as "cp1252", not {encoding!r:.60}.')
    return encoding
