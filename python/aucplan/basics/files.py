"""Writing results: never over a user's file, whole or not at all, and with text kept as text.

A result is known by its `sign`: a regular expression that matches near the start or the end of
every such file, whichever release wrote it.
"""

from __future__ import annotations

import json
import math
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import InputError, InputTypeError

if TYPE_CHECKING:
    import pandas as pd

FilePath = str | os.PathLike[str]

PAGE = r"<footer>Made by aucplan "
DRAWING = r"\A<svg xmlns:xlink[^>]*>\s*<metadata>\s*<rdf:RDF[^>]*>\s*<cc:Work>\s*<dc:format>"
MODEL = r'\A\{\s*"format": "aucplan model"'

_SIGN_BYTES = 65_536
_NEGATIVE_NUMBER = re.compile(r"-([0-9]+|[0-9]*[.,][0-9]+)([eE][-+]?[0-9]+)?")
_NEVER_WRITTEN = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".gz", ".zip", ".parquet", ".sav")


def expanded(path: FilePath) -> Path:
    """With ~ as the home folder. `Path.expanduser` would raise at Excel's ~$cases.xlsx."""
    if not isinstance(path, str | os.PathLike):
        cure = " For a DataFrame of cases, use `Dataset`." if hasattr(path, "iloc") else ""
        raise InputTypeError(f"Give the name of a file, not a {type(path).__name__}.{cure}")
    return Path(os.path.expanduser(path))  # noqa: PTH111


def columns_sign(*names: str) -> str:
    """The sign of a CSV file whose header has all of `names`, in any order."""
    return r"\A" + "".join(rf"(?=(.*,)?{re.escape(name)}[,\n])" for name in names)


def check_output(path: FilePath, sign: str, inputs: Iterable[FilePath] = ()) -> None:
    """Refuses, before the work, a file that cannot be written or must not be replaced.

    A file may be replaced if it is empty or bears the `sign`, and is none of the `inputs`.
    """
    path = expanded(path)
    if path.suffix.lower() in _NEVER_WRITTEN:
        raise InputError(
            f"aucplan does not write {path.suffix} files, so it cannot write {path}. Its tables "
            "are .csv files, which every spreadsheet opens."
        )
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only. Choose another place for the results.")
    if _is_stream(path):
        return
    if path.exists():
        if any(path.samefile(it) for it in map(expanded, inputs) if it.exists()):
            raise InputError(
                f"The results would replace {path}, which is an input. Choose another place."
            )
        if not _bears(path, sign):
            raise InputError(
                f"The results would replace {path}, which is not an earlier result of the same "
                "kind. Move that file, or choose another place."
            )
    _check_writable(Path(os.path.realpath(path)).parent)


def check_folder(
    folder: FilePath, signs: Mapping[str, str], inputs: Iterable[FilePath] = ()
) -> None:
    """`check_output` for a folder of results. `signs` has a name or a glob for each file."""
    folder, inputs = expanded(folder), list(inputs)
    if folder.suffix.lower() in _NEVER_WRITTEN and not folder.is_dir():
        raise InputError(f"The results are several files, so name a folder for them, not {folder}.")
    _check_writable(folder)
    for pattern, sign in signs.items():
        for path in folder.glob(pattern):
            check_output(path, sign, inputs)


def is_page(path: FilePath) -> bool:
    """Whether a report is to be one page. If not, the path names a folder for its files."""
    path = expanded(path)
    if path.exists():
        return not path.is_dir()
    if path.suffix.lower() in (".pdf", ".docx", ".csv"):
        raise InputError(
            f"A report is an .html page or a folder, so it cannot be {path}. For a PDF, print the "
            "page from a browser."
        )
    return path.suffix.lower() in (".html", ".htm")


def _is_stream(path: Path) -> bool:
    """A pipe, a device, or /dev/stdout, even if the shell has pointed that at a file."""
    is_descriptor = path.parent.as_posix() in ("/dev", "/dev/fd")
    return path.exists() and not path.is_dir() and (is_descriptor or not path.is_file())


def _bears(path: Path, sign: str) -> bool:
    with path.open("rb") as file:
        start = file.read(_SIGN_BYTES)
        file.seek(max(file.tell(), path.stat().st_size - _SIGN_BYTES))
        return not start or re.search(sign.encode(), start + file.read()) is not None


def _check_writable(folder: Path) -> None:
    """Only trying tells: permissions say nothing of a read-only disk or a Windows share."""
    try:
        nearest = next(it for it in (folder, *folder.parents) if os.path.lexists(it))
        if not nearest.is_dir():
            raise InputError(f"{nearest} must be a folder to hold the results, but is a file.")
        trial = _draft(nearest)
        trial.touch()
        trial.unlink()
    except OSError as error:
        raise InputError(
            f"Nothing can be written in {folder} ({error.strerror}). Choose another folder."
        ) from None


def _draft(folder: Path) -> Path:
    return folder / f".{uuid.uuid4().hex}.tmp"


def write_bytes(path: FilePath, content: bytes) -> Path:
    """Replaces a file in one step, so a crash or a full disk leaves the old one as it was.

    The file keeps its mode, a link is followed, and a pipe or a device is written to.
    """
    path = expanded(path)
    if _is_stream(path):
        with path.open("ab") as stream:
            stream.write(content)
        return path
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft(target.parent)
    try:
        with draft.open("wb") as file:
            if target.is_file():
                shutil.copymode(target, draft)  # first, so that private results never lie open
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
    return path


def write_text(path: FilePath, text: str) -> Path:
    return write_bytes(path, text.encode())


def csv_text(table: pd.DataFrame) -> str:
    """CSV in which no cell opens as a spreadsheet formula."""
    safe = table.rename(columns=_as_text)
    for position, dtype in enumerate(safe.dtypes):
        if dtype.kind == "O":
            safe.isetitem(position, safe.iloc[:, position].map(_as_text))
    return safe.to_csv(index=False, lineterminator="\n")


def write_csv(path: FilePath, table: pd.DataFrame) -> Path:
    return write_text(path, csv_text(table))


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula and not _NEGATIVE_NUMBER.fullmatch(str(cell)) else cell


def json_text(result: Any) -> str:
    """Strict JSON: NaN and infinities become null."""
    return json.dumps(_plain(result), indent=2, allow_nan=False)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
