"""The paper's claims, each set beside our value and judged by a fixed rule."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ...curves.crossover import crossover
from ...curves.curve import HOLDOUT, RESUB, Curve
from ...curves.extrapolation import fit_line
from .study import (
    BOARD,
    CENTRED,
    DIMENSIONS,
    EQUAL,
    FIG_10_NODES,
    FIG_13_NODES,
    FITTED_RATE,
    NETWORKS_LINEAR_FROM,
    SIZES,
    UNEQUAL,
    PaperCurves,
)

# The paper rounds to 0.005, and its binormal Az differs from our AUC by about as much.
TOLERANCE = 0.01


class Claim(NamedTuple):
    figure: int
    claim: str
    paper: str
    ours: str
    holds: str


def judge(results: PaperCurves) -> list[Claim]:
    parts = _equal_covariances, _unequal_covariances, _overtraining, _equal_means, _boards
    return sorted((claim for part in parts for claim in part(results)), key=lambda c: c.figure)


def _equal_covariances(results: PaperCurves) -> Iterator[Claim]:
    lda, network, qda = (
        [results.curve(EQUAL, k, m) for k in DIMENSIONS] for m in ("LDA", 2, "QDA")
    )
    optima = [curve.population.optimal_auc for curve in lda if curve.population]
    yield _near(7, "Optimal AUC, k = 3 to 15", optima, 0.89)
    for name, curves in {"LDA": lda, "k-2-1": network, "QDA": qda}.items():
        yield _near(7, f"{name} limit", map(_limit, curves), 0.89)
    yield _linear(7, "LDA", lda, SIZES[0])
    yield _linear(7, "k-2-1", network, SIZES[0])
    yield _linear(7, "QDA", qda, 100)
    miss = _miss(qda[-1], SIZES[0])
    yield _claim(7, "QDA, k = 15: error of a line from N = 20", "large", [miss], miss > TOLERANCE)
    excess = [_bias(q) - max(_bias(a), _bias(b)) for q, a, b in zip(qda, lda, network, strict=True)]
    yield _positive(7, "QDA's bias less LDA's or k-2-1's", excess)


def _unequal_covariances(results: PaperCurves) -> Iterator[Claim]:
    lda, small, qda = (
        [results.curve(UNEQUAL, k, m) for k in DIMENSIONS] for m in ("LDA", 2, "QDA")
    )
    wide = [results.curve(UNEQUAL, k, k) for k in DIMENSIONS]
    for name, curves in {"LDA": lda, "k-2-1": small}.items():
        yield _linear(8, name, curves, SIZES[0])
        falls = -np.diff([_limit(curve) for curve in curves])
        yield _positive(8, f"Fall in the {name} limit at each step in k", falls)
    yield _near(8, "QDA limit", map(_limit, qda), 0.89)
    yield _near(8, "k-k-1 limit", map(_limit, wide), 0.89)
    yield _epochs(8, "k-k-1", wide, 4000, 10_000)
    by_nodes = {nodes: results.curve(UNEQUAL, 9, nodes) for nodes in FIG_10_NODES}
    for nodes, auc in {2: 0.85, 6: 0.87, 9: 0.89}.items():
        yield _near(10, f"9-{nodes}-1 limit", [_limit(by_nodes[nodes])], auc)
    yield _epochs(10, "9-2-1 to 9-15-1", by_nodes.values(), 600, 12_000)
    linear, quadratic = lda[DIMENSIONS.index(9)], qda[DIMENSIONS.index(9)]
    yield _positive(11, "9-9-1's bias less QDA's", [_bias(by_nodes[9]) - _bias(quadratic)])
    for name, curve in {"LDA": linear, "9-2-1": by_nodes[2]}.items():
        lead = curve.mean[0, HOLDOUT] - quadratic.mean[0, HOLDOUT]
        yield _positive(11, f"{name}'s hold-out lead over QDA at N = 20", [lead])
    size = crossover(linear, quadratic, None, {})["n_positive"]
    yield Claim(11, "QDA overtakes LDA", "at large N", f"at N = {size:.0f}", _word(size > 0))


def _overtraining(results: PaperCurves) -> Iterator[Claim]:
    curves, sizes = results.as_training_goes_on(), np.array(SIZES)
    resub, holdout = curves[-1].mean[sizes < 60].T
    trained = f"N < 60, {curves[-1].epochs:,} epochs"
    yield _claim(9, f"Resubstitution, {trained}", "> 0.95", resub, resub.min() > 0.95)
    yield _claim(9, f"Hold-out, {trained}", "< 0.8", holdout, holdout.max() < 0.8)
    by_epoch = np.array([curve.mean[:, HOLDOUT] for curve in curves])
    falls = by_epoch.max(axis=0) - by_epoch[-1]
    middle, large = falls[(sizes >= 200) & (sizes <= 400)], falls[sizes > 500]
    yield _positive(9, "Hold-out's fall from its best epoch, N = 200 to 400", middle)
    yield _claim(9, "The same, N > 500", "none", large, large.max() == 0)
    yield _linear(9, "9-9-1", [results.curve(UNEQUAL, 9, 9)], NETWORKS_LINEAR_FROM)


def _equal_means(results: PaperCurves) -> Iterator[Claim]:
    lda, qda = ([results.curve(CENTRED, k, m) for k in DIMENSIONS] for m in ("LDA", "QDA"))
    wide = [results.curve(CENTRED, k, 2 * k) for k in DIMENSIONS]
    yield _near(12, "LDA hold-out", np.ravel([curve.mean[:, HOLDOUT] for curve in lda]), 0.5)
    rises = np.diff([curve.mean[0, RESUB] for curve in lda])
    yield _positive(12, "Rise in LDA resubstitution at each step in k, N = 20", rises)
    yield _near(12, "k-2k-1 limit", map(_limit, wide), 0.89)
    yield _epochs(12, "k-2k-1", wide, 1800, 20_000)
    yield _near(12, "QDA limit, k = 3", [_limit(qda[0], 100)], 0.873)
    yield _near(12, "QDA limit, k = 15", [_limit(qda[-1], 100)], 0.885)
    limits = [_limit(results.curve(CENTRED, 9, nodes)) for nodes in FIG_13_NODES]
    yield _near(13, "9-9-1 limit", limits[:1], 0.85)
    yield _near(13, "9-12-1 to 9-18-1 limit", limits[1:], 0.89)


def _boards(results: PaperCurves) -> Iterator[Claim]:
    resub = np.ravel([results.curve(BOARD, 2, model).mean[:, RESUB] for model in ("LDA", "QDA")])
    inside = resub.min() > 0.6 - TOLERANCE and resub.max() < 0.7 + TOLERANCE
    yield _claim(14, "LDA and QDA resubstitution", "0.6 to 0.7", resub, inside)
    for figure, k, nodes, auc in [(14, 2, 3, 0.96), (14, 2, 5, 1), (15, 3, 3, 0.9), (15, 3, 5, 1)]:
        holdout = results.curve(BOARD, k, nodes).mean[-1:, HOLDOUT]
        yield _near(figure, f"{k}-{nodes}-1 hold-out at N = {SIZES[-1]}", holdout, auc)
    lda, qda = (results.curve(BOARD, 3, model).mean[:, HOLDOUT] for model in ("LDA", "QDA"))
    yield _near(15, "LDA hold-out", lda, 0.5)
    yield _claim(15, "QDA hold-out at N = 20", "a little over 0.5", qda[:1], 0.5 < qda[0] < 0.55)
    yield _near(15, f"QDA hold-out at N = {SIZES[-1]}", qda[-1:], 0.5)


def _limit(curve: Curve, min_size: int | None = None) -> float:
    min_size = min_size or (NETWORKS_LINEAR_FROM if curve.epochs else None)
    return fit_line(curve, min_size).limits[:, HOLDOUT].mean()


def _bias(curve: Curve) -> float:
    """Both biases together, averaged over the sizes."""
    return (curve.mean[:, RESUB] - curve.mean[:, HOLDOUT]).mean()


def _miss(curve: Curve, min_size: int) -> float:
    """The furthest that a point of either curve lies from its line."""
    line = fit_line(curve, min_size)
    fitted = line.limits.mean(0) + np.outer(1 / curve.n_positive[line.used], line.slopes.mean(0))
    return np.abs(curve.mean[line.used] - fitted).max()


def _linear(figure: int, name: str, curves: list[Curve], min_size: int) -> Claim:
    misses = [_miss(curve, min_size) for curve in curves]
    claim = f"{name}: error of a line from N = {min_size}"
    return _claim(figure, claim, "about 0", misses, max(misses) <= TOLERANCE)


def _near(figure: int, claim: str, values: Iterable[float], paper: float) -> Claim:
    ours = np.fromiter(values, float)
    return _claim(figure, claim, f"{paper:g}", ours, np.abs(ours - paper).max() <= TOLERANCE)


def _positive(figure: int, claim: str, values: Iterable[float]) -> Claim:
    ours = np.fromiter(values, float)
    return _claim(figure, claim, "> 0", ours, ours.min() > 0)


def _epochs(figure: int, name: str, curves: Iterable[Curve], low: int, high: int) -> Claim:
    epochs = [curve.epochs or 0 for curve in curves]
    holds = _word(low <= min(epochs) and max(epochs) <= high)
    ours = " to ".join(dict.fromkeys([f"{min(epochs):,}", f"{max(epochs):,}"]))
    claim = f"{name}: epochs chosen, at the fitted rate {FITTED_RATE:g}"
    return Claim(figure, claim, f"{low:,} to {high:,}", ours, holds)


def _claim(figure: int, claim: str, paper: str, values: Iterable[float], holds: bool) -> Claim:
    ours = sorted(values)
    span = " to ".join(dict.fromkeys([f"{ours[0]:.3f}", f"{ours[-1]:.3f}"]))
    return Claim(figure, claim, paper, span, _word(holds))


def _word(holds: bool) -> str:
    return "yes" if holds else "no"
