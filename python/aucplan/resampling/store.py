"""The SQLite file in which sweeps keep their fits. It holds numbers and JSON, and no pickles."""

import errno
import json
import sqlite3
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..basics.errors import InputError
from ..basics.files import FilePath, expanded

FORMAT_VERSION = 1
FILE_NAME = "sweep.sqlite"  # of the store in a folder

_APPLICATION_ID = int.from_bytes(b"AUCP")
_SCHEMA = f"""
PRAGMA page_size = 16384;  -- the driver pays for each page with a system call
BEGIN IMMEDIATE;
CREATE TABLE sweeps (id INTEGER PRIMARY KEY, design TEXT UNIQUE, crc INTEGER);
CREATE TABLE batches (keys TEXT, trials BLOB, aucs BLOB, crc INTEGER);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_TRIALS, _AUCS = "<u4", "<f8"
_BRIEF_WAIT, _LONG_WAIT = 0.2, 10.0  # seconds, for a reader or a commit to finish
_NO_LOCKS = errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP
_INTACT = "What it held before is intact."


class Store:
    """A context manager. Only one may be open for writing, but others can read meanwhile."""

    def __init__(self, path: FilePath, write: bool = False) -> None:
        self.path = expanded(path)
        if self.path.is_dir():
            self.path /= FILE_NAME
        self._write = write
        self._pending: list[tuple[str, memoryview, memoryview, int]] = []

    def __enter__(self) -> Self:
        if self._write:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        elif not self.path.exists():
            raise FileNotFoundError(f"There is no store at {self.path}.")
        if _lacks_locks(self.path.resolve().parent):
            raise self._unlockable()
        with ExitStack() as stack, self._explained():
            # A reader too opens it for writing if it may, to undo a commit that was cut short.
            self._database = sqlite3.connect(self.path, timeout=_LONG_WAIT)
            stack.callback(self._database.close)
            self._is_new()  # refuses other files before a lock is put beside them
            if self._write:
                self._lock(stack)
                if self._is_new():
                    self._database.executescript(_SCHEMA)
            elif self._is_new():
                raise InputError(f"{self.path} holds no sweep yet.")
            if self._database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise self.damaged("its pages do not add up")
            self._resources = stack.pop_all()
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        with self._resources:
            deadline = time.monotonic() + (_LONG_WAIT if error_type is None else 0)
            self.commit()
            while self._pending and time.monotonic() < deadline:
                self.commit()
            if self._pending and error_type is None:
                raise self._busy()

    def designs(self) -> list[Any]:
        """What each sweep asked for, the latest last."""
        with self._explained():
            rows = self._database.execute("SELECT design, crc FROM sweeps ORDER BY id").fetchall()
        if any(not isinstance(text, str) or _crc(text) != crc for text, crc in rows):
            raise self.damaged("a sweep's design fails its checksum")
        return [json.loads(text) for text, _ in rows]

    def add_design(self, design: Any) -> None:
        if self.designs()[-1:] == [design]:
            return
        text = json.dumps(design)
        with self._explained(), self._database:
            self._database.execute("REPLACE INTO sweeps VALUES (NULL, ?, ?)", (text, _crc(text)))

    def batches(self) -> Iterator[tuple[list[list[str]], NDArray[np.uint32], NDArray[np.float64]]]:
        """The arguments of each `add` that was committed."""
        with self._explained():
            for text, places, values, crc in self._database.execute("SELECT * FROM batches"):
                kinds = type(text), type(places), type(values)
                if kinds != (str, bytes, bytes) or _crc(text, places, values) != crc:
                    raise self.damaged("some fits fail their checksum")
                keys, trials = json.loads(text), np.frombuffer(places, _TRIALS).reshape(-1, 2)
                shape = len(keys), len(trials), len(keys[0]), -1
                yield keys, trials, np.frombuffer(values, _AUCS).reshape(shape)

    def add(
        self, keys: list[list[str]], trials: NDArray[np.uint32], aucs: NDArray[np.float64]
    ) -> None:
        """Holds fits for the next commit. Any thread may call it.

        `keys` are by size and checkpoint, and `aucs` by size, trial and checkpoint.
        """
        places, values = np.ascontiguousarray(trials, _TRIALS), np.ascontiguousarray(aucs, _AUCS)
        row = json.dumps(keys), places.data, values.data
        self._pending.append((*row, _crc(*row)))

    def commit(self) -> None:
        """Writes all that is held, or nothing. While a reader is in the way, it stays held."""
        if not (rows := self._pending.copy()):
            return
        with self._explained():
            self._database.execute(f"PRAGMA busy_timeout = {1000 * _BRIEF_WAIT:.0f}")
            try:
                with self._database:
                    self._database.executemany("INSERT INTO batches VALUES (?, ?, ?, ?)", rows)
                del self._pending[: len(rows)]
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY:
                    raise

    def damaged(self, how: object) -> InputError:
        return InputError(
            f"The store {self.path} is damaged, or is not a store: {how}. It was left as it is. "
            "Restore it from a copy, or move it away to start afresh."
        )

    def _is_new(self) -> bool:
        """Raises unless the file is empty or a store that this release can read."""
        application, version, tables = self._database.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if (application, tables) == (0, 0) and self.path.stat().st_size == 0:
            return True
        if application != _APPLICATION_ID:
            raise InputError(f"{self.path} is not a store of aucplan. Give another path.")
        if version != FORMAT_VERSION:
            raise InputError(
                f"The store {self.path} has format version {version}, and this aucplan reads "
                f"version {FORMAT_VERSION}. Upgrade aucplan, or give another path."
            )
        return False

    def _lock(self, stack: ExitStack) -> None:
        """SQLite's lock on an empty file is portable, and ends with the process that holds it."""
        lock = sqlite3.connect(f"{self.path.resolve()}.lock", timeout=0)
        stack.callback(lock.close)
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")

    def _busy(self) -> OSError:
        return BlockingIOError(
            f"The store {self.path} is in use by another sweep or program. Wait for it to end, or "
            f"give this sweep a store of its own. {_INTACT}"
        )

    def _unlockable(self) -> OSError:
        return OSError(
            f"The filesystem that holds the store {self.path} has no file locks, which a store "
            "needs. Keep the store on another disk, or ask for this one to be mounted with locks "
            "(`flock` on Lustre, or a running lock service on NFS)."
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except UnicodeDecodeError:
            raise self.damaged("its text is garbled") from None
        except sqlite3.DatabaseError as error:
            if _code(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                raise self._busy() from None
            if getattr(error, "sqlite_errorname", "").endswith("LOCK"):  # as SQLITE_IOERR_RDLOCK
                raise self._unlockable() from None
            if _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise OSError(
                    errno.ENOSPC if _code(error) == sqlite3.SQLITE_FULL else errno.EIO,
                    f"The disk that holds the store {self.path} is full, over quota or failing "
                    f"({error}). {_INTACT} Make room and run again to resume.",
                ) from None
            if _code(error) in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
                raise PermissionError(
                    f"The store {self.path} cannot be opened or written ({error}). "
                    "Check that you may write to it and to its folder."
                ) from None
            raise self.damaged(error) from None


def is_store(path: Path) -> bool:
    """Whether a path is meant as a store: a SQLite file, or a folder."""
    if not path.is_file():
        return path.is_dir()
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def _lacks_locks(folder: Path) -> bool:
    """SQLite would report their absence as a busy store, and only after its long wait."""
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        # Not the store itself: closing a file ends every lock that the process holds on it.
        with tempfile.TemporaryFile(dir=folder) as file:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno in _NO_LOCKS
    return False


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _crc(text: str, *blobs: bytes | memoryview) -> int:
    crc = zlib.crc32(text.encode())
    for blob in blobs:
        crc = zlib.crc32(blob, crc)
    return crc
