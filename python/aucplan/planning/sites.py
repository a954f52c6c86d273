"""A pilot's AUC at each site, from a model trained at the others."""

import numpy as np

from ..basics import limits
from ..basics.errors import InputError
from ..classifiers.engine import Floats
from ..data.dataset import Dataset
from ..resampling.grid import Grid, mean_of_present
from ..resampling.splitters import LeaveSiteOut
from ..scores.subgroups import MOST_SUBGROUPS, Subgroups, subgroups
from .out_of_fold import all_scores


def site_scores(pilot: Grid, data: Dataset, n_jobs: int) -> Floats:
    """Each case's score with its site left out, or NaN if that fit failed."""
    if data.sites is None:
        raise InputError("This table has no sites. Name their column with `site` (--site).")
    limits.require(len(data.site_names), MOST_SUBGROUPS, "sites", "Join the smallest ones.")
    found, is_held_out = all_scores(
        pilot, data, LeaveSiteOut.of(data), len(data.site_names), n_jobs
    )
    return mean_of_present(np.where(is_held_out, found, np.nan), 0)


def site_aucs(scores: Floats, data: Dataset, level: float) -> Subgroups | None:
    """None if no site can be left out, as when each holds one class."""
    names, known = np.array(data.site_names, dtype=object)[data.sites], ~np.isnan(scores)
    if data.y[known].all() or not data.y[known].any():
        return None
    groups = None if data.groups is None else data.groups[known]
    return subgroups(data.y[known], scores[known], names[known], groups=groups, level=level)
