"""Runs tasks that hold the GIL in processes of joblib's loky.

The pool is not the one that `joblib.Parallel` reuses, which hangs in a forked child and outlives a
killed parent.
"""

import multiprocessing
import os
import shutil
import signal
import tempfile
import threading
import time
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import joblib
from joblib.externals.loky import ProcessPoolExecutor

from . import TICK_SECONDS, Arrivals, Tasks
from .parcels import Packer, Parcel, unpack

_IDLE_SECONDS = 60  # starting a worker takes a second or two, so a pool is kept for the next call
_ONE_THREAD = dict.fromkeys(joblib.ParallelBackendBase.MAX_NUM_THREADS_VARS, "1")
_idle_pools: dict[tuple[int, int], ProcessPoolExecutor] = {}  # by process id and size


def in_processes(tasks: Tasks, count: int) -> Arrivals:
    owner = os.getpid(), count
    pool = _idle_pools.pop(owner, None) or ProcessPoolExecutor(
        count, timeout=_IDLE_SECONDS, initializer=_start, initargs=owner[:1], env=_ONE_THREAD
    )
    keep = False
    with tempfile.TemporaryDirectory(prefix="aucplan-") as folder:
        packer = Packer(lambda key, data: Path(folder, key).write_bytes(data))
        waiting, running = enumerate(tasks), dict[Any, int]()
        try:
            while True:
                for index, task in islice(waiting, 2 * count - len(running)):
                    running[pool.submit(_call, packer.pack(task)[0], folder)] = index
                if not running:
                    break
                finished = wait(running, TICK_SECONDS, FIRST_COMPLETED).done
                for future in finished:
                    yield running.pop(future), future.result()
                yield None
            # A child of multiprocessing would wait at its exit for idle workers.
            keep = multiprocessing.parent_process() is None
        except BrokenExecutor:
            raise ChildProcessError(
                "A worker process died: the classifier crashed, or memory ran out. "
                "Run again with a lower n_jobs."
            ) from None
        finally:
            if not keep or _idle_pools.setdefault(owner, pool) is not pool:
                pool.shutdown(kill_workers=True)


# The rest runs in the workers.

_folders: set[str] = set()


def _start(parent: int) -> None:
    # Ctrl-C reaches every process, and scikit-learn's networks answer it with a half-trained model.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()


def _die_with(parent: int) -> None:
    first = os.getppid() if os.name == "nt" else parent  # on Windows a launcher may stand between
    while os.getppid() == first:
        time.sleep(2 * TICK_SECONDS)
    for folder in list(_folders):
        shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


def _call(task: bytes, folder: str) -> Any:
    _folders.add(folder)
    with joblib.parallel_config(backend="sequential"):  # every core has a worker already
        return unpack(task, _parcels_in(folder))()


@lru_cache(maxsize=1)
def _parcels_in(folder: str) -> Any:
    return cache(lambda key: Parcel(Path(folder, key).read_bytes()))
