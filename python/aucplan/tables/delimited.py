"""Reads text whose fields are separated by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import chain, count, zip_longest
from typing import Any

import chardet
import pandas as pd

from ..basics.errors import InputError
from ..basics.wording import counted, option, quoted
from . import limits
from .header import Row
from .layout import align, decimal_marks, find_layout, split
from .names import Names
from .numerals import EXACT_DIGITS, readings
from .options import Request
from .table import MISSING, Table

_MOST_PASSES = 32
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_OTHER_FORMATS = {
    "JSON": re.compile(r'\s*(\{\s*["}]|\[\s*([\[\]{"]|-?[\d.]+\s*,))'),
    "XML or HTML": re.compile(r"\s*<(\?xml|!doctype|html|table)", re.IGNORECASE),
}
_NO_MARK = "\x01"  # as the parser's decimal mark, it leaves every fraction as text
# By default, pandas before 3.1 stops at the 17th digit, zeros included, so 0.000...012 becomes 0.
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
_EXACT_FLOATS = {} if _IS_EXACT else {"float_precision": "round_trip"}


def read_delimited(data: bytes, request: Request) -> Table:
    encoding = request.encoding or _detect_encoding(data)
    lines = _decode(data, encoding)
    if request.transpose:
        lines, request = _turned(lines, request)
    table = _read_lines(lines, request)
    if not request.encoding and not encoding.lower().startswith("utf") and not data.isascii():
        table.doubt = (
            "The file is not UTF-8, so it was read as Western European text. If its letters look "
            f"wrong, name its encoding, as in {option('encoding', 'gbk')} for Chinese."
        )
        table.notes.append(table.doubt)
    return table


def _detect_encoding(data: bytes) -> str:
    # The first accent may come late in a file, but ASCII is the same throughout.
    examined = chardet.DEFAULT_MAX_BYTES if data.isascii() else len(data)
    detected = chardet.detect(data, max_bytes=examined, include_encodings=_ENCODINGS)
    if detected["encoding"] is None:
        raise InputError(
            "The file is neither text nor a workbook. Save the table as CSV or .xlsx. If it is "
            f"text, name its encoding, as in {option('encoding', 'gbk')}."
        )
    return detected["encoding"]


def _decode(data: bytes, encoding: str) -> list[str]:
    try:
        lines = io.TextIOWrapper(io.BytesIO(data), encoding).readlines() or [""]
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"The file cannot be read as {encoding} text ({error}). Save it as UTF-8, or name its "
            f"encoding, as in {option('encoding', 'cp1250')}."
        ) from None
    lines[0] = lines[0].removeprefix("\ufeff")
    lines[-1] = lines[-1].removesuffix("\n") + "\n"
    opening = "".join(line[:100] for line in lines[:5])
    for name, start in _OTHER_FORMATS.items():
        if start.match(opening):
            raise InputError(f"The file holds {name}, not a table. Save the table as CSV or .xlsx.")
    return lines


def _turned(lines: list[str], request: Request) -> tuple[list[str], Request]:
    """The lines of the transposed table, without titles and footnotes, and how to read them."""
    separator = find_layout(lines, replace(request, wanted=(), header=None))[0].separator
    rows = {
        number: row for number, row, _ in _rows(lines, separator, 1) if len(row) - row.count("") > 1
    }
    limits.check_cells(max(map(len, rows.values()), default=0), len(rows))
    if len(rows) > 1:
        first, *others = rows.values()
        if len(first) + 1 == len(others[0]):  # R gives the column of names no heading
            first.insert(0, "")
        for number, row in rows.items():
            _check_width(number, row, _named_width(first))
    separator, text = separator.replace(" ", "\t"), io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerows(zip_longest(*rows.values()))
    text.seek(0)
    return text.readlines(), replace(request, separator=separator)


def _as_typed(parse: Callable[..., pd.DataFrame], width: int) -> Callable[[int], pd.Series]:
    """Each column costs a pass over the text, so once many are asked for, one pass reads all."""
    passes, whole = count(), cache(partial(parse, range(width), dtype=object))

    def column_at(at: int) -> pd.Series:
        if next(passes) >= _MOST_PASSES:
            return whole().iloc[:, at]
        return parse(range(at, at + 1), dtype=object).iloc[:, 0]

    return column_at


def _read_lines(lines: list[str], request: Request) -> Table:
    layout, header = find_layout(lines, request)
    separator, body = layout.separator, lines[layout.lines_before[header.body] :]
    spellings = align(layout, header)
    names = Names(*spellings)
    limits.check_cells(len(body), len(names))
    if not any(line.strip() for line in body):
        raise InputError("The table has no rows of cases.")
    # pandas takes the table's width from its header, and pads or cuts each row to that.
    content = _encoded([separator.join(map(str, range(len(names)))), "\n", *body])
    width = _named_width(spellings[0])
    if not _is_rectangle(content, body, separator, width):
        _check_rows(body, separator, header.body + 1, names, width)

    marks = decimal_marks(layout, header)
    mark = request.decimal or _parser_mark(marks, separator)
    long_numbers = {
        column: object
        for row in layout.rows[header.body :][:5]
        for column, cell in enumerate(row)
        if len(cell) > EXACT_DIGITS and cell.isdigit()
    }
    parse = partial(_parse, content, separator)
    table = Table.of(
        parse(range(len(names)), dtype=long_numbers or None, decimal=mark, na_values=MISSING),
        names,
        _as_typed(parse, len(names)),
        first_row=header.body + 1,
        mark=mark,
    )
    table.marks |= marks
    table.notes += header.notes
    return table


def _encoded(lines: list[str]) -> bytes:
    """Joining them first would hold the whole text in memory once more."""
    content = io.BytesIO()
    content.writelines(map(str.encode, lines))
    return content.getvalue()


def _parser_mark(marks: set[str], separator: str) -> str:
    if len(marks) == 1:
        return next(iter(marks))
    return "." if separator == "," else _NO_MARK


def _parse(content: bytes, separator: str, columns: range, **options: Any) -> pd.DataFrame:
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                io.BytesIO(content),
                sep=r"\s+" if separator == " " else separator,
                usecols=columns,
                index_col=False,
                keep_default_na=False,
                skipinitialspace=b" " in content,  # it slows the parser down
                skip_blank_lines=False,  # so that rows keep their numbers
                low_memory=len(columns) < 1000,  # in chunks, a tall table is faster, a wide slower
                **_EXACT_FLOATS,
                **options,
            )
    except pd.errors.ParserError as error:
        raise InputError(f"The file cannot be split into rows and columns: {error}") from None


def _named_width(names: Row) -> int:
    return max((index + 1 for index, name in enumerate(names) if name), default=len(names))


def _rows(lines: list[str], separator: str, first: int) -> Iterator[tuple[int, Row, int]]:
    """Each row's number, its fields, and the number of lines that it spans."""
    number, done = first, 0
    # Only a quotation mark that is still open takes in the added line.
    for row, end in split(chain(lines, ["\n"]), separator):
        if done == len(lines):
            return
        if end > len(lines):
            break
        yield number, row, end - done
        number, done = number + 1, end
    raise InputError(
        f"Row {number} opens a quotation mark that is never closed, or has a cell of more than "
        f"{csv.field_size_limit():,} characters."
    )


def _is_rectangle(content: bytes, body: list[str], separator: str, width: int) -> bool:
    """True where counting separators is enough to show that each line has `width` fields."""
    marks = content.translate(None, bytes(set(range(256)) - set(f'{separator}"\n'.encode())))
    quoted_text = b"".join(marks.split(b'"')[1::2])
    if separator == " " or separator.encode() in quoted_text or b"\n" in quoted_text:
        return False
    full, marks = separator.encode() * (width - 1), marks.replace(b'"', b"").partition(b"\n")[2]
    return marks == (full + b"\n") * len(body) or all(
        row == full or line.isspace() for row, line in zip(marks.splitlines(), body, strict=True)
    )


def _check_rows(body: list[str], separator: str, first: int, names: Names, width: int) -> None:
    """pandas pads or cuts a row on the right, though the fault may lie in any of its fields."""
    for number, row, span in _rows(body, separator, first):
        for column, cell in enumerate(row[: len(names)] if span > 1 else []):
            if _holds_rows(cell, separator, len(names)):
                raise InputError(
                    f"Row {number}, column {quoted(names[column])} opens a quotation mark that "
                    "takes in the rows below it. Remove the mark."
                )
        if len(row) < width or len(row) > len(names):
            _check_width(number, row, width if len(row) < width else len(names))


def _holds_rows(cell: str, separator: str, width: int) -> bool:
    """Two stray quotation marks in a column, such as dittos, make one cell of the rows between."""
    are_rows = "\n" in cell and cell.count(separator) == cell.count("\n") * (width - 1)
    return are_rows and any(map(readings, cell.replace("\n", separator).split(separator)))


def _check_width(number: int, row: Row, width: int) -> None:
    is_footnote = len(row) == 1 and not readings(row[0])
    if any(row[width:]) or (len(row) < width and any(row) and not is_footnote):
        raise InputError(
            f"Row {number} has {counted(len(row), 'field')} where the table has {width} columns, "
            "so its values cannot be placed. Give each column a field, and quote any that holds "
            "the separator. If the file was split at the wrong character, give `sep` (--sep)."
        )
