"""Times `read_table` against `pandas.read_csv` on tall and wide files."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from aucplan import read_table

TABLES = [(1_000_000, 20, 6), (500, 20_000, 6), (1_000_000, 20, 0), (500, 20_000, 0)]


def write(path: Path, rows: int, columns: int, decimals: int) -> None:
    random = np.random.default_rng(0)
    X = random.normal(100, 30, (rows, columns))
    table = np.column_stack([X, random.integers(0, 2, rows)])
    header = ",".join([*(f"f{column}" for column in range(columns)), "y"])
    formats = [f"%.{decimals}f"] * columns + ["%d"]
    np.savetxt(path, table, formats, delimiter=",", header=header, comments="")


def seconds(read: Callable[..., object], *arguments: object) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    read(*arguments)
    return time.perf_counter() - wall, time.process_time() - cpu


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for rows, columns, decimals in TABLES:
            write(path, rows, columns, decimals)
            runs = [(seconds(pd.read_csv, path), seconds(read_table, path, "y")) for _ in range(5)]
            theirs, ours = np.min(runs, axis=0)
            wall, cpu = ours / theirs
            print(
                f"{rows:,} x {columns:,}, {decimals} decimals: pandas {theirs[1]:.2f} s of CPU, "
                f"read_table {ours[1]:.2f} s; ratio {cpu:.2f} by CPU and {wall:.2f} by the clock"
            )


if __name__ == "__main__":
    main()
