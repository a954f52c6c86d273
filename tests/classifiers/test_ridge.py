"""Ridge and NormalScores against scikit-learn, SciPy and refitting by hand."""

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from scipy.stats import norm, rankdata
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import aucplan as ap

SHAPES = [(60, 1), (60, 7), (41, 40), (40, 41), (33, 200), (300, 17), (70, 600)]


def table(cases, features, seed=0):
    random = np.random.default_rng(seed)
    y = np.arange(cases) % 3 == 0
    shared = random.normal(size=(cases, 3)) + y[:, None]
    X = shared @ random.normal(size=(3, features)) + random.normal(size=(cases, features))
    return X * 10.0 ** random.integers(-3, 4, features) + 50, y


@parametrize_with_checks([ap.Ridge(), ap.NormalScores()])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("penalty", [0.01, 30])
def test_scores_are_scikit_learns(shape, penalty):
    (X, y), new = table(*shape), table(*shape, seed=1)[0]
    expected = make_pipeline(StandardScaler(), RidgeClassifier(penalty)).fit(X, y)
    found = ap.Ridge(penalty).fit(X, y)
    assert found.decision_function(new) == pytest.approx(expected.decision_function(new), rel=1e-6)


@pytest.mark.parametrize("shape", SHAPES[:5])
@pytest.mark.parametrize("per_patient", [1, 4, 11])
def test_the_penalty_is_the_best_by_refitting_without_each_patient(shape, per_patient):
    X, y = table(*shape)
    patients, labels = np.arange(len(y)) // per_patient, np.where(y, 1.0, -1.0)
    Z = StandardScaler().fit_transform(X)

    def error(penalty):
        outs = (patients == patient for patient in set(patients))
        fits = ((out, Ridge(penalty).fit(Z[~out], labels[~out])) for out in outs)
        return sum(((fit.predict(Z[out]) - labels[out]) ** 2).sum() for out, fit in fits)

    chosen = ap.Ridge().fit(X, y, patients).penalty_
    beside = [it for it in chosen * 10 ** np.array([-1 / 3, 1 / 3]) if 1e-3 < it / shape[1] < 100]
    assert all(error(chosen) <= error(other) for other in beside)


@pytest.mark.parametrize("shape", [(60, 7), (33, 200)])
def test_a_feature_with_no_penalty_is_not_shrunk(shape):
    X, y = table(*shape)
    found = ap.Ridge(1e6, penalty_factors=[0] + [1] * (shape[1] - 1)).fit(X, y).coef_[0, 0]
    assert found == pytest.approx(np.polyfit(X[:, 0], np.where(y, 1, -1), 1)[0], rel=0.01)


def test_ridge_refuses_a_matrix_past_its_limit():
    with pytest.raises(ap.InputError, match="5,000 cases or features"):
        ap.sweep(ap.populations.equal_covariance(6000), ap.Ridge(), 3000, pool=3001)


@pytest.mark.parametrize("cases", [60, 333, 5000])
def test_normal_scores_follow_those_of_the_ranks(cases):
    X = np.exp(np.random.default_rng(0).normal(size=(cases, 19)))
    X[0] = 1e12
    expected = norm.ppf((rankdata(X, axis=0) - 0.5) / cases).clip(-2.5, 2.5)
    found = ap.NormalScores().fit_transform(X)
    assert np.abs(found - expected).mean() < 0.1 and np.abs(found).max() <= 2.5 + 1e-12
    assert ap.NormalScores().fit_transform(7 - 3 * X) == pytest.approx(-found, abs=1e-9)


def test_normal_scores_keep_rare_categories_and_take_a_gap_for_the_median():
    X = np.column_stack([np.arange(200) == 5, np.arange(200) % 2, np.arange(200), np.ones(200)])
    fitted = ap.NormalScores().fit(np.vstack([X, np.full(4, np.nan)]))
    scores = fitted.transform(X)
    assert [len(np.unique(it)) for it in scores.T[[0, 1, 3]]] == [2, 2, 1]
    assert (fitted.transform([[np.nan] * 4]) == fitted.transform([np.median(X, axis=0)])).all()


@pytest.mark.parametrize("selectors", [[], [ap.Filter(5)], [ap.Stepwise()]])
def test_a_pipeline_of_built_in_parts_gives_the_same_inside_the_engine_and_saved(
    selectors, tmp_path
):
    X, y = table(60, 30)
    X[::7, 3] = np.nan
    data, parts = ap.Dataset(X, y), [ap.NormalScores(), *selectors, ap.Ridge()]
    inside, outside = make_pipeline(*parts), make_pipeline(FunctionTransformer(), *parts)
    sweeps = (ap.sweep(data, {"": it}, 14, 1, 5, n_jobs=1).table() for it in (inside, outside))
    assert_frame_equal(*sweeps)
    model = ap.pilot(data, inside, splits=32, halvings=4).model()
    opened = ap.load_model(model.save(tmp_path / "model.json"))
    assert opened.decision_function(X) == pytest.approx(inside.fit(X, y).decision_function(X))
