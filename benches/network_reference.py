"""Sets every row of the independent network reference beside ours, in standard errors."""

from pathlib import Path

import numpy as np
import pandas as pd

import aucplan as ap

POPULATIONS = {
    "equal_cov": ap.populations.equal_covariance,
    "unequal_cov": ap.populations.unequal_covariance,
    "equal_means": ap.populations.equal_means,
    "checker_2x3": lambda k: ap.populations.checkerboard((2, 3)),
    "checker_2x2x2": lambda k: ap.populations.checkerboard((2, 2, 2)),
}

reference = pd.read_csv(Path(__file__).parents[1] / "tests/reference/chan_mlp.csv")
reference = reference.rename(columns={"n_per_class": "n_positive"})
parts = []
for (family, k, hidden), rows in reference.groupby(["population", "k", "hidden"]):
    options = {"experiments": 96, "partitions": 1, "checkpoints": rows.epochs}
    ours = ap.sweep(POPULATIONS[family](k), ap.MLP(hidden), rows.n_positive, **options).table()
    parts.append(rows.merge(ours, on=["epochs", "n_positive"], suffixes=("", "_ours")))
both = pd.concat(parts)
both["gap"] = both.holdout_auc_ours - both.holdout_auc
both["z"] = both.gap / np.hypot(both.holdout_se, both.holdout_se_ours)
print(both[["source", "hidden", "epochs", "n_positive", "gap", "z"]].to_string(index=False))
print(
    f"{len(both)} rows: RMS z {np.sqrt((both.z**2).mean()):.2f}, largest {both.z.abs().max():.2f}"
)
