"""`pilot` against populations whose answers are known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import aucplan as ap
from aucplan.planning.permutation import shuffled

LINEAR = ap.populations.equal_covariance(9)


def drawn(population, n, seed=0):
    return ap.Dataset(*population.sample(n, seed))


def twins(seed, patients=40, each=4):
    """Each patient's cases are nearly alike, and the labels have nothing to do with them."""
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(patients), each)
    X = random.normal(size=(patients, 12))[groups] + 0.05 * random.normal(size=(len(groups), 12))
    return X, groups % 2 == 0, groups


@pytest.fixture(scope="module")
def study():
    return ap.pilot(drawn(LINEAR, 60), n_jobs=1)


def test_intervals_cover_the_true_mean_auc_without_being_wide():
    truth = ap.sweep(LINEAR, ap.LDA(), [40, 160], 40, 10, n_jobs=1).table()["holdout_auc"]
    studies = [ap.pilot(drawn(LINEAR, 40, seed), ap.LDA(), n_jobs=1) for seed in range(100)]
    for n_cases, true in zip((80, 320), truth, strict=True):
        found = [it.forecast(n_cases) for it in studies]
        errors = np.array([it.value - true for it in found])
        assert np.mean([it.low <= true <= it.high for it in found]) >= 0.9
        assert abs(errors.mean()) < 0.02
        assert np.mean([it.high - it.low for it in found]) < 1.5 * 3.92 * errors.std()


def test_noise_is_forecast_to_stay_near_chance_even_after_selection():
    values = []
    for seed in range(40):
        X = np.random.default_rng(seed).normal(size=(80, 200))
        study = ap.pilot(ap.Dataset(X, np.arange(80) % 2), ap.LDA("auto"), n_jobs=1)
        values.append(study.forecast(320).value)
    assert study.select in (1, 2, 4, 8, 16)
    assert np.mean(values) == pytest.approx(0.5, abs=0.05)


def test_patients_stay_whole():
    def mean_auc(grouped):
        tables = [twins(seed) for seed in range(10)]
        tables = [ap.Dataset(X, y, groups=groups if grouped else None) for X, y, groups in tables]
        studies = [ap.pilot(table, ap.QDA("auto"), n_jobs=1) for table in tables]
        return np.mean([[it.auc().value, it.roc().auc] for it in studies], axis=0)

    assert (mean_auc(grouped=False) > 0.9).all()
    assert (mean_auc(grouped=True) < 0.6).all()


def test_copies_of_a_case_do_not_narrow_the_interval():
    X, y = LINEAR.sample(40, seed=1)
    copied = ap.Dataset(X.repeat(5, axis=0), y.repeat(5), groups=np.arange(80).repeat(5))
    single, fivefold = (ap.pilot(it, ap.LDA(), n_jobs=1) for it in (ap.Dataset(X, y), copied))
    widths = [it.auc().high - it.auc().low for it in (single, fivefold)]
    assert widths[1] > 0.7 * widths[0]
    assert fivefold.validation_size().n_cases > 3 * single.validation_size().n_cases


def test_the_fallback_is_kept_unless_another_is_clearly_better(study):
    assert study.recommended == "Average"
    assert ap.pilot(study.data, [ap.QDA(), ap.Logistic(), ap.LDA()]).recommended == "LDA"
    table = ap.pilot(drawn(ap.populations.equal_means(5), 80), n_jobs=1).compare()
    verdicts = dict(zip(table["classifier"], table["verdict"], strict=True))
    assert "recommended" in (verdicts["QDA"], verdicts["RankQDA"]) and verdicts["LDA"] == "worse"


def test_a_classifier_is_too_close_to_call_against_itself():
    study = ap.pilot(drawn(LINEAR, 30), [ap.LDA(), ap.LDA()], n_jobs=1)
    second = study.compare().iloc[1]
    assert (second["difference_low"], second["difference_high"]) == (0, 0)
    assert second["verdict"] == "too close to call"
    assert study.auc() == ap.pilot(drawn(LINEAR, 30), ap.LDA(), n_jobs=1).auc()


def test_picking_among_equals_is_paid_for():
    X = np.random.default_rng(0).normal(size=(100, 8))
    study = ap.pilot(ap.Dataset(X, np.arange(100) % 2), n_jobs=1)
    alone = ap.pilot(study.data, study._find().candidate.given, n_jobs=1)
    assert 0.003 < alone.auc().value - study.auc().value < 0.06


def test_qda_is_expected_to_overtake_where_it_does():
    population = ap.populations.unequal_covariance(15)
    pilots = [ap.pilot(drawn(population, 50, s), [ap.LDA(), ap.QDA()], n_jobs=1) for s in range(12)]
    sizes = [it.compare()["overtakes_at"][1] for it in pilots if it.recommended == "LDA"]
    crossover = ap.sweep(population, [ap.LDA(), ap.QDA()], [30, 50, 100, 200, 400], n_jobs=1)
    true = 2 * crossover.crossovers()["n_positive"][0]
    assert true / 2 < pd.Series(sizes, dtype="Int64").median() < 2 * true


def test_cases_needed_inverts_the_forecast():
    study = ap.pilot(drawn(ap.populations.equal_covariance(60), 150), ap.LDA(), n_jobs=1)
    target = study.forecast(700).value
    assert study.cases_needed(target).value == pytest.approx(700, abs=10)
    needed = study.cases_needed(study.auc().low + 0.005)
    assert needed.verdict == "within reach"
    assert needed.low <= needed.value <= needed.high
    assert study.forecast(needed.high).low >= needed.target
    verdicts = [study.cases_needed(it).verdict for it in (0.6, study.auc().high, 0.99)]
    assert verdicts == ["reached", "this pilot cannot tell", "out of reach"]


def test_the_gain_is_the_rise_of_the_forecast_and_is_better_known(study):
    study = ap.pilot(study.data, ap.LDA(), n_jobs=1)
    now, later, gain = study.auc(), study.forecast(800), study.gain(800)
    assert gain.value == pytest.approx(later.value - now.value)
    assert 0 <= gain.low < gain.value < gain.high < (later.high - later.low) / 2
    assert study.gain(40).high < 0
    assert study.auc(level=0.8).low > now.low


def test_perfect_separation_still_has_an_interval():
    X, y = LINEAR.sample(10)
    estimate = ap.pilot(ap.Dataset(X[:, :2] + 50 * y[:, None], y), n_jobs=1).auc()
    assert estimate.value > 0.99
    assert 0.5 < estimate.low < 0.81


def test_results_do_not_depend_on_workers(study):
    again = ap.pilot(study.data, n_jobs=2)
    assert again.compare().equals(study.compare())
    assert again.operating_point() == study.operating_point()
    assert ap.pilot(study.data, seed=1, n_jobs=1).auc() != study.auc()


def test_shuffled_labels_give_chance(study):
    control = study.control()
    assert (len(control.aucs), control.as_good) == (100, 0)
    assert control.mean == pytest.approx(0.5, abs=0.03)


def test_a_shuffle_moves_whole_patients():
    X, y, groups = twins(0)
    y[:2] = False  # so that the first patient has both labels
    data = ap.Dataset(X, y, groups=groups)
    after = shuffled(data, np.random.default_rng(0)).y
    assert sorted(np.bincount(groups, after)) == sorted(np.bincount(groups, y))
    assert (after != y).mean() > 0.3
    assert (data.y == y).all()


def test_thresholds_keep_their_promises_on_new_cases():
    positives = LINEAR.sample(5000, seed=999)[0][5000:]
    reached = []
    for seed in range(60):
        study = ap.pilot(drawn(LINEAR, 60, seed), ap.LDA(), n_jobs=1)
        reached.append([study.model(0.9, it).predict(positives).mean() for it in (None, 0.95)])
    expected, conservative = np.array(reached).T
    assert expected.mean() == pytest.approx(0.9, abs=0.03)
    assert (conservative >= 0.9).mean() >= 0.9


def test_a_threshold_suits_the_network_that_is_saved():
    positives = LINEAR.sample(20_000, seed=999)[0][20_000:]
    restless = ap.MLP(hidden=2, epochs=2, learning_rate=0.5)  # each fit ends at another offset
    for seed in range(5):
        model = ap.pilot(drawn(LINEAR, 2000, seed), restless, seed=seed, n_jobs=1).model(0.9)
        assert model.predict(positives).mean() == pytest.approx(0.9, abs=0.025)


def test_a_pipeline_meets_the_same_cases_as_a_built_in_classifier():
    X, y = LINEAR.sample(30)
    frame = pd.DataFrame(X[:, :3], columns=list("abc")).mask(np.eye(60, 3, dtype=bool))
    theirs = make_pipeline(SimpleImputer(), LinearDiscriminantAnalysis())
    data = ap.Dataset(frame, y, groups=np.arange(60) % 25)
    study = ap.pilot(data, {"theirs": theirs, "ours": ap.LDA()}, n_jobs=1)
    assert study.compare()["difference"].abs().max() < 1e-9
    assert study.roc("theirs").auc == pytest.approx(study.roc("ours").auc, abs=0.01)
    model = study.model(classifier="theirs")
    assert (model.predict(frame) == study.model().predict(frame)).mean() > 0.95
    with pytest.raises(TypeError, match="Only the built-in classifiers can be saved"):
        model.save("model.json")


def test_a_classifier_that_memorises_is_not_forecast_to_be_perfect(tmp_path):
    study = ap.pilot(drawn(LINEAR, 40), KNeighborsClassifier(1), n_jobs=1)
    assert study.compare()["resub_auc"][0] == 1
    assert study.forecast(8000).value < LINEAR.optimal_auc
    assert study.report(tmp_path / "report.html").exists()  # although its scores are infinite


def test_a_classifier_that_cannot_be_fitted_is_named():
    data = drawn(ap.populations.equal_covariance(15), 16)
    assert ap.pilot(data, [ap.LDA("auto"), ap.QDA()]).compare()["verdict"][1] == "cannot be fitted"
    with pytest.raises(ValueError, match=r"QDA cannot be fitted.*shrinkage"):
        ap.pilot(data, ap.QDA())


def test_too_small_a_pilot_is_told_what_it_needs():
    X, y = LINEAR.sample(20)
    with pytest.raises(ValueError, match=r"at least 10 cases.*Add 3 positive"):
        ap.pilot(ap.Dataset(X[:27], y[:27]))
    with pytest.raises(ValueError, match=r"at least 6 patients.*Add 2 positive and 2 negative"):
        ap.pilot(ap.Dataset(X, y, groups=np.arange(40) // 5))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda it: ap.pilot(it.data.X), "takes a Dataset"),
        (lambda it: ap.pilot(it.data, select="best"), "select"),
        (lambda it: ap.pilot(it.data, select=0), "select"),
        (lambda it: it.forecast(0), "n_cases"),
        (lambda it: it.cases_needed(85), "auc must be"),
        (lambda it: it.auc(classifier="SVM"), '"LDA", "Logistic"'),
        (lambda it: it.model(sensitivity=90), "sensitivity must be"),
        (lambda it: it.model(0.99, 0.95), "at least 299 positive cases"),
        (lambda it: it.model(dial=True), "which Average is not"),
    ],
)
def test_bad_options_are_explained(study, call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(study)
