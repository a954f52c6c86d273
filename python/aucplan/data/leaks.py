"""The faults of a table that inflate the AUC without any sign in the results, and their cures."""

import math
from collections.abc import Container, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ..basics.wording import listed, option, quoted
from . import headings
from .encoding import SourceColumn
from .patients import Repeats

_FEW_VALUES = 10
# Mean of the two classes' error rates. A copy of the label has few values and may have typos;
# a measurement must be all but perfect, for real markers reach 5%.
_COPY_ERROR, _MEASUREMENT_ERROR = 0.02, 0.005
_CHANCE = 0.001
# A strong marker often happens to split a small sample. The Wisconsin table's best does so in
# one of 4 samples of 40 cases, and in one of 100 samples of 80. Counted as if classes were equal.
_ENOUGH_CASES = 70


def repeated_patients(repeats: Repeats, is_array: bool) -> str:
    name = repeats.suspect.name
    harm = "With one patient in both training and test cases, the AUC comes out too high."
    if is_array:
        return (
            f"{repeats.evidence} {harm} Keep each patient's rows together with "
            f"groups=X[:, {name[1:]}]. If every row is a different patient, say so with "
            "groups=range(len(X))."
        )
    first = "Make the index a column with reset_index(). " if repeats.suspect.is_index else ""
    message = (
        f"{repeats.evidence} {harm} {first}Keep each patient's rows together with "
        f"{option('groups', repeats.groups)}. If every row is a different patient, say so with "
        f"{option('ignore', name)}."
    )
    if repeats.suspect.is_identifier:
        return message
    return (
        f"{message} If the column holds hospitals or batches, give {option('site', name)}. "
        f"{_keep(name)}"
    )


def _keep(*names: str) -> str:
    return (
        "To use a true predictor, name it in full among the features: "
        f"{option('features', '*', *names)}."
    )


def leaking_columns(
    X: NDArray[np.float64],
    y: NDArray[np.bool_],
    sources: Sequence[SourceColumn],
    vouched: Container[str],
) -> Iterator[str]:
    """A message for the follow-up times, then for each column that gives the label away."""
    starts = np.cumsum([0, *(len(source.indicators) or 1 for source in sources)]).tolist()
    open_to_doubt = [it for it in zip(sources, starts, strict=False) if it[0].name not in vouched]
    if times := [it.name for it, start in open_to_doubt if _is_follow_up(it.name, X[:, start], y)]:
        yield (
            f"{listed(times)} seems to hold follow-up or survival time. That is not known when a "
            "new patient is seen, and is short when the event came early, so it would inflate the "
            f"AUC. Leave it out with {option('ignore', *times)}. {_keep(*times)}"
        )
    telling = set(_telling(X, y))
    for source, start in open_to_doubt:
        width = len(source.indicators) or 1
        if width > 1 or start in telling:
            values = X[:, start : start + width] @ np.arange(1.0, width + 1)
            yield from _giveaway(source.name, values, y, len(sources), max(_FEW_VALUES, width + 1))


def _is_follow_up(name: str, values: NDArray[np.float64], y: NDArray[np.bool_]) -> bool:
    """Named so, or some length of time that varies widely and is clearly shorter in one class."""
    words = headings.words(name)
    is_named = headings.FOLLOW_UP.fullmatch(words) is not None
    if not (is_named or headings.LENGTH_OF_TIME.fullmatch(words)):
        return False
    values, y = values[is_known := ~np.isnan(values)], y[is_known]
    levels, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(levels) <= _FEW_VALUES / 2:
        return False
    if is_named or y.all() or not y.any():
        return is_named
    ranks = (counts.cumsum() - counts / 2)[codes] / len(y)
    lead = abs(ranks[y].mean() - ranks[~y].mean())  # the AUC less 0.5
    error = math.sqrt((1 / y.sum() + 1 / (~y).sum()) / 12)
    short, long = np.quantile(values, [0.1, 0.9])
    return bool(lead > max(0.2, 3.3 * error) and 0 <= 4 * short < long)


def _telling(X: NDArray[np.float64], y: NDArray[np.bool_]) -> list[int]:
    """The columns along which the label seldom changes, judged from a sample of each class."""
    random = np.random.default_rng(0)
    sides = [random.permutation(np.flatnonzero(side))[:100] for side in (y, ~y)]
    rows = random.permutation(np.concatenate(sides))  # so that ties come in no order
    sample = np.ascontiguousarray(X[rows].T)
    is_known = ~np.isnan(sample)
    labels = y[rows][sample.argsort(axis=1, kind="stable")]  # NaN goes last
    is_change = labels[:, 1:] != labels[:, :-1]
    changes = (is_change & (np.arange(1, len(rows)) < is_known.sum(axis=1)[:, None])).sum(axis=1)
    agreement = np.abs((is_known == y[rows]).mean(axis=1) - 0.5) + 0.5
    return np.flatnonzero((changes <= _FEW_VALUES + 0.1 * len(rows)) | (agreement > 0.9)).tolist()


def _giveaway(
    name: str, values: NDArray[np.float64], y: NDArray[np.bool_], tried: int, most_codes: int
) -> Iterator[str]:
    """A message if the column gives the label away better than the best of `tried` by chance."""
    is_known = ~np.isnan(values)
    views = [("Whether it is filled in", is_known.astype(np.float64), y)]
    if 2 * is_known.sum() >= len(y):
        views.append(("Its value", values[is_known], y[is_known]))
    for what, column, labels in views:
        if (errors := _errors_if_leak(column, labels, tried, most_codes)) is not None:
            yield (
                f"The column {quoted(name)} gives the label away. {what} tells the class of "
                f"{len(labels) - errors:,} of {len(labels):,} cases, so it was probably recorded "
                f"with or after the outcome, and would inflate the AUC. Leave it out with "
                f"{option('ignore', name)}. {_keep(name)}"
            )


def _errors_if_leak(
    values: NDArray[np.float64], y: NDArray[np.bool_], tried: int, most_codes: int
) -> int | None:
    n, n_positive = len(y), int(y.sum())
    levels, codes = np.unique(values, return_inverse=True)
    if len(levels) < 2 or n_positive in (0, n):
        return None
    positives, negatives = (np.bincount(codes[side], minlength=len(levels)) for side in (y, ~y))
    lean = positives / n_positive - negatives / (n - n_positive)
    best = np.abs(lean.cumsum()).argmax()
    by_cut = (np.arange(len(levels)) <= best) == (lean.cumsum()[best] > 0)
    is_coded = len(levels) <= min(most_codes, n / 4)
    if (
        not is_coded
        and 4 * n_positive * (n - n_positive) / n < _ENOUGH_CASES
        and not _lie_apart(values[y], values[~y])
    ):
        return None
    # Each rule calls some levels positive, and comes with the number of rules of its sort.
    rules = [(by_cut, 2), (lean > 0, 2 ** len(levels))] if is_coded else [(by_cut, 2)]
    for is_called, choices in rules:
        missed, false = int(positives[~is_called].sum()), int(negatives[is_called].sum())
        error = (missed / n_positive + false / (n - n_positive)) / 2
        # Of the ways to deal out the labels, the share that some such rule would fit this well.
        log_chance = math.log(tried * choices) + _log_choose(n, missed + false)
        is_beyond_chance = log_chance - _log_choose(n, n_positive) < math.log(_CHANCE)
        if error <= (_COPY_ERROR if is_coded else _MEASUREMENT_ERROR) and is_beyond_chance:
            return missed + false
    return None


def _lie_apart(a: NDArray[np.float64], b: NDArray[np.float64]) -> bool:
    """True if the gap between the classes is wide, or one of them has a single value."""
    gap = max(a.min() - b.max(), b.min() - a.max())
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(gap > a.std() + b.std() or min(np.ptp(a), np.ptp(b)) == 0)


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
