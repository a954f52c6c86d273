import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit
from sklearn.utils.estimator_checks import parametrize_with_checks

import aucplan as ap

FOLDER = Path(__file__).parents[1] / "reference"
GLMNET = [json.loads((FOLDER / name).read_text()) for name in ("lasso.json", "lasso_wide.json")]


def radiomic(cases, features, seed=0):
    """Skewed features that are nearly copies of a few, in very different units."""
    random = np.random.default_rng(seed)
    hidden = random.normal(size=(cases, 8))
    noise = random.normal(size=(cases, features)) * 10 ** random.uniform(-3, 0, features)
    X = np.exp(hidden[:, np.arange(features) % 8] + noise) * 10 ** random.uniform(-4, 4, features)
    return X, hidden[:, :3].sum(axis=1) + random.logistic(size=cases) > 0.5


def violation(model, X, y):
    """How far a fit is from the Karush-Kuhn-Tucker conditions, which only the minimum meets."""
    varies = np.ptp(X, axis=0) > 0
    assert not model.coef_[0, ~varies].any()
    factors = np.array(model.penalty_factors or [1] * X.shape[1])
    penalty, ratio = model.penalty_ * (factors / factors.mean())[varies], model.l1_ratio
    errors, X = expit(model.decision_function(X)) - y, X[:, varies]
    weights = model.coef_[0, varies] * X.std(axis=0)
    slopes = errors @ ((X - X.mean(axis=0)) / X.std(axis=0)) / len(y)
    slopes += penalty * ((1 - ratio) * weights + ratio * np.sign(weights))
    return max(abs(errors.mean()), *(abs(slopes) - penalty * ratio * (weights == 0)), 0)


@parametrize_with_checks([ap.Lasso()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("table", "path"), [(it, path) for it in GLMNET for path in it["paths"]])
def test_coefficients_match_glmnet(table, path):
    options = {"penalty_factors": path["penalty_factor"]}
    options["class_weight"] = path["weights"] and dict(
        zip(table["y"], path["weights"], strict=True)
    )
    for penalty, coef, bias in zip(path["lambda"], path["coef"], path["intercept"], strict=True):
        model = ap.Lasso(penalty, path["alpha"], **options).fit(table["X"], table["y"])
        assert [*model.coef_[0], *model.intercept_] == pytest.approx([*coef, bias], abs=1e-4)
        assert ((model.coef_[0] == 0) == np.equal(coef, 0)).all()


@pytest.mark.parametrize("table", GLMNET)
def test_cross_validation_matches_glmnet(table):
    expected = table["cv"][0]
    # With as many patients as folds, each patient is a fold.
    model = ap.Lasso(expected["lambda"], folds=len(set(expected["fold"])))
    model.fit(table["X"], table["y"], groups=expected["fold"])
    assert model.deviances_ == pytest.approx(expected["cvm"], abs=1e-5)
    assert model.penalty_ == expected["lambda_min"]


@pytest.mark.parametrize("shape", [(12, 40), (70, 500), (3000, 9)])
@pytest.mark.parametrize("l1_ratio", [1, 0.3, 0])
@pytest.mark.parametrize("penalty", [None, 0.05, 1e-4])
def test_a_fit_is_the_minimum(shape, l1_ratio, penalty):
    X, y = radiomic(*shape)
    X[:, 3], X[:, 4], X[0, 5], X[:, 6] = 7, -2 * X[:, 2], 1e9, np.arange(len(y)) == 1
    factors = [0, 3] + [1] * (shape[1] - 2)
    assert violation(ap.Lasso(penalty, l1_ratio, penalty_factors=factors).fit(X, y), X, y) < 1e-8


@pytest.mark.parametrize("seed", range(4))
def test_many_copies_and_a_tiny_penalty_converge(seed):
    X, y = radiomic(220, 150, seed)
    X = np.hstack([X, -X, X * 3 + 1, X + np.roll(X, 1, axis=1)])
    for penalty in 3e-3, 1e-6:
        assert violation(ap.Lasso(penalty).fit(X, y), X, y) < 1e-8


@pytest.mark.parametrize("class_weight", [None, {False: 1, True: 3}])
def test_the_quick_search_agrees_with_an_exact_one(class_weight):
    X, y = radiomic(120, 300)
    quick = ap.Lasso(class_weight=class_weight).fit(X, y)
    further = quick.penalties_[0] * 0.8 ** np.arange(20)
    exact = ap.Lasso(further, class_weight=class_weight).fit(X, y)
    assert len(quick.deviances_) < 20
    assert quick.deviances_ == pytest.approx(exact.deviances_[: len(quick.deviances_)], rel=0.02)
    assert exact.deviances_[quick.deviances_.argmin()] < 1.005 * exact.deviances_.min()


@pytest.mark.parametrize("penalties", [None, [30, 1, 0.03, 1e-3]])
@pytest.mark.parametrize("factors", [None, [0, 0, 5] + [1] * 297])
def test_ridge_on_a_wide_table_is_tuned_as_by_refitting_each_fold(penalties, factors):
    X, y = radiomic(60, 300)
    X[:, 3], X[:, 4], X[50:] = 7, np.arange(60) == 1, X[:10]
    folds = np.arange(60) % 4
    model = ap.Lasso(penalties, 0, penalty_factors=factors, folds=4).fit(X, y, groups=folds)
    expected = []
    for penalty in model.penalties_:
        risks = np.empty(60)
        for held_out in folds == np.arange(4)[:, None]:
            alone = ap.Lasso(penalty, 0, penalty_factors=factors).fit(X[~held_out], y[~held_out])
            assert violation(alone, X[~held_out], y[~held_out]) < 1e-8
            risks[held_out] = alone.predict_proba(X[held_out])[:, 1]
        expected.append(-2 * np.log(np.where(y, risks, 1 - risks).clip(1e-5, 1 - 1e-5)).mean())
    assert model.deviances_ == pytest.approx(expected, rel=1e-6 if penalties else 0.02)


def test_units_and_offsets_change_nothing():
    X, y = radiomic(80, 200)
    moved = (X / X.std(axis=0) + 1000) * np.geomspace(1e-100, 1e100, 200) * (-1) ** np.arange(200)
    scores = [ap.Lasso().fit(it, y).decision_function(it) for it in (X, moved)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-5)


def test_balanced_weights_give_each_class_half_of_the_loss():
    X, y = radiomic(90, 20)
    given = {False: y.sum(), True: (~y).sum()}
    fits = [ap.Lasso(class_weight=it).fit(X, y) for it in ("balanced", given)]
    assert fits[0].decision_function(X) == pytest.approx(fits[1].decision_function(X), abs=1e-6)


def test_noise_gets_a_small_model_that_still_ranks():
    y, spreads = np.arange(100) % 2, []
    for X in np.random.default_rng(0).normal(size=(20, 100, 300)):
        model = ap.Lasso().fit(X, y)
        if model.deviances_.min() > 2 * np.log(2):  # a model without features does better
            spreads.append(model.predict_proba(X)[:, 1].std())
    assert min(spreads) > 0
    assert np.median(spreads) < 0.1


def test_a_patient_is_not_tuned_on_their_own_copies():
    X, y = np.random.default_rng(0).normal(size=(40, 200)), np.arange(40) % 2
    patients = np.repeat(np.arange(40), 4)
    assert ap.Lasso().fit(X[patients], y[patients]).deviances_.min() < 0.3
    assert ap.Lasso().fit(X[patients], y[patients], patients).deviances_.min() > 1


@pytest.mark.parametrize("counts", [(1, 1), (1, 30), (2, 2), (30, 3), (30, 30)])
@pytest.mark.parametrize("factors", [None, [0, 1, 1]])
def test_separable_classes_of_any_size_are_ranked(counts, factors):
    y = np.repeat([0, 1], counts)
    X = np.random.default_rng(0).normal(size=(len(y), 3)) + np.outer(y, [20, 0, 0])
    model = ap.Lasso(penalty_factors=factors).fit(X, y)
    assert ap.auc(y, model.decision_function(X)) == 1
    assert (len(model.deviances_) == 0) == (min(counts) == 1)


def test_constant_features_give_the_prevalence():
    model = ap.Lasso().fit(np.full((20, 2), 0.1), np.arange(20) < 5)
    assert model.predict_proba([[0, 9]])[0, 1] == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"penalty": 0}, "penalty must be"),
        ({"penalty": "auto"}, "penalty must be a number"),
        ({"penalty": []}, "empty list"),
        ({"penalty": range(1, 1002)}, "limit is 1,000"),
        ({"l1_ratio": 2}, "l1_ratio must be"),
        ({"folds": 1}, "at least 2"),
        ({"penalty_factors": {0: 1}}, "for each feature"),
        ({"penalty_factors": [1, 1]}, "given 3 features"),
        ({"penalty_factors": [1, -1, 1]}, "must be at least 0"),
        ({"penalty_factors": [0, 0, 0]}, "all 0"),
        ({"class_weight": {"ill": 2}}, "class_weight names"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises((ap.InputError, ap.InputTypeError), match=message):
        ap.Lasso(**options).fit(*radiomic(30, 3))


def test_a_report_names_the_penalty_that_was_used(tmp_path):
    data = ap.Dataset(*ap.populations.equal_covariance(3).sample(30))
    page = ap.pilot(data, ap.Lasso(0.05, l1_ratio=0.5)).report(tmp_path / "report.html")
    assert "We evaluated elastic-net logistic regression." in page.read_text(encoding="utf-8")
