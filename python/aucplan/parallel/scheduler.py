"""The one way to run work in parallel: where joblib's backend says, with progress and stopping."""

import multiprocessing
import sys
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack
from importlib.util import find_spec
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from .. import _core
from ..basics import checks
from ..basics.errors import InputError
from . import TICK_SECONDS, Executor, threads
from .signals import unwinding_on_sigterm

T = TypeVar("T")

_QUIET_SECONDS = 0.5  # quicker jobs show no progress bar
_MOST_WORKERS = 4096
_MOST_SUBMITTED = 256  # between looks for results
_SAVE_PAUSE = 100  # times as long as the last save took
_LONGEST_SAVE_PAUSE = 2.0


def cancel_flag() -> _core.Cancel | None:
    """The flag that stops the task in hand, to pass to the engine and to poll between fits."""
    return threads.cancel.get()


def check_jobs(n_jobs: int) -> None:
    if checks.whole_number("n_jobs", n_jobs, -_MOST_WORKERS, _MOST_WORKERS) == 0:
        raise InputError("n_jobs cannot be 0. Use -1 for every core.")


def workers(n_jobs: int) -> int:
    """How many tasks run at once. -1 is every core that the process may use, -2 all but one."""
    place, backend = _place(n_jobs)
    if place == "cluster":
        return max(sum(backend.client.nthreads().values()), 1)
    return 1 if backend is None else backend.effective_n_jobs(n_jobs)


def is_local(n_jobs: int) -> bool:
    """Whether tasks run on this machine."""
    return _place(n_jobs)[0] != "cluster"


def shares_memory(n_jobs: int, holds_gil: bool = False) -> bool:
    """Whether tasks are sure to run in this process."""
    return _place(n_jobs, holds_gil)[0] == "threads"


def run(
    tasks: Sequence[Callable[[], T]], *, n_jobs: int, description: str, holds_gil: bool = False
) -> list[T]:
    """The tasks' results, in the tasks' order."""
    results = dict(as_finished(tasks, n_jobs=n_jobs, description=description, holds_gil=holds_gil))
    return [results[index] for index in range(len(tasks))]


def as_finished(
    tasks: Sequence[Callable[[], T]],
    *,
    n_jobs: int,
    description: str,
    holds_gil: bool = False,
    save: Callable[[], None] | None = None,
) -> Generator[tuple[int, T], None, None]:
    """Each task's index and result. Tasks that hold the GIL get processes, others threads.

    `save` is called every so often, and at the end however it comes. Closing the generator stops
    the tasks.
    """
    if not tasks:
        return
    place, backend = _place(n_jobs, holds_gil)
    if place == "cluster":
        from .cluster import on_cluster

        workplace = on_cluster(backend)
    elif place == "processes" and min(count := workers(n_jobs), len(tasks)) > 1:
        from .processes import in_processes

        workplace = in_processes(count)
    else:
        place, workplace = "threads", threads.in_threads(workers(n_jobs), calls_blas=holds_gil)
    with ExitStack() as stack:
        # A handler needs the GIL. Beside a task that holds it, SIGTERM is left to kill, and every
        # result is saved at once.
        unguarded = holds_gil and place == "threads"
        if not unguarded:
            stack.enter_context(unwinding_on_sigterm())
        executor = stack.enter_context(workplace)
        if save is not None:
            stack.callback(save)
        next_save = time.monotonic()
        quiet_until, advance, done = next_save + _QUIET_SECONDS, None, 0
        shows_progress = cancel_flag() is None and _is_watched()  # never inside another task
        for arrival in _arrivals(tasks, executor):
            if arrival is not None:
                yield arrival
                done += 1
            now = time.monotonic()
            if save is not None and (unguarded or now >= next_save):
                save()
                next_save = now + min(_SAVE_PAUSE * (time.monotonic() - now), _LONGEST_SAVE_PAUSE)
            if shows_progress and advance is None and now > quiet_until:
                advance = _progress_bar(stack, description, len(tasks))
            if advance is not None:
                advance(done)


def _arrivals(
    tasks: Sequence[Callable[[], T]], executor: Executor
) -> Generator[tuple[int, T] | None, None, None]:
    """Each task's index and result as it finishes, and None at every tick without one."""
    waiting, running, finished = enumerate(tasks), dict[Future[T], int](), SimpleQueue[Future[T]]()
    outer, left = cancel_flag(), len(tasks)
    while left:
        room = min(executor.capacity() - len(running), _MOST_SUBMITTED)
        for index, task in islice(waiting, max(room, 0)):
            running[future := executor.submit(task)] = index
            future.add_done_callback(finished.put)
        try:
            arrived = finished.get(timeout=TICK_SECONDS)
        except Empty:
            arrived = None
        if outer is not None and outer.is_set():  # these tasks are part of one that was stopped
            raise CancelledError
        left -= arrived is not None
        yield None if arrived is None else (running.pop(arrived), arrived.result())


def _place(n_jobs: int, holds_gil: bool = False) -> tuple[str, Any]:
    """Where tasks run, by `joblib.parallel_config`, and the backend that says so."""
    check_jobs(n_jobs)
    if n_jobs == 1:
        return "threads", None
    from joblib.parallel import BACKENDS, ThreadingBackend, get_active_backend

    backend = get_active_backend(prefer="processes" if holds_gil else "threads")[0]
    if isinstance(backend, BACKENDS.get("dask", ())):
        return "cluster", backend
    if getattr(backend, "uses_threads", False):
        return "threads", backend
    # A daemon may have no children. Threads count this machine's cores whatever the backend.
    place = "threads" if multiprocessing.current_process().daemon else "processes"
    return place, ThreadingBackend()


def _is_watched() -> bool:
    if sys.stderr is not None and sys.stderr.isatty():
        return True
    return "ipykernel" in sys.modules and find_spec("ipywidgets") is not None  # which rich needs


def _progress_bar(stack: ExitStack, description: str, total: int) -> Callable[[int], None]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    progress = stack.enter_context(Progress(console=console, transient=True, redirect_stdout=False))
    console.show_cursor()  # or a kill would leave it hidden
    bar = progress.add_task(escape(description), total=total)
    return lambda done: progress.update(bar, completed=done)
