"""The one place where work runs in parallel: joblib, with progress and cancellation."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from contextvars import ContextVar
from typing import Any, TypeVar

from . import _core, checks

T = TypeVar("T")

_QUIET_SECONDS = 0.5  # quicker jobs show no progress bar
_MOST_WORKERS = 4096
_cancel: ContextVar[_core.Cancel | None] = ContextVar("cancel", default=None)


def cancel_flag() -> _core.Cancel | None:
    """The flag that stops the task in hand, to be passed to long engine calls."""
    return _cancel.get()


def workers(n_jobs: int) -> int:
    """How many tasks run at once. -1 is every core, -2 all but one."""
    if checks.whole_number("n_jobs", n_jobs, -_MOST_WORKERS, _MOST_WORKERS) == 0:
        raise ValueError("n_jobs cannot be 0. Use -1 for every core.")
    if n_jobs == 1:
        return 1
    import joblib

    return joblib.effective_n_jobs(n_jobs)


def run(
    tasks: Sequence[Callable[[], T]], *, n_jobs: int, description: str, holds_gil: bool = False
) -> list[T]:
    """The tasks' results, in the tasks' order."""
    results = dict(as_finished(tasks, n_jobs=n_jobs, description=description, holds_gil=holds_gil))
    return [results[index] for index in range(len(tasks))]


def as_finished(
    tasks: Sequence[Callable[[], T]], *, n_jobs: int, description: str, holds_gil: bool = False
) -> Iterator[tuple[int, T]]:
    """Each task's index and result. Tasks that hold the GIL get processes, others threads."""
    with ExitStack() as stack:
        if len(tasks) <= 1 or workers(n_jobs) == 1:
            results = ((index, task()) for index, task in enumerate(tasks))
        else:
            import joblib

            flag = _Flag()
            stack.callback(flag.cancel.set)
            parallel = joblib.Parallel(
                n_jobs,
                prefer="processes" if holds_gil else "threads",
                return_as="generator_unordered",
            )
            results = parallel(joblib.delayed(_call)(flag, *pair) for pair in enumerate(tasks))
        started, advance = time.monotonic(), None
        for done, result in enumerate(results, 1):
            yield result
            if advance is None and time.monotonic() - started > _QUIET_SECONDS:
                advance = _progress_bar(stack, description, len(tasks))
            if advance is not None:
                advance(done)


class _Flag:
    """A cancel flag for threads. Another process gets its own, since it is stopped by force."""

    def __init__(self) -> None:
        self.cancel = _core.Cancel()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Flag, ()


def _call(flag: _Flag, index: int, task: Callable[[], T]) -> tuple[int, T]:
    token = _cancel.set(flag.cancel)
    try:
        return index, task()
    finally:
        _cancel.reset(token)


def _progress_bar(stack: ExitStack, description: str, total: int) -> Callable[[int], None]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    watched = console.is_terminal or console.is_jupyter
    progress = stack.enter_context(Progress(console=console, transient=True, disable=not watched))
    bar = progress.add_task(escape(description), total=total)
    return lambda done: progress.update(bar, completed=done)
