"""The classifier that leaves a pilot, and what held-out cases say of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..basics.errors import InputError
from ..classifiers.engine import Floats
from ..classifiers.scorers import NetworkScorer
from ..data.dataset import Dataset
from ..dials.bias_scaling import bias_scaling
from ..dials.dial import Dial
from ..resampling.grid import Grid
from ..resampling.training import Trained, train
from ..scores.roc import roc
from ..scores.roc_result import Roc
from .out_of_fold import OutOfFold, out_of_fold
from .sites import site_scores


@dataclass(frozen=True, eq=False)
class FinalModel:
    """Each part is fitted when it is first asked for."""

    pilot: Grid
    data: Dataset
    n_jobs: int

    @cached_property
    def trained(self) -> Trained:
        return train(self.pilot.procedure, self.data, self.pilot.source.seed)

    @cached_property
    def held_out(self) -> OutOfFold:
        scores = self.trained.scorer.log_odds(self.trained.cases)
        return out_of_fold(self.pilot, self.data, scores, self.n_jobs)

    @cached_property
    def curve(self) -> Roc:
        y, scores, groups = self.known(self.held_out.scores)
        return roc(y, scores, groups=groups)

    @cached_property
    def site_scores(self) -> Floats:
        return site_scores(self.pilot, self.data, self.n_jobs)

    def known(self, values: NDArray[Any]) -> tuple[NDArray[np.bool_], NDArray[Any], Any]:
        """The labels, held-out values and patients of the cases that have such a value."""
        rows, groups = ~np.isnan(values), self.data.groups
        return self.data.y[rows], values[rows], None if groups is None else groups[rows]

    def dial(self, threshold: float) -> tuple[Dial, float]:
        """A dial counts training cases, which look easier than new ones. So it is set to find as
        many of their positives as the threshold from held-out scores does.
        """
        trained, y = self.trained, self.data.y
        if not isinstance(trained.scorer, NetworkScorer):
            raise InputError(
                "A dial moves the biases of a network on the features as given, which "
                f'{self.pilot.name} is not. Name one, as in classifier="Network", or leave '
                "dial out."
            )
        share = float(np.mean(trained.scorer.log_odds(trained.cases[y]) >= threshold))
        return bias_scaling(trained.estimator, trained.cases, y.astype(int)), share
