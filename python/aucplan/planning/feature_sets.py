"""Named sets of columns and their union, compared on the same splits."""

import numpy as np
import pandas as pd

from ..resampling.split_half import paired_margin
from .analysis import analyse
from .columns import positions
from .findings import Findings

UNION = "combined"


def compare_sets(found: Findings, classifier: str | None, level: float) -> pd.DataFrame:
    """The table of `Study.feature_sets`: a row for each set, and last for their union.

    The classifier is held fixed, so that a difference is the features' doing.
    """
    sets, settings = dict(found._settings.feature_sets), found._settings_for(classifier)
    if len(sets) > 1:
        sets[UNION] = tuple(name for features in sets.values() for name in features)
    rows, results = list[dict[str, object]](), []
    for name, features in sets.items():
        columns = positions(found.data, features)
        if len(columns) == found.data.X.shape[1]:
            it = found  # the pilot itself, which has only one AUC
        else:
            it = analyse(found.data.with_features(columns), settings)
        auc = it.auc(level, classifier)
        row = {"set": name, "n_features": len(columns), "auc": auc.value}
        rows.append(row | {"low": auc.low, "high": auc.high})
        results.append(it._find(classifier))
    aucs = np.array([it.grid.get("holdout_auc", splitter=-1).ravel() for it in results])
    halves = np.array([it.halves for it in results])
    differences = zip(aucs[-1] - aucs, halves[-1] - halves, strict=True)
    margins = np.array([paired_margin(*difference, level) for difference in differences])
    means = np.nanmean(aucs, axis=1)
    gains = np.append(means[-1] - means[:-1], np.nan)
    return pd.DataFrame(rows).assign(
        gain=gains, gain_low=gains - margins, gain_high=gains + margins
    )
