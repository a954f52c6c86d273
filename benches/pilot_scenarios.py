"""Where the coverage study's pilots come from. Each scenario draws a table of any size."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit, ndtri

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


def white(features):
    return lambda random, n: random.standard_normal((n, features))


def chained(features, correlation):
    """Each feature correlates with its neighbours."""

    def noise(random, n):
        steps = random.standard_normal((n, features + 50))
        return lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], steps)[:, 50:]

    return noise


def blocks(count, size, correlation):
    def noise(random, n):
        shared = random.standard_normal((n, count)).repeat(size, axis=1)
        own = random.standard_normal(shared.shape)
        return np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own

    return noise


def shifted(noise, informative=0, by=0.0, every=1):
    """The positives' mean is higher `by` this much in some features, spaced `every` so many."""

    def draw(random, *counts):
        y = labels(*counts)
        X = noise(random, len(y))
        X[y, : informative * every : every] += by
        return ap.Dataset(X, y)

    return draw


def families(auc, count, size, informative):
    """Families of features that correlate at 0.5, of which a few carry the signal."""

    def draw(random, *counts):
        y = labels(*counts)
        shared = random.standard_normal((len(y), count))
        shared += np.outer(y, shift(auc, informative, count))
        own = random.standard_normal((len(y), count * size))
        return ap.Dataset(shared.repeat(size, axis=1) + own, y)

    return draw


def factors(auc, features):
    """Like radiomics: 100 factors whose variances fall as 1/rank. Every third of the first 30
    carries signal.
    """
    loadings = np.random.default_rng(0).standard_normal((100, features))
    loadings /= np.sqrt(np.arange(1, 101))[:, np.newaxis]
    means = np.zeros(100)
    means[1:30:3] = shift(auc, 10, 10)

    def draw(random, *counts):
        y = labels(*counts)
        X = (random.standard_normal((len(y), 100)) + np.outer(y, means)) @ loadings
        return ap.Dataset(X + 0.7 * random.standard_normal(X.shape), y)

    return draw


def logistic(features, informative, weight):
    """The label is drawn from the features, and not the features from the label."""

    def draw(random, *counts):
        causes = random.standard_normal((4 * sum(counts), informative))
        ill = random.random(len(causes)) < expit(weight * causes.sum(axis=1))
        X = random.standard_normal((sum(counts), features))
        X[:, :informative] = np.vstack([causes[~ill][: counts[0]], causes[ill][: counts[1]]])
        return ap.Dataset(X, labels(*counts))

    return draw


def exclusive_or(features, at, base=None):
    """The last two features lie about -`at` or `at`, on the same side in the positives."""

    def draw(random, *counts):
        data = (base or shifted(white(features)))(random, *counts)
        X, side = data.X.copy(), random.choice([-at, at], len(data.y))
        X[:, -2:] += np.column_stack([side, np.where(data.y, side, -side)])
        return ap.Dataset(X, data.y)

    return draw


def log_normal(base):
    def draw(random, *counts):
        data = base(random, *counts)
        return ap.Dataset(np.exp(data.X), data.y)

    return draw


def from_table(table):
    classes = np.flatnonzero(~table.y), np.flatnonzero(table.y)

    def draw(random, *counts):
        rows = [random.choice(c, n, replace=False) for c, n in zip(classes, counts, strict=True)]
        return ap.Dataset(table.X[np.concatenate(rows)], labels(*counts))

    return Scenario(draw, table=table)


# The forecast was developed on these,
DEVELOPMENT = {
    "Gaussian, 9": Scenario(gaussian(0.89)),
    "unequal spreads, 9": Scenario(gaussian(0.8, spread=1.4)),
    "weak signal, 9": Scenario(gaussian(0.65)),
    "noise, 9": Scenario(gaussian(0.5)),
    "exclusive-or, 2 of 8": Scenario(exclusive_or(8, 1.1), (50, 50)),
    "many weak, 100 of 500": Scenario(shifted(white(500), 100, 0.28), (50, 50)),
    "many weak, 30 of 1,000": Scenario(shifted(white(1000), 30, 0.3)),
    "sparse, 20 of 2,000": Scenario(shifted(white(2000), 20, 0.49), (40, 40)),
    "sparse, 10 of 1,000": Scenario(gaussian(0.89, 1000, 10)),
    "correlated, 50 families of 20": Scenario(families(0.85, 50, 20, 5)),
    "correlated, 8 of 600 in blocks": Scenario(shifted(blocks(30, 20, 0.7), 8, 0.4, 60)),
    "correlated, 100 of 400 in blocks": Scenario(shifted(blocks(4, 100, 0.6), 100, 0.12, 4)),
    "noise, 600 in blocks": Scenario(shifted(blocks(30, 20, 0.7))),
    "noise, 1,000": Scenario(shifted(white(1000))),
    "heavy tails, 9": Scenario(heavy_tailed),
    "1:4 classes, 9": Scenario(gaussian(0.85), (120, 30)),
    "clustered patients, 9": Scenario(clustered),
    "many weak, 20 of 40": Scenario(shifted(white(40), 20, 0.3)),
    "many weak, 60 of 200": Scenario(shifted(white(200), 60, 0.25), (50, 50)),
    "many weak, 300 of 1,500": Scenario(shifted(white(1500), 300, 0.17)),
    "sparse, 3 of 100": Scenario(shifted(white(100), 3, 0.7), (40, 40)),
    "sparse, 8 of 300, logistic": Scenario(logistic(300, 8, 0.7), (75, 75)),
    "sparse, 5 of 1,000": Scenario(shifted(white(1000), 5, 0.7), (80, 40)),
    "correlated, 20 families of 10": Scenario(families(0.8, 20, 10, 6), (50, 50)),
    "correlated, a chain of 600": Scenario(shifted(chained(600, 0.7), 12, 0.45, 50)),
    "correlated, 1,000 from factors": Scenario(factors(0.85, 1000), (90, 60)),
    "exclusive-or, 2 of 20": Scenario(exclusive_or(20, 1.3)),
    "exclusive-or, 2 of 200, and 4 shifted": Scenario(
        exclusive_or(200, 1.5, shifted(white(200), 4, 0.5))
    ),
    "skew, 12": Scenario(log_normal(gaussian(0.85, 12, 6))),
    "skew, 25 families of 20": Scenario(log_normal(families(0.85, 25, 20, 8))),
    "correlated, faint, 800 from factors": Scenario(factors(0.72, 800), (40, 40)),
    "correlated, faint, 30 families of 20": Scenario(families(0.75, 30, 20, 4), (50, 30)),
    "noise, 30": Scenario(shifted(white(30))),
    "noise, 300": Scenario(shifted(white(300)), (50, 50)),
    "noise, 1,000 from factors": Scenario(factors(0.5, 1000), (90, 60)),
}
# and is reported on these, each of which was fixed before it was run.
REPORTING = {
    "Gaussian, 5": Scenario(gaussian(0.8, 5, 5), (40, 40)),
    "many weak, 15 of 30": Scenario(shifted(white(30), 15, 0.33), (50, 50)),
    "many weak, 80 of 400": Scenario(shifted(white(400), 80, 0.22), (75, 75)),
    "many weak, 200 of 2,000": Scenario(shifted(white(2000), 200, 0.2)),
    "sparse, 2 of 50": Scenario(shifted(white(50), 2, 0.8), (50, 50)),
    "sparse, 6 of 500, logistic": Scenario(logistic(500, 6, 0.9)),
    "sparse, 4 of 150, logistic": Scenario(logistic(150, 4, 0.8), (50, 50)),
    "sparse, 10 of 1,000, logistic": Scenario(logistic(1000, 10, 0.8), (90, 60)),
    "sparse, 12 of 1,500": Scenario(shifted(white(1500), 12, 0.55), (90, 60)),
    "correlated, 10 families of 8": Scenario(families(0.78, 10, 8, 3), (90, 30)),
    "correlated, a chain of 150": Scenario(shifted(chained(150, 0.5), 6, 0.5, 25), (50, 50)),
    "correlated, 500 from factors": Scenario(factors(0.75, 500), (75, 75)),
    "correlated, 10 of 1,000 in blocks": Scenario(shifted(blocks(100, 10, 0.6), 10, 0.45, 100)),
    "correlated, a chain of 1,000": Scenario(shifted(chained(1000, 0.85), 8, 0.4, 125), (75, 75)),
    "exclusive-or, 2 of 12": Scenario(exclusive_or(12, 1.25), (75, 75)),
    "exclusive-or, 2 of 60": Scenario(exclusive_or(60, 1.6)),
    "unequal spreads, 30": Scenario(gaussian(0.7, 30, 10, spread=1.2)),
    "skew, 6": Scenario(log_normal(gaussian(0.75, 6, 3)), (50, 50)),
    "skew, 40 of 300": Scenario(log_normal(shifted(white(300), 40, 0.3))),
    "skew, 1,200 from factors": Scenario(log_normal(factors(0.8, 1200)), (90, 60)),
    "noise, 6": Scenario(gaussian(0.5, 6, 6), (40, 40)),
    "noise, 120": Scenario(shifted(white(120)), (90, 30)),
    "noise, a chain of 800": Scenario(shifted(chained(800, 0.8))),
    "noise, 1,500 skewed in blocks": Scenario(log_normal(shifted(blocks(60, 25, 0.7))), (75, 75)),
}
