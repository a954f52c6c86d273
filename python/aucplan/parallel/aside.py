"""Runs Python code, such as imports and drawing, while the engine's fits leave the GIL free."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any

from . import scheduler


@contextmanager
def aside(n_jobs: int) -> Iterator[Callable[[Callable[[], Any]], Future[Any]]]:
    """Gives a function that starts a short task. Tasks run in turn, on one thread of their own.

    With one core to use, the caller waits for each.
    """
    executor, has_cores = ThreadPoolExecutor(1, "aucplan"), scheduler.workers(n_jobs) > 1

    def start(task: Callable[[], Any]) -> Future[Any]:
        future = executor.submit(task)
        wait([future], timeout=0 if has_cores else None)
        return future

    try:
        yield start
    finally:
        executor.shutdown(cancel_futures=True)
