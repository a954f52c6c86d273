"""The suite's timer. CPU time is disturbed less by other programs than the wall clock is."""

import resource
import time

_elsewhere = 0.0


def charge(seconds: float) -> None:
    """Counts time that a running helper process reports."""
    global _elsewhere
    _elsewhere += seconds


def cpu_seconds() -> float:
    """The time of this process, of its finished children, and all that was charged."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime + _elsewhere
