import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import multivariate_normal
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import aucplan as ap

MASS = json.loads((Path(__file__).parents[1] / "reference/mass_lda_qda.json").read_text())
ALL = [ap.LDA(), ap.QDA(), ap.LDA("auto"), ap.QDA("auto"), ap.Logistic(), ap.MLP(epochs=50)]


@pytest.fixture
def cases():
    X, y = ap.populations.unequal_covariance(6).sample(40)
    return (X @ np.random.default_rng(0).normal(size=(6, 6)))[:65], y[:65]


@parametrize_with_checks([ap.LDA(), ap.QDA(), ap.QDA("auto"), ap.Logistic(), ap.MLP()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("model", "key"), [(ap.LDA(), "lda_posterior"), (ap.QDA(), "qda_posterior")]
)
def test_posteriors_match_mass(model, key):
    posteriors = model.fit(MASS["X"], MASS["labels"]).predict_proba(MASS["X_test"])
    assert posteriors[:, 1] == pytest.approx(MASS[key], abs=1e-12)


@pytest.mark.parametrize("shrinkage", [None, 0.3, "auto"])
@pytest.mark.parametrize("kind", [ap.LDA, ap.QDA])
@pytest.mark.parametrize("k", [1, 3, 4, 13, 70])
def test_discriminants_match_gaussian_densities(kind, shrinkage, k):
    X, y = ap.populations.equal_means(k).sample(200)
    X, y = (X @ (np.eye(k) + 0.1))[:350] + y[:350, None], y[:350]
    residuals = [X[members] - X[members].mean(axis=0) for members in (~y, y)]
    log_densities = []
    for members, own in zip((~y, y), residuals, strict=True):
        rows, means = (own, 1) if kind is ap.QDA else (np.vstack(residuals), 2)
        covariance, weight = rows.T @ rows / (len(rows) - means), shrinkage or 0
        if shrinkage == "auto":
            weight = ledoit_wolf_shrinkage(rows / rows.std(axis=0))
        covariance = (1 - weight) * covariance + weight * np.diag(covariance.diagonal())
        density = multivariate_normal(X[members].mean(axis=0), covariance)
        log_densities.append(density.logpdf(X) + np.log(members.mean()))
    ours = kind(shrinkage).fit(X, y).decision_function(X)
    assert ours == pytest.approx(log_densities[1] - log_densities[0], abs=1e-8)


@pytest.mark.parametrize("shrinkage", [1e-3, 0.3, 1, "auto"])
@pytest.mark.parametrize(("n", "k"), [(5, 6), (31, 40), (60, 400)])
def test_shrunk_lda_with_more_features_than_cases(shrinkage, n, k):
    random, y = np.random.default_rng(k), np.arange(n) % 3 == 0
    X = random.normal(size=(n + 9, k)) + 2 * random.normal(size=(n + 9, 1))
    X = (X + 100) * np.geomspace(1e-3, 1e3, k)
    means = [X[:n][members].mean(axis=0) for members in (~y, y)]
    residuals = X[:n] - np.where(y[:, None], means[1], means[0])
    deviations, weight = residuals.std(axis=0, ddof=2), shrinkage
    if shrinkage == "auto":
        weight = ledoit_wolf_shrinkage(residuals / residuals.std(axis=0))
    correlations = (1 - weight) * np.corrcoef(residuals.T) + weight * np.eye(k)
    weights = np.linalg.solve(correlations, (means[1] - means[0]) / deviations) / deviations
    expected = (X - np.mean(means, axis=0)) @ weights + np.log(y.sum() / (~y).sum())
    assert ap.LDA(shrinkage).fit(X[:n], y).decision_function(X) == pytest.approx(expected, 1e-7)


def test_wide_shrunk_lda_treats_constant_features_as_the_narrow_one_does():
    X, y = ap.populations.equal_covariance(50).sample(10)
    X[:, 0], X[:, 1], X[y, 2] = 0.1, 0.3 + y, 0.7
    # With only the diagonal left, each weight depends on its own feature alone.
    wide, narrow = ap.LDA(1).fit(X, y), ap.LDA(1).fit(X[:, :5], y)
    assert wide.left_out_ == narrow.left_out_ == ["x0"]
    assert wide.coef_[0, :5] == pytest.approx(narrow.coef_[0])
    assert ap.LDA(0.25).fit(X, y).coef_[0, 1] == pytest.approx(4 * narrow.coef_[0, 1])


@pytest.mark.parametrize(("rows", "C"), [(569, 1.0), (569, 100.0), (25, 0.1)])
def test_logistic_matches_scikit_learn(rows, C):
    X, y = (values[:rows] for values in load_breast_cancer(return_X_y=True))
    theirs = make_pipeline(
        StandardScaler(), LogisticRegression(C=C, solver="newton-cholesky", tol=1e-12)
    )
    ours = ap.Logistic(C).fit(X, y)
    assert ours.decision_function(X) == pytest.approx(
        theirs.fit(X, y).decision_function(X), abs=1e-4
    )
    assert X @ ours.coef_[0] + ours.intercept_ == pytest.approx(ours.decision_function(X))


@pytest.mark.parametrize("model", ALL, ids=repr)
def test_units_and_offsets_change_nothing(model, cases):
    X, y = cases
    expected = model.fit(X, y).decision_function(X)
    for moved in (X * [1e-3, 1, 1e12, 1e-30, 1, 7], X + 1e9):
        assert model.fit(moved, y).decision_function(moved) == pytest.approx(
            expected, rel=1e-3, abs=1e-3
        )


@pytest.mark.parametrize("kind", [ap.LDA, ap.QDA])
def test_redundant_features_are_left_out_and_named(kind, cases):
    X, y = cases
    frame = pd.DataFrame(X, columns=list("abcdef")).assign(
        constant=0.1, twin=X[:, 1], total=X[:, 0] + 2 * X[:, 3]
    )
    model = kind().fit(frame, y)
    assert model.left_out_ == ["constant", "twin", "total"]
    assert model.decision_function(frame) == pytest.approx(kind().fit(X, y).decision_function(X))


@pytest.mark.parametrize("kind", [ap.LDA, ap.QDA])
def test_redundant_features_among_hundreds(kind):
    X, y = ap.populations.equal_covariance(300).sample(400)
    X[:, 0], X[:, 70], X[:, 200] = 5, X[:, 3], X[:, 4] - X[:, 150]
    model, rest = kind().fit(X, y), np.delete(X, [0, 70, 200], axis=1)
    assert model.left_out_ == ["x0", "x70", "x200"]
    assert model.decision_function(X) == pytest.approx(kind().fit(rest, y).decision_function(rest))


@pytest.mark.parametrize("model", ALL, ids=repr)
def test_a_feature_that_was_constant_in_training_is_ignored(model, cases):
    X, y = cases
    model.fit(np.c_[X, np.full(len(X), 0.1)], y)
    scores = [model.decision_function(np.c_[X, np.full(len(X), value)]) for value in (0.1, 500)]
    assert scores[0] == pytest.approx(scores[1])


@pytest.mark.parametrize("unit", [1e-170, 1e160])
def test_features_that_cannot_be_squared_are_refused(unit, cases):
    X, y = cases
    X[:, 1] *= unit
    with pytest.raises(ValueError, match="Rescale"):
        ap.Logistic().fit(X, y)
    with pytest.raises(ValueError, match="Rescale"):
        ap.sweep(ap.Dataset(X, y), ap.LDA())


def test_singular_fits_name_the_cause(cases):
    X, y = cases
    labels = np.where(y, "malignant", "benign")
    with pytest.raises(ValueError, match='"malignant" has 5 cases for 6 features'):
        ap.QDA().fit(X[:45], labels[:45])
    with pytest.raises(ValueError, match="7 cases for 6 features"):
        ap.LDA().fit(X[36:43], labels[36:43])
    X[y, 2] = 3.3
    with pytest.raises(ValueError, match='within class "malignant", "x2" is constant'):
        ap.QDA().fit(X, labels)
    assert ap.QDA("auto").fit(X, labels).score(X, labels) > 0.8


def test_network_scores_follow_from_its_weights(cases):
    X, y = cases
    network = ap.MLP(hidden=(5, 3), learning_rate=0.2).fit(X, y)
    values = (X - network.mean_) / network.scale_
    for weights, biases in zip(network.coefs_, network.intercepts_, strict=True):
        values = expit(values @ weights + biases)
    assert network.predict_proba(X)[:, 1] == pytest.approx(values[:, 0], abs=1e-12)
    assert network.score(X, y) > 0.85


def test_class_weights_move_the_operating_point(cases):
    X, y = cases
    labels = np.where(y, "yes", "no")
    weights = [{"no": 5}, None, "balanced", {"yes": 8}]
    means = [ap.MLP(class_weight=w).fit(X, labels).predict_proba(X)[:, 1].mean() for w in weights]
    assert (np.diff(means) > 0.03).all()


def test_restarts_never_raise_the_validation_error(cases):
    protocol = {"epochs": 10**6, "learning_rate": 0.5, "validation_fraction": 0.3, "patience": 20}
    fits = [ap.MLP(restarts=restarts, **protocol).fit(*cases) for restarts in (1, 5, 40)]
    errors = [fit.validation_error_ for fit in fits]
    assert errors == sorted(errors, reverse=True) and errors[0] > errors[-1]
    assert all(fit.best_epoch_ < 10**4 for fit in fits)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (ap.LDA(shrinkage=2), "shrinkage must be at least 0"),
        (ap.QDA(shrinkage="ledoit"), '"auto"'),
        (ap.Logistic(C=0), "C must be at least"),
        (ap.MLP(hidden=()), "one layer or more"),
        (ap.MLP(hidden=(10**5, 10**5)), "limit"),
        (ap.MLP(momentum=1), "momentum"),
        (ap.MLP(class_weight={"cancer": 2}), "classes are"),
        (ap.MLP(learning_rate=1e300, epochs=2), "diverged"),
    ],
)
def test_bad_options(model, message, cases):
    with pytest.raises(ValueError, match=message):
        model.fit(*cases)
