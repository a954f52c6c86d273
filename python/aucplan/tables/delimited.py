"""Reads text whose fields are separated by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

import chardet
import numpy as np
import pandas as pd

from . import limits
from .header import Header, Row, find_header
from .names import Names
from .numerals import is_ambiguous, marks_shown, readings
from .table import MISSING, Table
from .wording import option

# Of two that fit equally well the earlier wins: commas and spaces also occur inside cells.
_SEPARATORS = "\t;|, "
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_HEAD_LINES = 300
_HEAD_CHARACTERS = 300_000
_NO_MARK = "\x01"  # as the parser's decimal mark, it leaves every fraction as text


@dataclass(frozen=True)
class _Layout:
    separator: str
    rows: list[Row]
    lines_before: list[int]
    """For each row, and then for the end; a quoted cell may span lines."""

    @property
    def regularity(self) -> float:
        """The share of rows that have the usual number of fields, if that is more than one."""
        widths = Counter(len(row) for row in self.rows if any(row))
        width, count = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
        return count / widths.total() if width > 1 else 0


def read_delimited(
    data: bytes,
    wanted: Sequence[str],
    verbatim: Callable[[Names], list[int]],
    decimal: str | None,
    encoding: str | None,
) -> Table:
    """`verbatim` picks the columns to keep as text, whatever they look like."""
    encoding = encoding or _detect_encoding(data)

    def lines() -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(data), encoding)

    try:
        head = _head(lines())
        layout, header = _find_layout(head, wanted)
        names, width = _align(layout, header)
        limits.check_cells(_count(data, "\n") or _count(data, "\r"), width)
        marks = _marks(layout, header)
        skipped = layout.lines_before[header.body]
        frame = _parse(
            _after(lines(), skipped),
            layout.separator,
            width,
            decimal or _parser_mark(marks, layout.separator),
            verbatim(Names(names)),
            header.body,
        )
        table = Table.of(frame, names + [""] * (width - len(names)), header.body + 1)
        separators = _count(data, layout.separator) - "".join(head[:skipped]).count(
            layout.separator
        )
        if layout.separator == " " or b'"' in data or separators != (width - 1) * len(frame):
            _refuse_short_rows(table, lambda: _after(lines(), skipped), layout.separator, names)
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"The file cannot be read as {encoding} text ({error}). Save it as UTF-8, or name its "
            f"encoding, as in {option('encoding', 'cp1250')}."
        ) from None
    table.marks |= marks
    table.notes += header.notes
    return table


def _count(data: bytes, character: str) -> int:
    """Several times faster than bytes.count."""
    codes, block = np.frombuffer(data, np.uint8), 1 << 18
    starts = range(0, len(codes), block)
    return sum(int(np.count_nonzero(codes[at : at + block] == ord(character))) for at in starts)


def _detect_encoding(data: bytes) -> str:
    # The first accent may come late in a file, but ASCII is the same throughout.
    examined = chardet.DEFAULT_MAX_BYTES if data.isascii() else len(data)
    detected = chardet.detect(data, max_bytes=examined, include_encodings=_ENCODINGS)
    if detected["encoding"] is None:
        raise ValueError("The file is neither text nor a workbook. Save the table as CSV or .xlsx.")
    return detected["encoding"]


def _after(stream: io.TextIOWrapper, count: int) -> io.TextIOWrapper:
    for _ in range(count):
        stream.readline()
    return stream


def _head(stream: Iterable[str]) -> list[str]:
    head, characters, long_lines = [], 0, 0
    for line in islice(stream, _HEAD_LINES):
        head.append(line.removeprefix("\ufeff"))
        characters += len(line)
        long_lines += len(line) > 1000
        if characters > _HEAD_CHARACTERS and long_lines >= 5:
            break
    return head


def _split(lines: Iterable[str], separator: str) -> Iterator[tuple[Row, int]]:
    """Each row, and the number of lines read so far."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            yield list(map(str.strip, row)), reader.line_num
    except csv.Error:  # a field of over 128 kB: this is not the separator
        return


def _find_layout(head: list[str], wanted: Sequence[str]) -> tuple[_Layout, Header]:
    layouts = []
    for separator in _SEPARATORS:
        if separator == "," or any(separator in line for line in head):
            split = list(_split(head, separator))
            ends = [end for _, end in split]
            layouts.append(_Layout(separator, [row for row, _ in split], [0, *ends]))
    layouts = [layout for layout in layouts if layout.regularity] or [
        layout for layout in layouts if layout.separator == ","
    ]
    # Spaces split any text, so they come last unless the others fit badly.
    layouts.sort(key=lambda it: -round(it.regularity, 1) * (0.6 if it.separator == " " else 1))
    found = []
    for layout in layouts:
        if header := find_header(layout.rows, wanted):
            if header.matches == len(wanted):
                return layout, header
            found.append((layout, header))
    if not found:
        raise ValueError("The file holds no table: its first lines are empty or cannot be split.")
    return max(found, key=lambda pair: pair[1].matches)


def _align(layout: _Layout, header: Header) -> tuple[Row, int]:
    """The names over the right fields, and the number of fields to expect."""
    names = header.names
    rows = layout.rows[header.body :]
    if _has_row_names([row for row in rows if any(row)], len(names), layout.separator):
        names = ["", *names]
    for number, row in enumerate(rows, header.body + 1):
        if any(row[len(names) :]):
            raise _ragged(number, len(row), len(names))
    return names, max([len(names), *map(len, rows)])


def _has_row_names(body: list[Row], width: int, separator: str) -> bool:
    """R's write.table starts each row with its name, and gives that column no heading."""
    if width < 2 or len(body) < 2 or any(len(row) != width + 1 for row in body):
        return False
    firsts = [row[0] for row in body]
    # Unquoted decimal commas between commas add a field too.
    are_names = separator != "," or firsts[:2] == ["1", "2"] or not readings(firsts[0])
    return are_names and len(set(firsts)) == len(body) and any(row[-1] for row in body)


def _ragged(row: int, fields: int, expected: int) -> ValueError:
    return ValueError(
        f"Row {row} has {fields} fields where the table has {expected} columns, so its values "
        "cannot be placed. Give each column a field, and quote any that holds the separator."
    )


def _marks(layout: _Layout, header: Header) -> set[str]:
    body = layout.rows[header.body :]
    columns = [set(cells) for cells in islice(zip_longest(*body, fillvalue=""), 60)]
    if marks := marks_shown(cell for cells in columns for cell in cells):
        return marks
    if layout.separator in ", ":
        return {"."}
    # Semicolons go with decimal commas, and 987 beside 1.234 hints at thousands.
    is_doubtful = layout.separator == ";" or any(
        any(map(str.isdigit, cells)) and any(is_ambiguous(readings(cell)) for cell in cells)
        for cells in columns
    )
    return set() if is_doubtful or any("," in "".join(cells) for cells in columns) else {"."}


def _parser_mark(marks: set[str], separator: str) -> str:
    if len(marks) == 1:
        return next(iter(marks))
    return "." if separator == "," else _NO_MARK


def _parse(
    stream: io.TextIOWrapper,
    separator: str,
    width: int,
    decimal: str,
    verbatim: list[int],
    rows_above: int,
) -> pd.DataFrame:
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                stream,
                sep=r"\s+" if separator == " " else separator,
                header=None,
                names=range(width),
                dtype=dict.fromkeys(verbatim, object) or None,
                decimal=decimal,
                na_values=MISSING,
                keep_default_na=False,
                skipinitialspace=True,
                skip_blank_lines=False,  # so that rows keep their numbers
                low_memory=width < 1000,  # in chunks, a tall table is faster and a wide one slower
            )
    except pd.errors.ParserError as error:
        if ragged := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", str(error)):
            expected, row, fields = map(int, ragged.groups())
            raise _ragged(row + rows_above, fields, expected) from None
        if unclosed := re.search(r"inside string starting at row (\d+)", str(error)):
            row = int(unclosed[1]) + rows_above + 1
            raise ValueError(f"Row {row} opens a quotation mark that is never closed.") from None
        raise ValueError(f"The file cannot be split into rows and columns: {error}") from None


def _refuse_short_rows(
    table: Table, body: Callable[[], Iterable[str]], separator: str, names: Row
) -> None:
    """pandas pads a short row on the right, though the lost field may have been any of them."""
    width = max((index + 1 for index, name in enumerate(names) if name), default=len(names))
    last = table.texts.get(width - 1)
    suspects = np.flatnonzero(last.codes < 0 if last else np.isnan(table.numbers[width - 1]))
    if not len(suspects):
        return
    lines = list(body())
    if len(lines) != len(table.rows):
        fields = {index: row for index, (row, _) in enumerate(_split(lines, separator))}
    else:
        fields = {
            index: row
            for index in suspects.tolist()
            if separator == " " or '"' in lines[index] or lines[index].count(separator) < width - 1
            for row, _ in _split([lines[index]], separator)
        }
    for index, row in fields.items():
        if 1 < len(row) < width and any(row):  # a lone cell is a footnote
            raise _ragged(table.rows[index], len(row), width)
