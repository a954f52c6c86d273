"""The loop's parts, and what it does for estimators from other libraries."""

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import aucplan as ap
from aucplan.resampling import metrics, recipes, splitters
from aucplan.resampling.grid import Grid
from aucplan.resampling.runner import fill
from aucplan.resampling.sources import Source

POPULATION = ap.populations.equal_covariance(4)


@pytest.mark.parametrize("classifier", [ap.LDA(), GaussianNB()])
def test_leaving_a_site_out_gives_raw_scores_of_models_that_never_met_its_patients(classifier):
    X, y = POPULATION.sample(45)
    patients, sites = np.arange(90) // 2, np.arange(90) // 5 % 3  # some patients visit two sites
    source = Source.table(ap.Dataset(X, y, groups=patients, site=sites), seed=0)
    splitter = splitters.LeaveSiteOut.of(source.data)
    way = recipes.procedure(classifier, None, source, splitter)
    grid = Grid(source, "", way, [splitter], 1, 3, metrics.raw_scores(source))
    fill([grid], n_jobs=1)
    for site in range(3):
        at = {"splitter": 0, "experiment": 0, "split": site}
        trains = ~np.isin(patients, patients[sites == site])
        risks = classifier.fit(X[trains], y[trains]).predict_proba(X)
        assert grid.get("score", **at) == pytest.approx(np.log(risks[:, 1] / risks[:, 0]))
        assert (grid.get("is_held_out", **at) == (sites == site)).all()


def test_a_task_needs_only_its_own_given_splits():
    source = Source.table(ap.Dataset(*POPULATION.sample(30)), seed=0)
    splits = [[[[*range(start, start + 20)]] * 2, [[29]] * 2] for start in range(6)]
    whole, trials = splitters.Given(splits), np.array([[0, 2], [0, 5]], dtype=np.uint32)
    part, way = whole.for_splits(trials[:, 1]), recipes.procedure(ap.Forest(5), None, source, whole)
    scores = [way.run(source, [it], trials, metrics.raw_scores(source)) for it in (whole, part)]
    assert (scores[0] == scores[1]).all() and len(part.spec) < len(whole.spec) / 2


def test_the_seed_reaches_an_inner_splitter():
    def sweep(seed):
        folds = StratifiedKFold(2, shuffle=True)
        search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3, 7]}, cv=folds)
        return ap.sweep(POPULATION, search, 15, 2, 4, 40, seed=seed, n_jobs=1).replicates()

    assert_frame_equal(sweep(0), sweep(0), check_exact=True)


class Watchful(LogisticRegression):
    """Notes each patient, who is the first feature, whom it both trains on and is judged on."""

    shared, judged = set(), []

    def fit(self, X, y):
        self.patients_ = set(X[:, 0])
        return super().fit(X, y)

    def score(self, X, y):
        self.shared.update(self.patients_ & set(X[:, 0]))
        self.judged.append(len(X))
        return super().score(X, y)


@pytest.mark.parametrize("cv", [None, 3, StratifiedKFold(3, shuffle=True), GroupKFold(3)])
@pytest.mark.parametrize("is_nested", [False, True])
def test_inner_folds_keep_patients_whole(cv, is_nested):
    X, y = POPULATION.sample(45)
    X[:, 0] = patients = np.random.default_rng(0).permutation(90) // 3
    search = GridSearchCV(Watchful(), {"C": [1]}, cv=cv)
    Watchful.shared.clear(), Watchful.judged.clear()
    model = make_pipeline(FunctionTransformer(), search) if is_nested else search
    result = ap.sweep(ap.Dataset(X, y, groups=patients), model, 30, 1, 2, n_jobs=1)
    assert result.table()["failed"].item() == 0 and Watchful.judged and not Watchful.shared


def test_copies_in_a_bootstrap_sample_stay_in_one_inner_fold():
    Watchful.shared.clear(), Watchful.judged.clear()
    search = GridSearchCV(Watchful(), {"C": [1]}, cv=3)
    ap.estimate_auc(ap.Dataset(*POPULATION.sample(20)), search, ".632", bootstraps=3, n_jobs=1)
    assert Watchful.judged and not Watchful.shared


def test_a_slow_candidate_changes_nothing_of_the_others():
    data = ap.Dataset(*POPULATION.sample(20))
    counts = {"splits": 32, "halvings": 4, "half_splits": 2, "n_jobs": 1}
    alone, beside = (ap.pilot(data, it, **counts) for it in ([ap.LDA()], [ap.LDA(), GaussianNB()]))
    assert_frame_equal(alone.curves.table(), beside.curves.table()[:4])
    assert alone._paths["LDA"].level.error == beside._paths["LDA"].level.error


def test_masks_that_hold_255_and_unaligned_arrays_are_ordinary_input():
    X, y = POPULATION.sample(20)
    mask = (255 * y.astype(np.uint8)).view(bool)
    unaligned = np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape)
    for model in (ap.LDA(), ap.MLP(2, epochs=3)):
        expected = model.fit(X, y).decision_function(X)
        assert (model.fit(unaligned, mask).decision_function(unaligned) == expected).all()
    sweeps = (ap.sweep(ap.Dataset(*it), ap.LDA(), 10, 2, 2) for it in ((X, y), (unaligned, mask)))
    assert_frame_equal(*(it.table() for it in sweeps))
