import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind
from sklearn.utils.estimator_checks import parametrize_with_checks

import aucplan as ap
from aucplan.curves.study_file import read_study

CASES = json.loads((Path(__file__).parents[1] / "reference/stepwise.json").read_text())["cases"]
SELECTORS = [ap.Filter(6, 0.6), ap.Stepwise(2, 1.9)]


def correlated(seed, cases=60, features=40):
    random = np.random.default_rng(seed)
    y, factors = np.arange(cases) % 3 == 0, random.normal(size=(cases, 5))
    X = (factors + y[:, None]) @ random.normal(size=(5, features))
    return X + 0.7 * random.normal(size=X.shape), y


def wilks(X, y, columns):
    residuals = np.linalg.lstsq(np.c_[np.ones(len(y)), X[:, columns]], y.astype(float))[1]
    return residuals.item() / (len(y) * y.var())


@parametrize_with_checks([ap.Filter(2), ap.Filter(2, 0.8), ap.Filter(None), ap.Stepwise()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("k", "cap"), [(5, 0.5), (12, 0.8), (100, 0.6), (7, 1)])
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_a_capped_filter_is_greedy_from_the_largest_t(k, cap, gaps):
    X, y = correlated(k)
    X[np.random.default_rng(0).random(X.shape) < gaps] = np.nan
    alike = np.abs(np.corrcoef(np.where(np.isnan(X), np.nanmean(X, axis=0), X).T)) > cap
    kept = []
    for feature in np.argsort(-np.abs(ttest_ind(X[y], X[~y], nan_policy="omit").statistic)):
        if not alike[feature, kept].any():
            kept.append(feature)
    assert ap.Filter(k, cap).fit(X, y).columns_.tolist() == sorted(kept[:k])


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("run", [0, 1])
def test_stepwise_matches_r(case, run):
    theirs = case["f_in_f_out"][run]
    ours = ap.Stepwise(theirs["f_in"], theirs["f_out"]).fit(case["X"], case["y"])
    assert ours.columns_.tolist() == sorted(theirs["selected"])
    steps = pd.DataFrame(ours.steps_), pd.DataFrame(theirs["steps"])
    pd.testing.assert_frame_equal(*steps, rtol=1e-8, atol=0)


def test_long_searches_keep_lambda_exact_and_end_where_no_step_is_left():
    removals = 0
    for seed in range(8):
        X, y = correlated(seed)
        kept, fitted = set(), ap.Stepwise(1.2, 1.1, max_features=40).fit(X, y)
        for step in fitted.steps_:
            kept ^= {step.feature}
            removals += step.action == "remove"
            assert step.wilks == pytest.approx(wilks(X, y, list(kept)), rel=1e-8)
        now, freedom = wilks(X, y, list(kept)), len(y) - len(kept) - 2
        for feature in range(X.shape[1]):
            ratio = wilks(X, y, list(kept ^ {feature})) / now
            if feature in kept:
                assert (freedom + 1) * (ratio - 1) >= 1.1
            else:
                assert freedom * (1 / ratio - 1) <= 1.2
    assert removals > 5


@pytest.mark.parametrize("selector", SELECTORS)
def test_units_constants_and_copies_change_nothing(selector):
    X, y = correlated(0)
    plain = selector.fit(X, y).columns_
    moved = np.c_[np.full(60, 0.1), (X + 1e5) * np.logspace(-130, 130, 40)]
    assert (selector.fit(moved, y).columns_ - 1).tolist() == plain.tolist()
    assert sorted(selector.fit(np.c_[X, -3 * X], y).columns_ % 40) == plain.tolist()
    assert selector.fit(np.ones((60, 3)), y).columns_.tolist() == [0]


def test_a_column_that_is_the_label_ends_the_search():
    X, y = correlated(0)
    assert ap.Stepwise().fit(np.c_[X, y], y).columns_.tolist() == [40]


def test_the_strongest_feature_is_kept_if_none_enters():
    X, y = correlated(0)
    fitted = ap.Stepwise(1000).fit(X, y)
    assert fitted.steps_ == []
    assert fitted.columns_ == ap.Filter(1).fit(X, y).columns_


@pytest.mark.parametrize(("cap", "kept"), [(None, 19), (4, 4)])
def test_stepwise_stops_at_its_cap(cap, kept):
    X, y = correlated(0, features=2000)
    assert len(ap.Stepwise(max_features=cap).fit(X, y).columns_) == kept


@pytest.mark.parametrize("selector", [*SELECTORS, ap.Stepwise(50)])
def test_in_a_sweep_noise_scores_a_half_and_no_fit_fails(selector):
    noise = ap.populations.gaussian(np.zeros(150), np.eye(150), np.zeros(150), np.eye(150))
    table = ap.sweep(noise, ap.LDA(), [20], 10, 2, pool=520, select=selector).table()
    assert table["failed"].item() == 0
    assert table["holdout_auc"].item() == pytest.approx(0.5, abs=0.015)  # the error is 0.004


def test_a_store_tells_selectors_apart(tmp_path):
    data, store = ap.Dataset(*correlated(0)), tmp_path / "s.db"
    for select in (6, *SELECTORS, ap.Filter(6, 0.3), ap.Stepwise()):
        kept, fresh = (
            ap.sweep(data, ap.LDA(), [12], 1, 5, select=select, store=it) for it in (store, None)
        )
        assert kept.table().equals(fresh.table())


@pytest.mark.parametrize("selector", SELECTORS)
def test_a_saved_model_selects_and_fills_as_it_did(selector, tmp_path):
    X, y = correlated(0)
    X[::7, ::2] = np.nan
    few = {"splits": 32, "halvings": 4, "half_splits": 2}
    model = ap.pilot(ap.Dataset(X, y), ap.LDA(), selector, **few).model()
    opened = ap.load_model(model.save(tmp_path / "model.json"))
    assert (opened.decision_function(X) == model.decision_function(X)).all()


def study(folder, select):
    text = f'select = {select}\n[population]\nkind = "xor"\n[classifier]\nkind = "lda"'
    (folder / "s.toml").write_text(text)
    return read_study(folder / "s.toml")


@pytest.mark.parametrize(
    ("text", "selector"),
    [
        ("10", 10),
        ('"stepwise"', ap.Stepwise()),
        ('{kind = "stepwise", f_in = 4}', ap.Stepwise(4)),
        ('{kind = "Filter", k = 3, max_correlation = 0.8}', ap.Filter(3, 0.8)),
    ],
)
def test_a_study_file_names_a_selector(tmp_path, text, selector):
    assert repr(study(tmp_path, text).settings["select"]) == repr(selector)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('"stepwize"', 'Did you mean "stepwise"'),
        ("{k = 3}", '"kind" is missing'),
        ('{kind = "stepwise", fin = 4}', 'Did you mean "f_in"'),
        ('{kind = "stepwise", f_in = 2}', r"f_out \(2.71\) must be less than f_in \(2\)"),
        ('{kind = "filter", max_correlation = 80}', "max_correlation must be above 0"),
    ],
)
def test_a_bad_selector_in_a_study_file_is_explained(tmp_path, text, message):
    with pytest.raises(ap.InputError, match=f"select: .*{message}"):
        study(tmp_path, text)


def test_the_pilot_command_takes_a_selector(cli, tmp_path):
    X, y = correlated(0, features=8)
    pd.DataFrame(X).add_prefix("x").assign(ill=y.astype(int)).to_csv(
        tmp_path / "t.csv", index=False
    )
    options = "--label", "ill", "--classifiers", "lda", "--select", "stepwise(f_in=4)"
    assert cli("pilot", tmp_path / "t.csv", "-o", tmp_path / "out", *options)[0] == 0
    assert "F-in 4 and F-out 2.71" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
