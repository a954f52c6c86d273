"""R's pROC, in one process that loads the scores beforehand and reports its own CPU time."""

import shutil
import subprocess
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from numpy.typing import NDArray

from .. import clock
from ..job import Entry

SERVER = """
suppressMessages(library(pROC))
options(pROCProgress = list(name = "none"))
curve <- function(s) roc(controls = s[y == 0], cases = s[y == 1], direction = "<")
commands <- file("stdin", "r")
cat("ready\n")
while (length(line <- readLines(commands, 1))) {
  time <- system.time(answer <- eval(parse(text = line)), gcFirst = FALSE)
  cat(sprintf("%.17g", c(time[[1]] + time[[2]], answer)), "\n")
}
"""


def tool(expression: str) -> Callable[..., Entry]:
    """Evaluates R code on labels `y` and scores `a` (and `b`)."""

    def entry(*columns: NDArray[np.generic]) -> Entry:
        with TemporaryDirectory() as folder:
            for name, values in zip("yab", columns, strict=False):
                values.astype(np.float64).tofile(path := Path(folder, name))
                _evaluate(f'length({name} <- readBin("{path}", "double", {len(values)}))')
        return Entry(lambda: _evaluate(expression))

    return entry


def _evaluate(expression: str) -> NDArray[np.float64]:
    server = _server() or pytest.skip("pROC is not installed")
    print(expression, file=server.stdin, flush=True)
    seconds, *answer = map(float, server.stdout.readline().split())
    clock.charge(seconds)
    return np.array(answer)


@cache
def _server() -> subprocess.Popen[str] | None:
    if not shutil.which("Rscript"):
        return None
    pipe = subprocess.PIPE
    server = subprocess.Popen(["Rscript", "-e", SERVER], stdin=pipe, stdout=pipe, text=True)
    return server if server.stdout.readline() else None
