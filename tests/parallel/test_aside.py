"""Work that runs beside the caller's."""

import time
from threading import Event

import pytest

from aucplan.parallel.aside import aside


def test_the_caller_goes_on_while_a_task_runs():
    went_on = Event()
    with aside(2) as start:
        task = start(lambda: went_on.wait(30))
        went_on.set()
        assert task.result()


def test_one_core_means_one_thing_at_a_time():
    with aside(1) as start:
        assert start(lambda: time.sleep(0.05)).done()


def test_an_error_drops_the_waiting_tasks_and_leaves_none_running():
    with pytest.raises(KeyboardInterrupt), aside(2) as start:
        first, second = start(lambda: time.sleep(0.2)), start(lambda: None)
        raise KeyboardInterrupt
    assert first.done() and second.cancelled()
