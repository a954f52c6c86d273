"""One call of `fit`, `predict`, `decision_function` or `sample`."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import stats
from sklearn.base import BaseEstimator, clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as Linear
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis as Quadratic
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

import aucplan as ap

from ..job import OURS, Entry, Job
from ..peers import networks


class Pair(NamedTuple):
    ours: BaseEstimator
    theirs: BaseEstimator  # with the solver that is quickest on these shapes
    tolerance: float  # in standard deviations of the scores


MODELS = {
    "LDA": Pair(ap.LDA(), Linear("lsqr"), 1e-8),
    "QDA": Pair(ap.QDA(), Quadratic(solver="eigen"), 1e-6),
    # scikit-learn shrinks each class before pooling, and its logistic model has no z-scores.
    "LDA with shrinkage": Pair(ap.LDA("auto"), Linear("lsqr", "auto"), 0.1),
    "QDA with shrinkage": Pair(ap.QDA("auto"), Quadratic(solver="eigen", shrinkage="auto"), 0.1),
    "Logistic": Pair(ap.Logistic(), LogisticRegression(), 0.1),
}
EPOCHS = {(20, 2): 400, (500, 30): 100, (200_000, 20): 2, (2200, 1000): 20}  # by shape


def table(cases: int, features: int) -> tuple[Any, Any]:
    """Features of about unit variance, correlated by 0.2, and classes of equal size."""
    random = np.random.default_rng(0)
    y = random.permutation(cases) % 2
    X = 0.9 * random.standard_normal((cases, features)) + 0.45 * random.standard_normal((cases, 1))
    return X + np.outer(y - 0.5, np.resize([1, -1], features)) * np.sqrt(3 / features), y


def fitting(model: BaseEstimator, X: Any, y: Any) -> Entry:
    return Entry(
        partial(clone(model).fit, X, y), lambda fit: stats.zscore(fit.decision_function(X[:200]))
    )


def scoring(method: str, model: BaseEstimator, X: Any, y: Any) -> Entry:
    # Covariances over n and over n - 1 give scores that differ in scale and origin.
    answer = stats.zscore if method == "decision_function" else np.asarray
    return Entry(partial(getattr(clone(model).fit(X, y), method), X), answer)


def minibatch_network(epochs: int) -> MLPClassifier:
    """Batches of 200, its default. One case at a time, it is far slower."""
    options = {"max_iter": epochs, "n_iter_no_change": epochs, "random_state": 0}
    return MLPClassifier((9,), "logistic", learning_rate_init=0.01, **options)


def network_fitting(model: BaseEstimator, X: Any, y: Any) -> Entry:
    return Entry(partial(model.fit, X, y), lambda fit: ap.auc(y, fit.predict_proba(X)[:, 1]))


def fann_fitting(model: BaseEstimator, X: Any, y: Any) -> Entry:
    train = networks.with_fann(model, [X], y)
    return Entry(train, lambda scorers: ap.auc(y[:5000], scorers[0](X[:5000])))


def network_predicting(is_ours: bool, X: Any, y: Any) -> Entry:
    model = ours = ap.MLP(epochs=1).fit(X, y)
    if not is_ours:
        model = minibatch_network(1).fit(X, y)
        model.coefs_, model.intercepts_ = ours.coefs_, ours.intercepts_
        X = (X - ours.mean_) / ours.scale_
    return Entry(partial(model.predict, X))


def sampling_job(n: int, k: int, correlation: float) -> Job:
    mean, covariance = np.full(k, 0.5), correlation + (1 - correlation) * np.eye(k)

    def ours() -> Entry:
        population = (
            ap.populations.gaussian(0 * mean, covariance, mean, covariance)
            if correlation
            else ap.populations.equal_covariance(k, k / 32)
        )
        return Entry(lambda: population.sample(n)[0], np.std)

    def with_scipy() -> Entry:
        classes = [
            stats.multivariate_normal(centre, covariance) if correlation else stats.norm(centre)
            for centre in (0 * mean, mean)
        ]
        size, random = n if correlation else (n, k), np.random.default_rng(0)
        return Entry(lambda: np.concatenate([c.rvs(size, random) for c in classes]), np.std)

    name = f"{2 * n:,} x {k:,}, {'correlated' if correlation else 'independent'}"
    return Job("sample", name, tuple, {OURS: ours, "SciPy": with_scipy}, 2 / np.sqrt(n))


def jobs() -> Iterator[Job]:
    def job(method: str, kind: str, shape: tuple[int, int], tools: Any, tolerance: float) -> Job:
        tools = dict(zip([OURS, "scikit-learn", "FANN"], tools, strict=False))
        name = f"{kind}, {shape[0]:,} x {shape[1]:,}"
        return Job(method, name, partial(table, *shape), tools, tolerance)

    for kind, (*models, tolerance) in MODELS.items():
        for shape in EPOCHS:
            yield job("fit", kind, shape, [partial(fitting, m) for m in models], tolerance)
    for shape, epochs in EPOCHS.items():
        ours = ap.MLP(epochs=epochs, learning_rate=0.1)  # so that so few epochs are enough
        tools = [partial(network_fitting, model) for model in (ours, minibatch_network(epochs))]
        yield job("fit", f"MLP, {epochs} epochs", shape, [*tools, partial(fann_fitting, ours)], 0.1)
    for kind in "LDA", "QDA":
        method, (*models, tolerance) = "decision_function", MODELS[kind]
        for shape in EPOCHS:
            yield job(method, kind, shape, [partial(scoring, method, m) for m in models], tolerance)
    for shape in EPOCHS:
        tools = [partial(scoring, "predict", model) for model in MODELS["Logistic"][:2]]
        yield job("predict", "Logistic", shape, tools, 0.02)
    for shape in EPOCHS:
        yield job(
            "predict", "MLP", shape, [partial(network_predicting, x) for x in (True, False)], 0
        )
    for correlation in 0, 0.2:
        yield from (sampling_job(cases // 2, k, correlation) for cases, k in EPOCHS)
