"""Trains the model that leaves the pilot, on all its cases."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .. import _core
from ..curves.curve import Floats
from ..curves.learners import OutsideLearner, log_odds, seeded
from ..dials.bias_scaling import bias_scaling
from ..tables.dataset import Dataset
from .candidates import Candidate
from .model import Model
from .scorers import NetworkScorer, OutsideScorer, Scorer, built_in_scorer


def train(
    candidate: Candidate,
    data: Dataset,
    threshold: float,
    sensitivity: float,
    confidence: float | None,
    dial: bool,
) -> Model:
    way, seed = candidate.learner, candidate.sampler.seed
    columns, means = _core.fit_preprocessing(data.X, data.y, candidate.sampler.select)
    leaves_gaps = isinstance(way, OutsideLearner) and not way.impute
    fill = np.full(len(columns), np.nan) if leaves_gaps else np.array(means)
    cases = data.X.take(columns, axis=1)
    cases = np.where(np.isnan(cases), fill, cases)
    estimator, labels = seeded(candidate.estimator, [seed]), data.y.astype(int)
    scorer: Scorer
    if isinstance(way, OutsideLearner):
        estimator.fit(way.table([cases]), labels)
        scorer = OutsideScorer(partial(_outside_log_odds, estimator, way.table))
    else:
        scorer = built_in_scorer(estimator.fit(cases, labels))
    setting = None
    if dial:
        if not isinstance(scorer, NetworkScorer):
            raise ValueError(
                f"A dial moves the biases of a network, which {candidate.name} is not. Name the "
                'network, as in classifier="Network", or leave dial out.'
            )
        # A dial counts training cases, which look easier than new ones. So it is set to call as
        # many of them positive as the threshold from held-out scores does.
        share = float(np.mean(scorer.log_odds(cases[data.y]) >= threshold))
        setting = bias_scaling(estimator, cases, labels), share
    origin = {
        "table": data.name,
        "label": data.label,
        "sha256": data.sha256,
        "n_positive": candidate.sampler.pool[1],
        "n_negative": candidate.sampler.pool[0],
        "seed": seed,
    }
    return Model(
        candidate.name,
        data.encoding,
        tuple(data.feature_names[column] for column in columns),
        fill,
        scorer,
        float(threshold),
        float(sensitivity),
        None if confidence is None else float(confidence),
        data.positive_values,
        origin,
        setting,
    )


def _outside_log_odds(
    estimator: Any, table: Callable[[list[Floats]], Any], cases: Floats
) -> Floats:
    return log_odds(estimator, table([cases]))
