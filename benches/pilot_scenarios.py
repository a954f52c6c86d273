"""Where the coverage study's pilots come from. Each scenario draws a table of any size."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

import aucplan as ap


@dataclass(frozen=True)
class Scenario:
    draw: Callable  # (random, negatives, positives) -> Dataset
    counts: tuple[int, int] = (60, 60)
    table: ap.Dataset | None = None  # the whole population, if it is finite


def labels(negatives, positives):
    return np.arange(negatives + positives) >= negatives


def shift(auc, informative, features):
    """The difference of means at which independent unit normals have this optimal AUC."""
    weights = np.append(np.linspace(1, 0.3, informative), np.zeros(features - informative))
    return weights / np.linalg.norm(weights) * np.sqrt(2) * ndtri(auc)


def gaussian(auc, features=9, informative=9, spread=1.0):
    """`spread` is the positives' standard deviation."""

    def draw(random, *counts):
        y = labels(*counts)
        X = random.standard_normal((len(y), features))
        X[y] = spread * X[y] + shift(auc, informative, features)
        return ap.Dataset(X, y)

    return draw


def heavy_tailed(random, *counts):
    """Multivariate t with 3 degrees of freedom."""
    y = labels(*counts)
    X = random.standard_normal((len(y), 9)) / np.sqrt(random.chisquare(3, (len(y), 1)) / 3)
    return ap.Dataset(X + np.outer(y, shift(0.89, 9, 9)), y)


def clustered(random, *counts):
    """Patients of 1 to 5 cases, which correlate at 0.6. One in ten has cases of both classes."""
    y = labels(*counts)
    patients = np.repeat(np.arange(len(y)), random.integers(1, 6, len(y)))[: len(y)]
    for patient in np.flatnonzero(random.random(patients[counts[0] - 1]) < 0.2):
        patients[random.integers(counts[0], len(y))] = patient
    own, shared = random.standard_normal((2, len(y), 9))
    X = np.sqrt(0.4) * own + np.sqrt(0.6) * shared[patients]
    return ap.Dataset(X + np.outer(y, shift(0.85, 9, 9)), y, groups=patients)


def radiomic(random, *counts):
    """1,000 features in 50 families that correlate at 0.5. Five families carry the signal."""
    y = labels(*counts)
    families = random.standard_normal((len(y), 50)) + np.outer(y, shift(0.85, 5, 50))
    return ap.Dataset(families.repeat(20, axis=1) + random.standard_normal((len(y), 1000)), y)


def from_table(table):
    classes = np.flatnonzero(~table.y), np.flatnonzero(table.y)

    def draw(random, *counts):
        rows = [random.choice(c, n, replace=False) for c, n in zip(classes, counts, strict=True)]
        return ap.Dataset(table.X[np.concatenate(rows)], labels(*counts))

    return Scenario(draw, table=table)


SCENARIOS = {
    "Gaussian": Scenario(gaussian(0.89)),
    "unequal spreads": Scenario(gaussian(0.8, spread=1.4)),
    "heavy tails": Scenario(heavy_tailed),
    "weak signal": Scenario(gaussian(0.65)),
    "no signal": Scenario(gaussian(0.5)),
    "1:4 classes": Scenario(gaussian(0.85), (120, 30)),
    "clustered patients": Scenario(clustered),
    "1,000 features, correlated": Scenario(radiomic),
    "1,000 features, 10 informative": Scenario(gaussian(0.89, 1000, 10)),
    "1,000 features, no signal": Scenario(gaussian(0.5, 1000, 10)),
}
