from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import aucplan as ap

REFERENCE = Path(__file__).parents[1] / "reference"
POPULATIONS = {
    "equal_cov": ap.populations.equal_covariance,
    "unequal_cov": ap.populations.unequal_covariance,
    "equal_means": ap.populations.equal_means,
    "checker_2x3": lambda k: ap.populations.checkerboard((2, 3)),
    "checker_2x2x2": lambda k: ap.populations.checkerboard((2, 2, 2)),
}
SMALL = {"experiments": 2, "partitions": 3, "n_jobs": 1}
AUCS = ["resub_auc", "holdout_auc"]


@pytest.fixture(scope="module")
def wisconsin():
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    return ap.Dataset(X, y, positive=0)


def assert_within_monte_carlo_error(z):
    z = np.concatenate(z)
    assert np.abs(z).max() < 4.5 and np.sqrt(np.mean(z**2)) < 1.6


def test_discriminant_curves_match_the_reference():
    z = []
    for (family, k, name), rows in pd.read_csv(REFERENCE / "chan_curves.csv").groupby(
        ["population", "k", "classifier"]
    ):
        model = getattr(ap, name.upper())()
        ours = ap.sweep(
            POPULATIONS[family](k), model, rows.n_per_class, experiments=200, partitions=5
        )
        ours, rows = ours.table(), rows.reset_index()
        for curve in ("resub", "holdout"):
            error = np.hypot(ours[f"{curve}_se"], rows[f"{curve}_se"])
            z.append((ours[f"{curve}_auc"] - rows[f"{curve}_auc"]) / error)
    assert_within_monte_carlo_error(z)


def test_network_curves_match_the_reference():
    """The cheaper rows; benches/network_reference.py checks them all."""
    reference, z = pd.read_csv(REFERENCE / "chan_mlp.csv").query("n_per_class == 200"), []
    for (family, k, hidden), rows in reference.groupby(["population", "k", "hidden"]):
        rows = rows.query("epochs <= 1600").reset_index()
        options = {"experiments": 32, "partitions": 1, "checkpoints": rows.epochs}
        ours = ap.sweep(POPULATIONS[family](k), ap.MLP(hidden), 200, **options).table()
        z.append((ours.holdout_auc - rows.holdout_auc) / np.hypot(ours.holdout_se, rows.holdout_se))
        z.append((ours.resub_auc - rows.resub_auc) / (ours.resub_se * np.sqrt(1 + 32 / 96)))
    assert_within_monte_carlo_error(z)


def test_results_do_not_depend_on_workers(wisconsin):
    sources = [ap.populations.unequal_covariance(4), wisconsin]
    models = [ap.LDA(), ap.QDA("auto"), ap.Logistic(), ap.MLP(3, 20, momentum=0.5)]
    runs = [
        ap.sweep(
            sources, models, [20, 100], experiments=9, partitions=11, n_jobs=n_jobs
        ).replicates()
        for n_jobs in (1, 2, 7)
    ]
    assert runs[0].equals(runs[1]) and runs[0].equals(runs[2])


@pytest.mark.parametrize(("model", "k"), [(ap.QDA(), 7), (ap.Ridge(), 130)], ids=repr)
def test_a_model_scores_as_it_would_alone(model, k):
    def aucs(sizes):
        options = {"experiments": 2, "partitions": 1, "pool": 333, "n_jobs": 1}
        result = ap.sweep(ap.populations.equal_covariance(k), model, sizes, **options)
        return result.table()[["resub_auc", "holdout_auc"]].to_numpy()

    sizes = range(5, 60, 5)  # QDA fails at the first
    np.testing.assert_array_equal(aucs(sizes), np.vstack([aucs(size) for size in sizes]))


@pytest.mark.parametrize("model", [ap.QDA(), ap.MLP(2, 15), ExtraTreesClassifier(3)], ids=repr)
def test_adding_work_changes_no_other_result(model):
    population = ap.populations.xor()
    few = ap.sweep(population, model, 30, **SMALL).replicates()
    many = ap.sweep(population, model, [10, 30], experiments=5, partitions=4, n_jobs=1).replicates()
    shared = many.query("n_positive == 30 and experiment < 2 and partition < 3")
    assert (shared[AUCS].to_numpy() == few[AUCS].to_numpy()).all()
    assert not few.equals(ap.sweep(population, model, 30, seed=1, **SMALL).replicates())


def test_checkpoints_equal_separate_runs():
    population = ap.populations.xor()
    together = ap.sweep(population, ap.MLP(momentum=0.5), 30, checkpoints=[3, 10], **SMALL).table()
    apart = ap.sweep(population, [ap.MLP(epochs=n, momentum=0.5) for n in (3, 10)], 30, **SMALL)
    assert together.drop(columns="classifier").equals(apart.table().drop(columns="classifier"))


@pytest.mark.parametrize("measure", ["mann-whitney", "binormal"])
@pytest.mark.parametrize("model", [ap.LDA(), ap.QDA(), ap.QDA("auto"), ap.Logistic()], ids=repr)
def test_the_engine_and_an_estimators_fit_agree(model, measure, wisconsin):
    fits = ap.sweep(wisconsin, [model, make_pipeline(model)], [40, 170], measure=measure, **SMALL)
    inside, outside = np.split(fits.replicates()[AUCS].to_numpy(), 2)
    assert inside == pytest.approx(outside, abs=1e-9)


def test_a_held_out_outlier_does_not_spoil_the_moments():
    X, y = ap.populations.equal_covariance(3).sample(30)
    X[0, 0], X[40, 1] = 1e12, -1e10
    fits = ap.sweep(ap.Dataset(X, y), [ap.LDA(), make_pipeline(ap.LDA())], 18, 1, 30, n_jobs=1)
    inside, outside = np.split(fits.replicates()[AUCS].to_numpy(), 2)
    assert inside == pytest.approx(outside, abs=1e-9)


def test_imputation_and_selection_happen_inside_each_split():
    X, y = ap.populations.equal_covariance(12, 1).sample(50)
    gappy = np.where(np.random.default_rng(0).random(X.shape) < 0.2, np.nan, X)
    for values, select, step in [(gappy, None, SimpleImputer()), (X, 4, SelectKBest(k=4))]:
        data = ap.Dataset(values, y)
        ours = ap.sweep(data, ap.LDA(), 30, select=select, **SMALL).replicates()
        theirs = ap.sweep(data, make_pipeline(step, ap.LDA()), 30, **SMALL).replicates()
        assert ours[AUCS].to_numpy() == pytest.approx(theirs[AUCS].to_numpy())


@pytest.mark.parametrize(
    "pick",
    [
        make_column_transformer(("passthrough", ["mean radius"])),
        FunctionTransformer(lambda frame: frame[["mean radius"]]),
    ],
)
def test_a_pipeline_that_picks_columns_by_name_gets_them(pick, wisconsin):
    table = ap.sweep(wisconsin, make_pipeline(pick, ap.LDA()), 50, **SMALL).table()
    assert table.holdout_auc.item() == pytest.approx(
        ap.auc(wisconsin.y, wisconsin.X[:, 0]), abs=0.01
    )


class RecognisesPatients(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.labels_ = dict(zip(X[:, 0], y, strict=True))
        return self

    def decision_function(self, X):
        return np.array([self.labels_.get(patient, 0.5) for patient in X[:, 0]])


def test_patients_stay_whole():
    patients = np.repeat(np.arange(30), 4)
    X, y = np.sin(patients)[:, None], patients % 2
    apart, whole = (
        ap.sweep(ap.Dataset(X, y, groups=groups), RecognisesPatients(), 40, **SMALL).table()
        for groups in (range(120), patients)
    )
    assert apart.holdout_auc.item() > 0.95 and whole.holdout_auc.item() == 0.5


def test_class_mix_and_default_sizes(wisconsin):
    table = ap.sweep(wisconsin, ap.LDA("auto"), **SMALL).table()
    assert (table.n_positive.max(), table.n_negative.max()) == (169, 285)
    assert table.holdout_auc.between(0.97, 1).all()
    table = ap.sweep(ap.populations.xor(), ap.QDA(), 20, negatives_per_positive=4, **SMALL).table()
    assert (table.n_positive.item(), table.n_negative.item()) == (20, 80)


def test_singular_fits_are_counted():
    result = ap.sweep(ap.populations.equal_covariance(9), ap.QDA(), [9, 30], **SMALL)
    assert result.table().failed.tolist() == [6, 0]
    assert result.table().holdout_auc.isna().tolist() == [True, False]
    assert result.replicates().failed.sum() == 6 and "6 fits were singular" in repr(result)


def test_errors_are_taken_across_experiments():
    result = ap.sweep(ap.populations.xor(), ap.QDA(), 20, experiments=5)
    means = result.replicates().groupby("experiment").holdout_auc.mean()
    assert result.table().holdout_se.item() == pytest.approx(means.sem())
    assert (
        ap.sweep(ap.populations.xor(), ap.QDA(), 20, experiments=1).table().holdout_se.isna().all()
    )


def test_binormal_areas_are_near_mann_whitney_and_degenerate_ones_are_counted():
    arguments = ap.populations.equal_covariance(9), ap.QDA(), [11, 200]
    fitted = ap.sweep(*arguments, measure="binormal", **SMALL).table()
    ranked = ap.sweep(*arguments, **SMALL).table()
    assert fitted.degenerate.tolist() == [6, 0]
    assert 0 < abs(fitted.holdout_auc - ranked.holdout_auc)[1] < 0.004


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"sizes": [20, 1000]}, ValueError, "leaves none of the pool's 1,000"),
        ({"sizes": [1]}, ValueError, "a class needs 2"),
        ({"sizes": []}, ValueError, "sizes is empty"),
        ({"sizes": [20.5]}, TypeError, "whole number"),
        ({"experiments": 0}, ValueError, "experiments must be at least 1"),
        ({"experiments": 10**9}, ValueError, "limit"),
        ({"seed": -1}, ValueError, "seed"),
        ({"sources": np.eye(3)}, TypeError, "Dataset"),
        ({"classifiers": ap.LDA}, TypeError, r"LDA\(\)"),
        ({"classifiers": LinearRegression()}, TypeError, "decision_function"),
        ({"classifiers": LogisticRegression(C=-1)}, ValueError, "'C' parameter"),
    ],
)
def test_bad_input(options, error, message):
    with pytest.raises(error, match=message):
        ap.sweep(**{"sources": ap.populations.xor(), "classifiers": ap.LDA(), **options})


def test_sizes_that_whole_patients_cannot_give_are_refused():
    X, y = ap.populations.equal_covariance(2).sample(100)
    data = ap.Dataset(X, y, groups=np.arange(200) // 25)
    assert ap.sweep(data, ap.LDA(), **SMALL).table().n_positive.tolist() == [20, 30, 40, 60, 80]
    for size in (10, 99):
        with pytest.raises(ValueError, match="25 each, which allows 25 to 75"):
            ap.sweep(data, ap.LDA(), size)


def test_a_network_with_validation_learns_from_one_patient_in_each_class():
    X, y = ap.populations.overlapping_gaussians(2).sample(100)
    data = ap.Dataset(X, y, groups=np.arange(200) // 50)
    network = ap.MLP((4,), 20, 0.3, validation_fraction=0.3)
    assert ap.sweep(data, network, 50, **SMALL).replicates().holdout_auc.min() > 0.95
