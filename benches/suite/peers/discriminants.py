"""Sweeps of discriminants: a scikit-learn loop, and NumPy on all of a pool's partitions at once."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.metrics import roc_auc_score

Floats = NDArray[np.float64]
Pool = Sequence[Floats]  # the negative cases and the positive cases
Orders = list[NDArray[np.intp]]  # for each class, a permutation per partition
Trials = Callable[[Pool, Orders, list[int]], Floats]


def sweep(
    trials: Trials,
    draw: Callable[[np.random.Generator], Pool],
    sizes: Sequence[int],
    experiments: int,
    partitions: int,
) -> Floats:
    """The mean resubstitution and hold-out AUC."""
    random, aucs = np.random.default_rng(0), []
    for _ in range(experiments):
        pool = draw(random)
        places = [np.tile(np.arange(len(cases)), (partitions, 1)) for cases in pool]
        for size in sizes:
            orders = [random.permuted(each, axis=1) for each in places]
            aucs.append(trials(pool, orders, [round(size * len(c) / len(pool[1])) for c in pool]))
    return np.concatenate(aucs).mean(axis=0)


def in_a_loop(model: BaseEstimator, pool: Pool, orders: Orders, counts: list[int]) -> Floats:
    X, y = np.concatenate(pool), np.repeat([False, True], [len(cases) for cases in pool])
    aucs = []
    for negatives, positives in zip(*orders, strict=True):
        trains = np.concatenate([negatives < counts[0], positives < counts[1]])
        scores = model.fit(X[trains], y[trains]).decision_function(X)
        aucs.append([roc_auc_score(y[side], scores[side]) for side in (trains, ~trains)])
    return np.array(aucs)


def batched(quadratic: bool, pool: Pool, orders: Orders, counts: list[int]) -> Floats:
    means, scatters = [], []
    for cases, order, count in zip(pool, orders, counts, strict=True):
        training = cases.take(order[:, :count], axis=0)
        means.append(np.full(count, 1 / count) @ training)
        training -= means[-1][:, np.newaxis]
        scatters.append(training.mT @ training)
    if quadratic:
        precisions = [np.linalg.inv(s) * (n - 1) for s, n in zip(scatters, counts, strict=True)]
        weights = [(p @ m[..., np.newaxis])[..., 0] for p, m in zip(precisions, means, strict=True)]
        linear, form = weights[1] - weights[0], (precisions[0] - precisions[1]) / 2
        scores = [linear @ x.T + np.einsum("pkn,kn->pn", form @ x.T, x.T.copy()) for x in pool]
    else:
        linear = np.linalg.solve(sum(scatters), (means[1] - means[0])[..., np.newaxis])[..., 0]
        scores = [linear @ cases.T for cases in pool]
    sides = [
        np.split(np.take_along_axis(values, order, axis=1), [count], axis=1)
        for values, order, count in zip(scores, orders, counts, strict=True)
    ]
    return np.column_stack([untied_aucs(*side) for side in zip(*sides, strict=True)])


def untied_aucs(negatives: Floats, positives: Floats) -> Floats:
    """Each row's AUC. The label rides in a score's last bit, so NumPy's SIMD sort does the work."""
    m, n = negatives.shape[1], positives.shape[1]
    bits = np.hstack([negatives.view(np.int64) & ~1, positives.view(np.int64) | 1])
    bits.view(np.float64).sort()
    return ((bits & 1) @ np.arange(m + n) - n * (n - 1) / 2) / (m * n)
