import numpy as np
import pandas as pd
import pytest

import aucplan as ap
from aucplan.dials.topology import SHAPES

X, y = ap.populations.xor().sample(100, seed=0)
QUICK = ap.MLP(epochs=150, learning_rate=0.5, validation_fraction=0.25, patience=50, restarts=2)


def test_one_node_loses_on_exclusive_or():
    search = ap.search_topology(X, y, QUICK, [1, 6, (6, 3)])
    assert search.table().hidden.iloc[-1] == (1,)
    assert search.table().validation_error.is_monotonic_increasing
    assert (search.best(1).hidden, search.best(2).hidden) == ((6,), (6, 3))
    assert str(search.best().hidden) in repr(search)
    test = ap.populations.xor().sample(500, seed=1)
    assert ap.bias_scaling(search.best(1), X, y).evaluate(*test).auc > 0.95
    with pytest.raises(ValueError, match="3 hidden layers"):
        search.best(3)


def test_results_do_not_depend_on_workers_or_on_the_names_of_labels():
    names = np.where(y, "cancer", "normal")
    first = ap.search_topology(X, y, QUICK, [2, 3], n_jobs=1)
    second = ap.search_topology(X, names, QUICK, [2, 3], positive="cancer", n_jobs=2)
    assert first.table().equals(second.table())
    dial = ap.output_threshold(second.best(), X, names, positive="cancer")
    assert dial.table().equals(ap.output_threshold(first.best(), X, y).table())


def test_there_are_a_hundred_default_shapes():
    assert len(set(SHAPES)) == 100
    assert {len(shape) for shape in SHAPES} == {1, 2}


def test_options_are_checked():
    with pytest.raises(ValueError, match="validation_fraction"):
        ap.search_topology(X, y, ap.MLP())
    with pytest.raises(TypeError, match=r"aucplan\.MLP"):
        ap.search_topology(X, y, ap.LDA())
    with pytest.raises(ValueError, match="shapes must list"):
        ap.search_topology(X, y, shapes=[])
    with pytest.raises(ValueError, match="at least 1"):
        ap.search_topology(X, y, shapes=[(4, 0)])


def test_unseeded_shapes_meet_the_same_validation_cases():
    unseeded = ap.MLP(epochs=5, validation_fraction=0.25, random_state=None)
    assert ap.search_topology(X, y, unseeded, [2, 2, 2]).table().validation_error.nunique() == 1


def test_rows_that_pair_differently_by_index_are_refused():
    with pytest.raises(ValueError, match="different indexes"):
        ap.search_topology(pd.DataFrame(X), pd.Series(y)[::-1], QUICK, [2])


def test_validation_cases_are_whole_patients():
    """The labels are noise, which a network can only learn by recognising a patient's copies."""
    patients = np.arange(240) // 6
    features, labels = np.random.default_rng(0).normal(size=(40, 12))[patients], patients % 2
    leaky, whole = (
        ap.search_topology(features, labels, QUICK, [8], groups=groups).best().validation_error_
        for groups in (None, patients)
    )
    guessing = 60 * 0.5**2  # the summed error of an output of 1/2
    assert leaky < guessing / 2 < whole
    with pytest.raises(ValueError, match="240"):
        ap.search_topology(features, labels, QUICK, [8], groups=patients[1:])
