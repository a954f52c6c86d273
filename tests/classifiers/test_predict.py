"""Scoring reads arrays as they lie in memory, and checks their values itself."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import aucplan as ap

MODELS = [ap.LDA(), ap.QDA("auto"), ap.Logistic(), ap.MLP(epochs=3)]


@pytest.fixture(params=MODELS, ids=repr)
def model(request):
    return clone(request.param)


@pytest.mark.parametrize("features", [1, 5, 130])
def test_a_score_depends_on_neither_layout_nor_neighbours(model, features):
    X, y = ap.populations.equal_covariance(features).sample(1601)
    scores = model.fit(X, y).decision_function(X)
    for same in np.asfortranarray(X), X.repeat(2, axis=1)[:, ::2], pd.DataFrame(X), X.astype(">f8"):
        assert (model.decision_function(same) == scores).all()
    for part in slice(1), slice(7, 40), slice(None, None, -3):
        assert (model.decision_function(X[part]) == scores[part]).all()
    for single in X.astype("f4"), X.astype("f4", order="F"):
        assert (
            model.decision_function(single) == model.decision_function(single.astype("f8"))
        ).all()


def test_probabilities_keep_their_precision_in_both_tails():
    model = ap.LDA().fit(*ap.populations.equal_covariance(1).sample(50))
    X = np.r_[-1e6, np.linspace(-300, 300, 101), 1e6][:, np.newaxis]
    expected = expit(np.outer(model.decision_function(X), [-1, 1]))
    assert model.predict_proba(X) == pytest.approx(expected, rel=1e-14, abs=0)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_one_bad_value_is_refused_wherever_it_lies(model, order, value):
    X, y = ap.populations.equal_covariance(5).sample(701)
    X[:, 2] = 1  # which gets no weight
    model.fit(X, y)
    for cell in (0, 0), (700, 2), (-1, -1):
        spoiled = X.copy(order)
        spoiled[cell] = value
        with pytest.raises(ValueError, match="NaN or infinity"):
            model.predict(spoiled)


@pytest.mark.parametrize("features", [3, 4, 199, 200, 201, 260])
def test_narrow_and_wide_products_match_scikit_learn(features):
    X, y = ap.populations.equal_covariance(features).sample(2100)
    biased = LinearDiscriminantAnalysis("lsqr").fit(X, y).coef_
    assert ap.LDA().fit(X, y).coef_ == pytest.approx(biased * (len(X) - 2) / len(X), abs=1e-10)
