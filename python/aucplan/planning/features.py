"""Which features a pilot's model uses, and how steadily they are chosen."""

from __future__ import annotations

import copy
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..basics.errors import InputError
from ..classifiers.base import EngineClassifier
from ..data.dataset import Dataset
from ..parallel import scheduler
from ..resampling.grid import Grid
from ..resampling.procedures import Procedure
from ..resampling.training import Trained, train
from .out_of_fold import split_rows
from .settings import by_size
from .strongest import own_aucs


def stability_splits(data: Dataset) -> int:
    return by_size(data, 32, 8)


def feature_table(pilot: Grid, data: Dataset, final: Trained, n_jobs: int) -> pd.DataFrame:
    """The table of `Study.features`."""
    count, way = len(data.feature_names), pilot.procedure
    coefficient, importance = np.full((2, count), np.nan)
    if isinstance(final.estimator, EngineClassifier):
        if (weights := final.estimator._weights()) is not None:
            coefficient[:] = 0
            coefficient[final.columns] = weights * final.prepared.std(axis=0)
        if (shares := final.estimator._importances()) is not None:
            importance[:] = 0
            importance[final.columns] = shares
    chosen = np.ones(count)
    if way.selector is not None or getattr(way.estimator, "is_sparse", False):
        if isinstance(way.estimator, EngineClassifier):
            way = replace(way, estimator=way.estimator._chooser())
        splits = range(stability_splits(data))
        rows = [split_rows(pilot, data, pilot.splitters[-1], number)[0] for number in splits]
        tasks = [partial(_chosen_in, way, data, it, pilot.source.seed) for it in rows]
        found = scheduler.run(tasks, n_jobs=n_jobs, description="Features", holds_gil=way.holds_gil)
        fitted = [it for it in found if it is not None]
        chosen = np.mean(fitted, axis=0) if fitted else chosen * np.nan
    table = pd.DataFrame(
        {
            "feature": data.feature_names,
            "used": np.isin(np.arange(count), final.columns) & (coefficient != 0)
            | (importance > 0),
            "chosen": chosen,
            "coefficient": coefficient,
            "importance": importance,
            "auc": own_aucs(data),
        }
    )
    strength = (
        np.nan_to_num(np.abs(coefficient)),
        np.nan_to_num(importance),
        abs(table["auc"] - 0.5),
    )
    return table.take(np.lexsort([*strength[::-1], table["chosen"]])[::-1]).reset_index(drop=True)


def characteristics(data: Dataset) -> pd.DataFrame:
    """A paper's first table: each feature in each class. A category's mean is its share."""
    parts = []
    for name, members in (("positive", data.y), ("negative", ~data.y)):
        values = pd.DataFrame(data.X[members])
        quartiles = values.quantile([0.5, 0.25, 0.75]).to_numpy()
        part = {"feature": data.feature_names, "class": name, "n": values.count()}
        part |= {"missing": values.isna().sum(), "mean": values.mean(), "sd": values.std()}
        parts.append(pd.DataFrame(part | dict(zip(("median", "q1", "q3"), quartiles, strict=True))))
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)


def _chosen_in(
    way: Procedure, data: Dataset, rows: NDArray[np.intp], seed: int
) -> NDArray[np.bool_] | None:
    part = copy.copy(data)
    part.X, part.y = data.X[rows], data.y[rows]
    part.groups = None if data.groups is None else data.groups[rows]
    try:
        trained = train(way, part, seed)
    except InputError:  # a failed fit chooses nothing
        return None
    columns = trained.columns
    if isinstance(trained.estimator, EngineClassifier):
        columns = columns[trained.estimator._chosen()]
    return np.isin(np.arange(data.X.shape[1]), columns)
