"""The forecast's parts against direct calculations, and the whole against known populations."""

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.linalg import toeplitz
from scipy.special import ndtr
from scipy.stats import halfnorm, norm

import aucplan as ap
from aucplan.planning.forecast import Level
from aucplan.planning.forecast import evidence as evidence_module
from aucplan.planning.forecast.evidence import evidence
from aucplan.planning.forecast.population import Effects, Populations
from aucplan.planning.forecast.rules import _separation

QUICK = {"n_jobs": 1, "splits": 32, "halvings": 12, "half_splits": 3}


def shifted(seed, n, features, informative, by):
    X, y = np.random.default_rng(seed).normal(size=(2 * n, features)), np.arange(2 * n) >= n
    X[y, :informative] += by
    return ap.Dataset(X, y)


def squared_distance(effects):
    return np.median(sum(it.worth * (it.small + it.sparse * it.large**2) for it in effects))


@pytest.fixture(scope="module")
def study():
    return ap.pilot(shifted(0, 60, 30, 30, 0.3), ap.LDA(), **QUICK)


def test_statistics_are_standard_normal_on_correlated_skewed_noise():
    random, y, squares = np.random.default_rng(0), np.arange(120) < 30, []
    for _ in range(20):
        X = random.normal(size=(120, 8)).repeat(10, axis=1) + random.normal(size=(120, 80))
        found = evidence(ap.Dataset(np.exp(X), y))
        assert found[0].worth >= 8  # the families, and now and then a chance one
        squares.append([np.mean(it.z**2) for it in found])
    components, *others = np.mean(squares, axis=0)
    assert components == pytest.approx(1, abs=0.3)
    assert others == pytest.approx([1, 1, 1], abs=0.08)


def test_second_order_terms_are_partial_correlations():
    data = shifted(1, 40, 3, 2, 1.0)
    data = ap.Dataset(np.column_stack([data.X[:, :2], data.X[:, 2] > 0.5]), data.y)
    scores, expected = ap.NormalScores().fit_transform(data.X), []
    scores -= scores.mean(axis=0)
    for i, j in [(0, 0), (0, 1), (0, 2), (1, 1), (1, 2)]:  # the yes-or-no feature has no square
        given = np.column_stack([np.ones(80), scores[:, i], scores[:, j]])
        both = np.column_stack([data.y, scores[:, i] * scores[:, j]])
        expected.append(np.corrcoef((both - given @ np.linalg.pinv(given) @ both).T)[0, 1])
    assert np.tanh(evidence(data).products.z / np.sqrt(76)) == pytest.approx(expected)


def test_a_contrast_is_a_residual_on_correlated_neighbours_alone():
    data = shifted(4, 100, 5, 1, 0.6)
    X = data.X.copy()
    X[:, 1:3] += X[:, :1]
    scores = ap.NormalScores().fit_transform(X)
    given = np.column_stack([np.ones(200), scores[:, 1:3]])
    left = scores[:, 0] - given @ np.linalg.lstsq(given, scores[:, 0])[0]
    expected = [np.corrcoef(it, data.y)[0, 1] for it in (left, scores[:, 4])]
    found = evidence(ap.Dataset(X, data.y)).contrasts.z[[0, 4]]
    assert np.tanh(found / np.sqrt(197)) == pytest.approx(expected)


def test_neighbours_that_cancel_noise_add_to_the_distance():
    random, y, found = np.random.default_rng(0), np.arange(200) >= 100, []
    covariance, shift = toeplitz(0.7 ** np.arange(300)), 0.5 * (np.arange(300) % 50 == 25)
    for seed in range(6):
        X = random.normal(size=(200, 300)) @ np.linalg.cholesky(covariance).T + np.outer(y, shift)
        found.append(squared_distance(Populations(ap.Dataset(X, y), seed).posterior.linear))
    true = shift @ np.linalg.solve(covariance, shift)  # thrice what the six would give alone
    assert np.mean(found) == pytest.approx(true, rel=0.25)


def test_a_bayes_factor_of_the_level_matches_quadrature():
    level = Level(0.3, 0.17, 12, np.ones(1), np.ones(1), 0, 120, (60, 60), 1)
    ratio = quad(lambda z: halfnorm.pdf(z, scale=0.5) * norm.pdf(0.3, z, 0.17), 0, 5)[0]
    assert np.exp(level.log_bayes_factor) == pytest.approx(ratio / norm.pdf(0.3, 0, 0.17))


def test_noise_is_forecast_to_stay_near_chance_and_never_below():
    studies = [ap.pilot(shifted(it, 40, 200, 0, 0), ap.Ridge(), **QUICK) for it in range(20)]
    now, later = np.transpose([(it.auc().value, it.forecast(640).value) for it in studies])
    assert now.min() < 0.45 and later.min() >= 0.5
    assert np.median(later) < 0.52
    assert studies[now.argmin()].gain(640).value < 0.01
    assert sum(it.gain(40).low <= 0 <= it.gain(40).high for it in studies) >= 18


def test_copies_of_a_patient_add_no_evidence():
    data = shifted(2, 30, 20, 5, 0.5)
    copied = ap.Dataset(data.X.repeat(3, axis=0), data.y.repeat(3), groups=np.arange(60).repeat(3))
    single, threefold = evidence(data).features, evidence(copied).features
    assert threefold.z == pytest.approx(single.z, abs=0.2)
    assert threefold.noise == single.noise


def test_part_of_a_huge_table_shows_the_same_distance(monkeypatch):
    monkeypatch.setattr(evidence_module, "_MOST_VALUES", 40_000)
    linear = Populations(shifted(3, 3000, 20, 4, 1.0), 0).posterior.linear
    assert linear[-1].noise == pytest.approx(2 / 3000)
    assert squared_distance(linear) == pytest.approx(4, rel=0.2)


@pytest.mark.parametrize("threshold", [0, 2])
def test_a_rule_separates_as_its_simulation_does(threshold):
    random, count, noise = np.random.default_rng(0), 400_000, 0.02
    true = random.normal(0, 0.03, count) + random.choice([0, 0.4, -0.4], count, p=[0.9, 0.05, 0.05])
    seen = true + np.sqrt(noise) * random.normal(size=count)
    weights = np.sign(seen) * np.maximum(np.abs(seen) - threshold * np.sqrt(noise), 0)
    effects = Effects(count, noise, *np.reshape([0.1, 0.03**2, 0.4], (3, 1)))
    simulated = (weights @ true) ** 2 / (weights @ weights)
    assert _separation(effects, noise, (threshold,)).item() == pytest.approx(simulated, rel=0.04)


def test_many_weak_features_are_forecast_to_add_up():
    squared = 60 * 0.28**2  # a rule that knows the features to be independent does this well:
    true = ndtr(squared / np.sqrt(2 * (squared + 300 * 2 / 400)))
    studies = [ap.pilot(shifted(it, 50, 300, 60, 0.28), ap.Ridge(), **QUICK) for it in range(12)]
    found = [it.forecast(800) for it in studies]
    assert np.mean([it.value for it in found]) == pytest.approx(true, abs=0.04)
    assert sum(it.low < true < it.high for it in found) >= 10
    assert "out of reach" not in [it.cases_needed(true).verdict for it in studies]


def test_only_a_pilot_with_more_cases_than_features_rules_a_target_out():
    narrow, wide = (ap.pilot(shifted(0, 60, it, 0, 0), ap.Ridge(), **QUICK) for it in (60, 61))
    assert narrow.cases_needed(0.99).verdict == "out of reach"
    assert wide.cases_needed(0.99).verdict == "this pilot cannot tell"
    assert "too few cases for its many features" in repr(wide.cases_needed(0.99))


def test_a_larger_study_takes_the_classifier_that_finds_an_interaction():
    data = shifted(0, 60, 8, 1, 1.2)
    X, side = data.X.copy(), np.random.default_rng(1).choice([-1.3, 1.3], 120)
    X[:, -2:] += np.column_stack([side, np.where(data.y, side, -side)])
    study = ap.pilot(ap.Dataset(X, data.y), [ap.LDA(), ap.QDA("auto")], **QUICK)
    linear = study.forecast(2000, classifier="LDA")
    assert linear.value == pytest.approx(ndtr(1.2 / np.sqrt(2)), abs=0.08)
    assert study.forecast(2000).value > linear.value + 0.05
    assert study.auc() == study.auc(classifier=study.recommended)
    assert "out of reach for LDA on" in repr(study.cases_needed(0.99, classifier="LDA"))


def test_a_signal_of_no_fitted_form_still_raises_the_upper_limit():
    board = ap.populations.checkerboard((4, 4))
    true = ap.sweep(board, ap.Forest(), 400, 2, 2, n_jobs=1).table().holdout_auc[0]
    study = ap.pilot(ap.Dataset(*board.sample(100)), ap.Forest(), **QUICK)
    assert study.auc().high < true < study.forecast(800).high


def test_forecasts_rise_smoothly_inside_their_limits(study):
    sizes = np.geomspace(4, 10**12, 200).astype(int).tolist()
    value, low, high = np.transpose([(it.value, *it) for it in map(study.forecast, sizes)])
    assert (np.diff(value) >= -1e-12).all() and np.diff(value).max() < 0.03
    assert ((low < value) & (value < high)).all()
    assert study.auc(level=0.999999).low < study.auc(level=0.9999).low


def test_assurance_takes_more_cases(study):
    target = round(study.forecast(300).value, 3)
    sizes = [study.cases_needed(target, assurance=it).value for it in (0.2, 0.5, 0.8, 0.95)]
    assert sizes == sorted(set(sizes))
    assert sizes[1] == study.cases_needed(target).value
    assert "in 80% of studies" in repr(study.cases_needed(target, assurance=0.8))
    with pytest.raises(ap.InputError, match="assurance"):
        study.cases_needed(target, assurance=80)


def test_a_closer_call_takes_a_larger_second_pilot(study):
    limit = study.forecast(100 * study.n_cases)
    far, near = (limit.value - share * (limit.value - limit.low) for share in (0.9, 0.45))
    assert study.second_pilot(near) == pytest.approx(4 * study.second_pilot(far), rel=0.3)
    assert study.second_pilot(limit.value) is None
    assert study.second_pilot(0.55) is None


@pytest.mark.filterwarnings("error")
def test_only_a_threshold_on_noise_comes_with_a_warning(study):
    study.model()
    noise = ap.pilot(shifted(0, 40, 5, 0, 0), ap.LDA(), **QUICK)
    for ask in (noise.operating_point, noise.model):
        with pytest.warns(UserWarning, match="does not show that the features beat chance"):
            ask()


@pytest.mark.parametrize("columns", [[0], [0, 0], [1], [0, 1, 2], [2, 3]])
def test_odd_columns_give_a_forecast(columns):
    y, random = np.arange(20) % 2 == 1, np.random.default_rng(0)
    gappy = np.where(random.random(20) < 0.3, np.nan, random.normal(size=20))
    X = np.column_stack([random.normal(size=20) + y, np.arange(20) < 3, gappy, np.ones(20)])
    study = ap.pilot(ap.Dataset(X[:, columns], y), ap.Ridge(), **QUICK)
    found = study.forecast(200)
    assert 0 < found.low <= found.value <= found.high <= 1


def test_a_second_pilot_of_a_wide_table_is_large_enough_to_rule_a_target_out():
    study = ap.pilot(shifted(0, 30, 200, 0, 0), ap.Ridge(), **QUICK)
    assert study.second_pilot(0.95) >= 400
    assert study.second_pilot(0.9999) == 400


def test_a_forecast_that_sheds_luck_says_so_and_promises_nothing(tmp_path):
    study = ap.pilot(shifted(6, 50, 8, 3, 0.35), n_jobs=1)
    assert study.forecast(400).value < 0.55 < study.auc().value
    assert study.cases_needed(0.55).value is None
    assert study.compare()["overtakes_at"].isna().all()
    for text in (repr(study), study.report(tmp_path / "report.html").read_text()):
        assert "not because more cases do harm" in text


def test_a_target_that_is_reached_needs_no_second_pilot():
    study = ap.pilot(shifted(0, 15, 2600, 3, 1), ap.Ridge(), n_jobs=1)
    target = study.auc().low - 0.01
    assert study.forecast(3000).low < target
    assert (study.cases_needed(target).verdict, study.second_pilot(target)) == ("reached", None)


def test_a_lasso_with_no_l1_part_is_not_forecast_to_select():
    data = shifted(0, 20, 30, 2, 1)
    paths = (ap.pilot(data, ap.Lasso(l1_ratio=it), **QUICK)._forecaster().chosen for it in (0, 1))
    assert [it.rules[0].selects for it in paths] == [False, True]
