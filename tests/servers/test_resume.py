"""A store reuses exactly the fits that a fresh run would repeat."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.ensemble import ExtraTreesClassifier

import aucplan as ap
from aucplan.curves.result import SweepResult
from aucplan.resampling import keys
from aucplan.resampling.store import Store

POPULATION = ap.populations.equal_covariance(3)
SMALL = {"sizes": [10, 20], "experiments": 3, "partitions": 2, "pool": 50, "n_jobs": 1}


@pytest.fixture
def run(tmp_path, fits):
    """Sweeps into one store, checks the result against a fresh one, and returns the fits it ran."""

    def run(sources=POPULATION, classifiers=None, **options):
        arguments = sources, classifiers or ap.LDA()
        fresh = ap.sweep(*arguments, **SMALL | options).replicates()
        fits.clear()
        stored = ap.sweep(*arguments, store=tmp_path / "s.db", **SMALL | options)
        assert_frame_equal(stored.replicates(), fresh, check_exact=True)
        assert_frame_equal(ap.load_sweep(tmp_path / "s.db").replicates(), fresh, check_exact=True)
        return list(fits)

    return run


def test_only_what_is_missing_runs(run):
    assert len(run()) == 12
    assert run() == []
    assert run(sizes=[10, 15, 20]) == [(15, None)] * 6
    assert len(run(experiments=4)) == 4
    assert len(run(experiments=4, partitions=3)) == 8
    assert len(run(classifiers=[ap.QDA(), ap.LDA()])) == 12
    assert run(sizes=[20], experiments=2, partitions=1) == []
    assert run({"renamed": POPULATION}, {"too": ap.LDA(shrinkage=0)}) == []


@pytest.mark.parametrize(
    "options", [{}, {"validation_fraction": 0.3, "patience": 2, "restarts": 2}]
)
def test_checkpoints_are_kept_one_by_one(run, table, options):
    network = ap.MLP(hidden=2, learning_rate=0.5, **options)
    run(table, network, checkpoints=[2, 9])
    assert set(run(table, network, checkpoints=[2, 5, 9])) == {(10, 5), (20, 5)}
    assert run(table, network.set_params(epochs=9)) == []
    assert len(run(table, network, checkpoints=[2, 9], partitions=3)) == 12


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"pool": 51},
        {"select": 2},
        {"measure": "binormal"},
        {"negatives_per_positive": 2},
        {"classifiers": {"LDA": ap.LDA(shrinkage=0.5)}},
        {"sources": {POPULATION.name: ap.populations.equal_covariance(3, 0.3750001)}},
    ],
)
def test_a_changed_setting_reuses_nothing(run, change):
    run()
    assert len(run(**change)) == 12
    assert run() == []


def test_a_table_counts_by_its_values_labels_and_groups(run, table):
    assert len(run(table)) == 12
    assert run(ap.Dataset(table.X.copy(), table.y, groups=table.groups, name="other")) == []
    assert len(run(ap.Dataset(table.X, ~table.y, groups=table.groups))) == 12
    assert len(run(ap.Dataset(table.X, table.y))) == 12
    table.X[5, 1] += 1e-9
    assert len(run(table)) == 12


def test_other_columns_of_one_file_are_another_table(run, table, tmp_path):
    pd.DataFrame(table.X, columns=list("abcd")).assign(y=table.y).to_csv(tmp_path / "t.csv")
    run(ap.read_table(tmp_path / "t.csv", "y", features=["a", "b"]))
    assert len(run(ap.read_table(tmp_path / "t.csv", "y", features=["a", "c"]))) == 12


def test_unset_random_states_resume(run):
    models = [ap.MLP(epochs=2, random_state=None), ExtraTreesClassifier(2)]
    run(classifiers=models)
    assert run(classifiers=models) == []


def test_failed_fits_are_not_tried_again(run, tmp_path):
    run(classifiers=ap.QDA(), sizes=[3, 20])
    assert run(classifiers=ap.QDA(), sizes=[3, 20]) == []
    assert ap.load_sweep(tmp_path / "s.db").table()["failed"].tolist() == [6, 0]


def test_new_numerics_never_mix_with_old(run, monkeypatch):
    run()
    monkeypatch.setattr(keys, "RESULTS_VERSION", keys.RESULTS_VERSION + 1)
    assert len(run()) == 12


def test_intervals_are_stored_beside_their_sweep(table, tmp_path, fits):
    store = tmp_path / "s.db"
    result = ap.sweep(table, ap.LDA(), store=store, **SMALL)
    fresh = result.intervals()
    result.intervals(store=store)
    fits.clear()
    assert_frame_equal(result.intervals(store=store), fresh, check_exact=True)
    assert fits == []
    assert_frame_equal(ap.load_sweep(store).table(), result.table())


def test_earlier_sweeps_still_open(run, tmp_path):
    run()
    run(classifiers=ap.QDA())
    names = [ap.load_sweep(tmp_path / "s.db", n).curves[0].classifier for n in (0, 1, -1)]
    assert names == ["LDA", "QDA", "QDA"]


def test_an_unfinished_sweep_opens_and_exports(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    options = SMALL | {"store": tmp_path / "s.db", "sizes": [3, 10, 20]}
    first = ap.sweep(POPULATION, ap.QDA(), **options)
    monkeypatch.setattr(Store, "add", interrupt)
    with pytest.raises(KeyboardInterrupt):
        ap.sweep(POPULATION, [ap.QDA(), ap.LDA()], **options | {"experiments": 4})

    result = ap.load_sweep(tmp_path / "s.db")
    table = result.table()
    assert table["unfinished"].tolist() == [2, 2, 2, 8, 8, 8]
    assert table["failed"].tolist() == [6, 0, 0, 0, 0, 0]
    assert_frame_equal(table[:3].drop(columns="unfinished"), first.table())
    assert len(result.replicates()) == 18
    assert "18 of 48 fits" in result.notes[0] and result.notes[1].startswith("6 fits")
    assert np.isfinite(result.extrapolate()["holdout_limit"]).tolist() == [True, False]
    assert result.crossovers()["verdict"].tolist() == ["cannot tell"]
    assert POPULATION.optimal_auc in [line.get_ydata()[0] for line in result.plot().lines]
    assert SweepResult(result.curves[1:]).plot(x="N").get_xticks().tolist() == [3, 10, 20]
    result.to_csv(tmp_path / "t.csv")
    assert pd.read_csv(tmp_path / "t.csv")["unfinished"].sum() == 30
