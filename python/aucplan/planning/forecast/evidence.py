"""What a table shows of a difference between its classes, as sets of z statistics.

Each is a correlation of the label with a column that was made without it, so it is standard normal
on noise. Correlated features are made nearly independent in two ways, as neither suits all tables.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ...classifiers.engine import Floats
from ...classifiers.normal_scores import NormalScores
from ...data.dataset import Dataset

# To bound the time, a table of more values than this gives only some of its cases.
_MOST_VALUES, _FEWEST_CASES = 10_000_000, 1000
# Among more features than this, there are too many pairs for a classifier to search.
_MOST_PAIRED = 100
# Each neighbour costs a degree of freedom; three hold both sides of a chain, and one to spare.
_NEIGHBOURS = 3
_WINDOW = 2500  # columns among which they are sought, so that the time grows as the table does
_ROUNDING = 1e-9


class Statistics(NamedTuple):
    z: Floats
    worth: float  # the independent statistics that they are worth
    noise: float  # the variance of a standardised difference of class means
    used: float  # the share of the pilot that they come from


class Evidence(NamedTuple):
    components: Statistics
    features: Statistics  # given the components
    contrasts: Statistics  # in place of both: each feature, less what its neighbours predict
    products: Statistics  # and squares


def evidence(data: Dataset) -> Evidence:
    scores, y, used = _patient_scores(data)
    n, p = scores.shape
    label, noise = _unit(y.astype(float)), 1 / y.sum() + 1 / (~y).sum()
    if p == 0:
        return Evidence(*[Statistics(np.empty(0), 0, noise, used)] * 4)
    # Counted within the classes, or a strong signal would pass for one more component.
    k = _component_count(_without(scores, label[:, np.newaxis]))
    components = _leading_components(scores, k)
    rest = _without(scores, components)
    partial = _without(label, components) @ rest
    worth = min(_worth(rest, n - k - 1), p - k)
    windows = np.array_split(scores, -(-p // _WINDOW), axis=1)
    contrasts = np.hstack([_without_neighbours(it) for it in windows])
    return Evidence(
        Statistics(_fisher(label @ components, n), k, noise, used),
        Statistics(_fisher(partial, n - k), worth, noise * n / (n - k), used),
        Statistics(_fisher(label @ contrasts, n), _worth(contrasts, n - 1), noise, used),
        Statistics(*_second_order(scores, label), noise, used),
    )


def _patient_scores(data: Dataset) -> tuple[Floats, np.ndarray, float]:
    """Normal scores, with a patient's cases of one class averaged; their labels; and the share of
    the patients that is used.
    """
    patients = np.arange(len(data.y)) if data.groups is None else data.groups
    _, units = np.unique(data.y * (patients.max() + 1) + patients, return_inverse=True)
    sizes = np.bincount(units)
    y = np.bincount(units, data.y) > 0
    step = min(np.ceil(data.X.size / _MOST_VALUES), len(y) // _FEWEST_CASES, y.sum(), (~y).sum())
    used = np.arange(0, len(y), max(int(step), 1))
    rows = np.flatnonzero(np.isin(units, used))
    means = csr_array((1 / sizes[units[rows]], (units[rows], np.arange(len(rows)))))[used]
    scores = _unit(means @ NormalScores().fit_transform(data.X[rows]))
    return scores[:, scores.any(axis=0)], y[used], len(used) / len(y)


def _component_count(within: Floats) -> int:
    """The eigenvalues above the Marchenko-Pastur edge of those that remain."""
    n, p = within.shape
    values, k = np.linalg.eigvalsh(_gram(within))[::-1], 0
    while k < min(n // 3, p // 2):  # which leaves most of the cases to test the features with
        cases, features = n - 2 - k, p - k
        edge = values[k:].sum() / features * (1 + np.sqrt(features / cases)) ** 2
        if values[k] <= edge:
            break
        k += 1
    return k


def _leading_components(scores: Floats, k: int) -> Floats:
    vectors = np.linalg.eigh(_gram(scores))[1][:, ::-1][:, :k]
    return vectors if len(vectors) == len(scores) else _unit(scores @ vectors)


def _without_neighbours(scores: Floats) -> Floats:
    """Each column's residual on the few that correlate with it most, and beyond chance."""
    n, p = scores.shape
    correlations, rows = scores.T @ scores, np.arange(p)
    sizes, near = np.abs(correlations), [rows]
    for _ in range(_NEIGHBOURS):
        sizes[rows, near[-1]] = -1
        near.append(sizes.argmax(axis=1))
    own, others = rows[:, np.newaxis], np.column_stack(near[1:])
    # The largest of m standard normals seldom passes sqrt(2 ln m). Here m is ten times the columns.
    with_own = correlations[own, others]
    is_real = (np.abs(_fisher(with_own, n)) > np.sqrt(2 * np.log(10 * p))) & (others != own)
    among = correlations[others[..., np.newaxis], others[:, np.newaxis]]
    among *= is_real[..., np.newaxis] & is_real[:, np.newaxis]
    weights = np.einsum("jkl,jl->jk", np.linalg.pinv(among, _ROUNDING, hermitian=True), with_own)
    left = _unit(scores - np.einsum("ijk,jk->ij", scores[:, others], weights))
    return left[:, left.any(axis=0)]


def _second_order(scores: Floats, label: Floats) -> tuple[Floats, float]:
    """Each product's partial correlation with the label, given its two features."""
    n, p = scores.shape
    squares, is_paired = scores**2, p <= _MOST_PAIRED
    i, j = np.triu_indices(p) if is_paired else (np.arange(p),) * 2

    def inner(a: Floats, b: Floats) -> Floats:
        return (a.T @ b)[i, j] if is_paired else np.einsum("ij,ij->j", a, b)

    alike, own = inner(scores, scores), label @ scores
    apart = np.sqrt(np.where(1 - alike**2 > _ROUNDING, 1 - alike**2, np.inf))
    # The coordinates along feature i, and along the part of feature j at right angles to it.
    first, label_first = inner(squares, scores), own[i]
    second = (inner(scores, squares) - alike * first) / apart
    label_second = (own[j] - alike * label_first) / apart
    covariance = inner(scores * label[:, np.newaxis], scores)
    covariance -= first * label_first + second * label_second
    variance = inner(squares, squares) - alike**2 / n - first**2 - second**2
    variance *= 1 - label_first**2 - label_second**2
    varies = variance > _ROUNDING / n  # the square of a yes-or-no feature adds nothing to it
    if is_paired:
        features = _worth(scores, n - 1)
        count = features * (features + 1) / 2
    else:
        count = _worth(_unit(squares), n - 1)
    return _fisher(covariance[varies] / np.sqrt(variance[varies]), n - 1), count * varies.mean()


def _worth(columns: Floats, freedom: int) -> float:
    """p^2 over the sum of the squared correlations, less what chance adds to that sum."""
    p = columns.shape[1]
    return p**2 / max(float((_gram(columns) ** 2).sum()) - p * (p - 1) / freedom, p, 1)


def _fisher(correlations: Floats, n: int) -> Floats:
    return np.arctanh(np.clip(correlations, -0.999, 0.999)) * np.sqrt(n - 3)


def _gram(columns: Floats) -> Floats:
    """The smaller of the two, which have the same eigenvalues."""
    return columns @ columns.T if len(columns) <= columns.shape[1] else columns.T @ columns


def _without(columns: Floats, basis: Floats) -> Floats:
    return _unit(columns - basis @ (basis.T @ columns))


def _unit(columns: Floats) -> Floats:
    """Centred and of length 1, or 0 if constant."""
    centred = columns - columns.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    return centred / np.where(lengths > _ROUNDING, lengths, np.inf)
