"""Checks each tool's answer to each job, and then times it."""

from functools import lru_cache
from typing import Any

import numpy as np
import pytest
from pytest_benchmark.fixture import BenchmarkFixture

from suite.clock import cpu_seconds
from suite.job import OURS, Job
from suite.jobs import JOBS

SECONDS_PER_ENTRY = 0.25
MOST_ROUNDS = 30
LONG_SECONDS = 5  # a longer entry is timed once, and any other three times or more

OUR_ANSWERS: dict[Job, Any] = {}
ENTRIES = [
    pytest.param(
        job,
        tool,
        id=f"{job.section}: {job.name}: {tool}",
        marks=[pytest.mark.headline] if job.headline else [],
    )
    for job in JOBS
    for tool in job.tools
]


@lru_cache(maxsize=1)
def inputs(job: Job) -> tuple[Any, ...]:
    return job.inputs()


def our_answer(job: Job) -> Any:
    if job not in OUR_ANSWERS:  # only the peers were selected
        entry = job.tools[OURS](*inputs(job))
        OUR_ANSWERS[job] = entry.answer(entry.run())
    return np.array(OUR_ANSWERS[job], dtype=float)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("job", "tool"), ENTRIES)
def test_speed(benchmark: BenchmarkFixture, job: Job, tool: str) -> None:
    entry = job.tools[tool](*inputs(job))
    start = cpu_seconds()
    result = entry.run()  # which also compiles, and warms the caches
    seconds = cpu_seconds() - start
    if tool != OURS:
        gap = np.abs(entry.answer(result) - our_answer(job)).mean()
        assert gap <= job.tolerance, f"{tool} and {OURS} disagree"
    elif len(job.tools) > 1:
        OUR_ANSWERS[job] = entry.answer(result)
    del result

    benchmark.group = job.section
    benchmark.extra_info.update(job=job.name, tool=tool, count=entry.count, headline=job.headline)
    least = 1 if seconds > LONG_SECONDS else 3
    rounds = np.clip(SECONDS_PER_ENTRY // max(seconds, 1e-6), least, MOST_ROUNDS)
    # Reading the clock takes a microsecond or two.
    benchmark.pedantic(entry.run, rounds=int(rounds), iterations=20 if seconds < 1e-3 else 1)
