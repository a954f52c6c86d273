"""The strongest single columns of a pilot, and its AUC without those that carry it.

A second outcome, such as a grade, does not give the label away outright, so no check can stop it.
But its name at the head of this list tells a reader who knows the study.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..basics.errors import InputError
from ..basics.wording import listed, quoted
from ..classifiers.steps import Fill
from ..data.dataset import Dataset
from ..scores.auc import auc
from ..scores.intervals import Estimate
from .analysis import analyse, holdout_auc
from .findings import Findings

_MOST_NAMED = 3
_FOLDS = 5  # a pilot has at least 10 cases in each class
# Each is a share of an AUC's excess over 0.5.
_STANDS_OUT = 0.75  # the most that the next column may have of a leading one's
_COULD_CARRY = 0.5  # the least that a leading column has of the pilot's
_CARRIES = 0.25  # the least that the pilot loses without it


@dataclass(frozen=True)
class ColumnAuc:
    column: str
    feature: str
    """The column's name or, if it holds two categories, `column=category`."""
    auc: float
    """At least 0.5, in whichever direction the feature runs."""
    lower_is_positive: bool

    def __str__(self) -> str:
        direction = ", lower in positive cases" if self.lower_is_positive else ""
        return f"{quoted(self.feature)} ({self.auc:.3f}{direction})"


@dataclass(frozen=True, repr=False)
class Strongest:
    """Made by `Study.strongest`.

    Attributes:
        columns: The three strongest, each with its `column`, `feature`, `auc` and
            `lower_is_positive`.
        carriers: The names of the columns that carry much of the pilot's AUC, if any do.
        auc_without: The pilot's AUC without the carriers, or None if there are none.

    Examples:
        >>> import aucplan as ap
        >>> X, y = ap.populations.equal_covariance(3).sample(30)
        >>> X[:, 2] += 3 * y  # as if it were a second record of the outcome
        >>> ap.pilot(ap.Dataset(X, y), ap.LDA()).strongest().columns[0].column
        'x2'
    """

    columns: tuple[ColumnAuc, ...]
    carriers: tuple[str, ...] = ()
    auc_without: Estimate | None = None

    def __repr__(self) -> str:
        lines = [f"Strongest single columns: {', '.join(map(str, self.columns))}"]
        if self.carriers:
            lines.append(f"AUC without {listed(self.carriers)}: {self.auc_without}")
        return "\n".join(lines)


def strongest(found: Findings) -> Strongest:
    data, whole = found.data, found.auc()
    ranked = _ranked(data, _MOST_NAMED + 1)
    named = tuple(ranked[:_MOST_NAMED])
    excess = [it.auc - 0.5 for it in ranked]
    # The pilot is run again only for the few columns that lead the rest by far. Among correlated
    # features none does, and another would take its place.
    count = next((k for k in range(1, len(excess)) if excess[k] <= _STANDS_OUT * excess[k - 1]), 0)
    gain = whole.value - 0.5
    if not count or whole.low <= 0.5 or excess[count - 1] < _COULD_CARRY * gain:
        return Strongest(named)
    leaders = tuple(it.column for it in ranked[:count])
    columns = [source.name for source in data.encoding.sources for _ in source.feature_names]
    rest = data.with_features(at for at, name in enumerate(columns) if name not in leaders)
    settings, most = found._settings_for(None), whole.value - _CARRIES * gain
    try:
        if holdout_auc(rest, settings) > most:  # training on all the cases would only add to it
            return Strongest(named)
        without = analyse(rest, settings).auc()
    except InputError:  # nothing can be fitted to the rest
        return Strongest(named)
    return Strongest(named, leaders, without) if without.value <= most else Strongest(named)


def own_aucs(data: Dataset) -> NDArray[np.float64]:
    """Each feature's AUC, with its gaps filled."""
    return auc(data.y, Fill().fit_transform(data.X))


def _ranked(data: Dataset, most: int) -> list[ColumnAuc]:
    X = Fill().fit_transform(data.X)
    areas, start, found = own_aucs(data).tolist(), 0, []
    for source in data.encoding.sources:
        names, area = source.feature_names, areas[start]
        if len(names) == 1:
            found.append(ColumnAuc(source.name, names[0], max(area, 1 - area), area < 0.5))
        else:
            area = _auc_of_categories(X[:, start : start + len(names)], data.y)
            found.append(ColumnAuc(source.name, source.name, max(area, 0.5), False))
        start += len(names)
    return sorted(found, key=lambda it: -it.auc)[:most]


def _auc_of_categories(indicators: NDArray[np.float64], y: NDArray[np.bool_]) -> float:
    """Each case scores its category's share of positives in the other folds.

    A share that counted the case itself would make any column of many categories look strong.
    """
    category = np.unique(indicators, axis=0, return_inverse=True)[1].ravel()
    fold = np.where(y, y.cumsum(), (~y).cumsum()) % _FOLDS
    cases, positives = np.zeros((2, category.max() + 1, _FOLDS))
    np.add.at(cases, (category, fold), 1)
    np.add.at(positives, (category, fold), y)
    cases, positives = (it.sum(axis=1, keepdims=True) - it for it in (cases, positives))
    scores = ((positives + y.mean()) / (cases + 1))[category, fold]
    return float(np.mean([auc(y[fold == it], scores[fold == it]) for it in range(_FOLDS)]))
