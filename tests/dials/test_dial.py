import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import aucplan as ap
from aucplan.dials.dial import Dial
from dials.networks import cases, network, one_node, random_network

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
X, y = cases(100)
X_test, y_test = cases(400, seed=1)
both = pytest.mark.parametrize("make", [ap.bias_scaling, ap.output_threshold])


def quick(**options):
    defaults = {"activation": "logistic", "solver": "lbfgs", "max_iter": 15, "random_state": 0}
    return MLPClassifier((3,), **defaults | options)


@both
def test_either_class_can_be_positive(make):
    names, test_names = np.where(y, "normal", "cancer"), np.where(y_test, "normal", "cancer")
    net = one_node(classes=["cancer", "normal"])
    for label in net.classes_:
        dial = make(net, X, names, positive=label)
        assert dial.predict(X, 0.8)[names == label].sum() == 80
        expected = roc_auc_score(y_test, X_test.sum(axis=1))
        assert dial.evaluate(X_test, test_names).auc == pytest.approx(expected, abs=0.005)
    with pytest.raises(ValueError, match="positive"):
        make(net, X, names)
    with pytest.raises(ValueError, match="trained on the labels 'cancer' and 'normal'"):
        make(net, X, y)


@both
def test_zero_can_be_the_positive_label(make):
    dial = make(one_node(classes=[0, 1]), X, y.astype(int), positive=0)
    assert dial.evaluate(X_test, y_test.astype(int)).auc > 0.85


def test_the_area_of_a_nested_dial_is_that_of_its_ratings():
    result = ap.bias_scaling(random_network((6,), 1, 2.0), X, y).evaluate(X_test, y_test)
    assert result.nested
    assert result.auc == pytest.approx(roc_auc_score(y_test, result.ratings))
    assert result.n_points == len(set(zip(result.fpr, result.tpr, strict=True)))
    assert len(result.plot().lines[-1].get_xdata()) == result.n_points


def test_a_dial_that_takes_calls_back_is_not_nested():
    bump = network([np.ones((2, 1)), [[9, 9]], [[8], [-8]]], [[0], [-2, -7], [-4]])
    result = ap.bias_scaling(bump, X, y).evaluate(X_test, y_test)
    plain = ap.output_threshold(bump, X, y).evaluate(X_test, y_test)
    assert not result.nested
    assert result.compare(plain).difference == result.auc - plain.auc


@pytest.mark.parametrize("method", ["hanley-mcneil", "bootstrap"])
def test_comparison_finds_saturation_and_nothing_else(method):
    steep = one_node(30.0)
    dial, rounded = ap.bias_scaling(steep, X, y), ap.output_threshold(steep, X, y, digits=6)
    found = dial.compare(rounded, X_test, y_test, method)
    assert found.auc_a == pytest.approx(dial.evaluate(X_test, y_test).auc)
    assert found.auc_b == pytest.approx(rounded.evaluate(X_test, y_test).auc)
    assert found.low > 0
    assert found.p_value < 0.001
    assert dial.compare(dial, X_test, y_test, method).p_value == 1

    thrice = np.repeat(np.arange(len(y_test)), 3)
    grouped = dial.compare(rounded, X_test[thrice], y_test[thrice], method, groups=thrice)
    assert grouped.se == pytest.approx(found.se, rel=0.1)
    with pytest.raises(ValueError, match="same cases"):
        dial.evaluate(X, y).compare(dial.evaluate(X_test, y_test))


def test_a_pipeline_scores_as_scikit_learn_does_and_finds_columns_by_name():
    frame = pd.DataFrame(X * [1000, 0.01] + 50, columns=["area", "texture"])
    pipeline = make_pipeline(StandardScaler(), quick()).fit(frame, y)
    dial = ap.output_threshold(pipeline, frame, y)
    expected = np.sort(pipeline.predict_proba(frame)[y, 1])[::-1]
    np.testing.assert_allclose(expit(dial.table().threshold[1:]), expected)
    reordered = frame.assign(name="x")[["texture", "name", "area"]]
    np.testing.assert_array_equal(dial.predict(reordered), dial.predict(frame.to_numpy()))
    with pytest.raises(ValueError, match='lacks the column "area"'):
        dial.predict(frame[["texture"]])


@both
def test_a_dial_survives_json_and_changes_to_its_network(make):
    net = random_network((4, 2), 2)
    dial = make(net, X, y)
    before = dial.evaluate(X_test, y_test).ratings
    net.coefs_[0][:] = 0
    loaded = Dial.from_dict(json.loads(json.dumps(dial.to_dict(), allow_nan=False)))
    assert repr(loaded) == repr(dial)
    assert loaded.table().equals(dial.table())
    np.testing.assert_array_equal(loaded.evaluate(X_test, y_test).ratings, before)


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: saved.pop("lookup"),
        lambda saved: saved["network"]["weights"].pop(),
        lambda saved: saved["network"]["biases"][0].append(1.0),
        lambda saved: saved["network"].update(scale=[0, 1]),
        lambda saved: saved["lookup"]["shifts"].pop(),
        lambda saved: saved["lookup"]["true_positives"].reverse(),
        lambda saved: saved.update(method="threshold"),
    ],
)
def test_a_damaged_dial_is_refused(damage):
    saved = ap.bias_scaling(one_node(), X, y).to_dict()
    damage(saved)
    with pytest.raises(ValueError, match="not a dial"):
        Dial.from_dict(saved)


@both
def test_unfit_networks_are_refused(make):
    for other in LogisticRegression(), make_pipeline(MinMaxScaler(), quick()):
        with pytest.raises(TypeError, match="MLPClassifier"):
            make(other.fit(X, y), X, y)
    for net, cause in [
        (quick(), "not fitted"),
        (quick(activation="relu").fit(X, y), 'activation="logistic"'),
        (quick().fit(X, np.arange(200) % 3), "two classes"),
        (network([np.ones((2, 1))], [[0.0]]), "hidden layer"),
        (one_node(np.nan), "not all finite"),
    ]:
        with pytest.raises(ValueError, match=cause):
            make(net, X, y)


def test_bad_cases_are_refused():
    dial = ap.bias_scaling(one_node(), X, y)
    for bad, cause in [
        (X[0], "a row for each case"),
        (np.ones((3, 5)), "2 features"),
        ([[1, np.nan]], "row 0, column 1"),
        (np.ma.masked_equal([[1.0, 2.0]], 2), "row 0, column 1"),
        ([["a", 1]], "only numbers"),
        ([[1e308, 1e308]], "too large"),
    ]:
        with pytest.raises(ValueError, match=cause):
            dial.predict(bad)
    with pytest.raises(ValueError, match="sensitivity must be"):
        dial.predict(X, 90)
    with pytest.raises(ValueError, match="199 cases but y has 200"):
        dial.evaluate(X[1:], y)
    with pytest.raises(ValueError, match="different indexes"):
        dial.evaluate(pd.DataFrame(X), pd.Series(y)[::-1])
    assert dial.predict(X[:0]).shape == (0,)


def test_our_own_network_scores_as_its_decision_function():
    far = X * [1000, 0.01] + 1e6
    net = ap.MLP((4, 3), epochs=50).fit(far, y)
    thresholds = ap.output_threshold(net, far, y).table().threshold[1:]
    np.testing.assert_allclose(thresholds, np.sort(net.decision_function(far)[y])[::-1], atol=1e-9)


def test_several_labels_can_be_positive():
    grades = y * (1 + np.arange(200) % 3)
    dial = ap.output_threshold(one_node(), X, grades, positive=[1, 2, 3])
    mild = grades < 3
    assert dial.evaluate(X[mild], grades[mild]).auc == dial.evaluate(X[mild], y[mild]).auc
    with pytest.raises(ValueError, match="trained on the labels False and True"):
        ap.output_threshold(one_node(), X, grades, positive=0)


def test_true_and_false_are_ambiguous_where_the_positive_label_is_zero():
    dial = ap.output_threshold(one_node(classes=[0, 1]), X, y.astype(int), positive=0)
    with pytest.raises(ValueError, match="positive label is 0"):
        dial.evaluate(X_test, ~y_test)
    expected = dial.evaluate(X_test, y_test.astype(int)).auc
    assert dial.evaluate(X_test, ~y_test, positive=True).auc == expected > 0.5
    assert ap.output_threshold(one_node(), X, y, positive=False).evaluate(X_test, y_test).auc > 0.5
