"""Opens a file of any supported kind as a Table."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..basics.checks import flag, suggestion
from ..basics.errors import InputError
from ..basics.files import FilePath, expanded
from ..basics.wording import quoted
from . import limits
from .delimited import read_delimited
from .header import holds_classes
from .names import fold, position
from .numerals import checked_decimal
from .options import Request, checked_encoding, checked_header, checked_separator
from .packing import unpacked
from .statistical import read_statistical, statistical_format
from .table import Table
from .trimming import trim
from .workbook import is_workbook, read_workbook


def load_table(
    path: FilePath,
    wanted: Iterable[object],
    *,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    sep: str | None = None,
    header: object = None,
    transpose: bool = False,
) -> tuple[Table, str]:
    """The table whose header names the `wanted` columns, and the file's SHA-256."""
    request = Request(
        tuple(dict.fromkeys(str(it) for it in wanted if it is not None and position(it) is None)),
        checked_decimal(decimal),
        sheet,
        checked_encoding(encoding),
        checked_separator(sep),
        checked_header(header),
        flag("transpose", transpose),
    )
    path = expanded(path)
    stored = _read_bytes(path)
    table = _read(unpacked(stored), request, path)
    table.decimal = request.decimal
    if request.transpose:
        table.notes.insert(0, "The table was transposed, so its row 2 is the file's column 2.")
    if request.header is None:
        _refuse_sideways(table, request.wanted, request.transpose)
    trim(table)
    return table, hashlib.sha256(stored).hexdigest()


def _read_bytes(path: Path) -> bytes:
    if not path.exists():
        nearby = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
        raise FileNotFoundError(f"There is no file {path}.{suggestion(path.name, nearby)}")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the file that holds the table.")
    limits.check_bytes(path.stat().st_size)
    with path.open("rb") as file:
        data = file.read(path.stat().st_size or limits.MOST_BYTES + 1)  # a pipe has no size
    limits.check_bytes(len(data))
    return data


def _read(data: bytes, request: Request, path: Path) -> Table:
    if not data or data.isspace():
        raise InputError(f"{path} is empty.")
    if is_workbook(data):
        return read_workbook(data, request)
    if request.sheet is not None:
        raise InputError(f"`sheet` was given, but {path} is not a workbook.")
    if (kind := statistical_format(data)) is None:
        return read_delimited(data, request)
    if request.transpose or request.header is not None:
        raise InputError(f"A {kind} file names its own columns. Omit `transpose` and `header`.")
    return read_statistical(data, kind)


def _refuse_sideways(table: Table, wanted: Sequence[str], is_transposed: bool) -> None:
    """The wanted names run down the first column, or one of them heads a row of classes."""
    across = [name for name in wanted if table.names.named(name)]
    down = []
    if len(across) < len(wanted) and (cells := table.texts.get(0)):
        once = {fold(str(it)) for it, n in zip(cells.values, cells.counts, strict=True) if n == 1}
        down = [name for name in wanted if fold(name) in once]
    if across and table.names.named(across[0]) == [0] and holds_classes(table.names.spellings[0]):
        across, down = [], across
    if len(down) > len(across):
        cure = "Omit transpose" if is_transposed else "Give transpose=True"
        raise InputError(
            f"{quoted(down[0])} names a row, not a column, so the table seems to have a column "
            f"for each case. {cure} (--transpose) to read it the other way round."
        )
