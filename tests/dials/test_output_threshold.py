import numpy as np
import pytest
from scipy.special import logit
from sklearn.metrics import roc_curve

import aucplan as ap
from dials.networks import cases, one_node, random_network

X, y = cases(100)


def test_the_table_lies_on_scikit_learns_curve():
    net = random_network((5, 3), 0)
    table = ap.output_threshold(net, X, y).table()
    fpr, tpr, cuts = roc_curve(y, net.predict_proba(X)[:, 1], drop_intermediate=False)
    corners = np.unique(tpr, return_index=True)[1]
    np.testing.assert_allclose(table.sensitivity, tpr[corners])
    np.testing.assert_allclose(1 - table.specificity, fpr[corners], atol=1e-12)
    np.testing.assert_allclose(table.threshold[1:], logit(cuts[corners[1:]]), atol=1e-9)


def test_settings_are_interpolated_as_in_the_papers_example():
    """Outputs of 0.7 and 0.6 at 40% and 50% give 0.65 at 45%."""
    outputs = np.array([0.9, 0.85, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05])
    sums = logit((logit(outputs) + 4) / 8) - 0.3
    dial = ap.output_threshold(one_node(), np.c_[sums, sums] / 2, outputs > 0.05, digits=6)
    assert dial.settings().threshold[[40, 45, 50]].tolist() == pytest.approx([0.7, 0.65, 0.6])


def test_every_setting_meets_its_training_sensitivity():
    result = ap.output_threshold(one_node(), X, y).evaluate(X, y)
    np.testing.assert_array_equal(result.sensitivities, np.arange(101) / 100)


def test_digits_are_checked():
    with pytest.raises(ValueError, match="digits must be at most 15"):
        ap.output_threshold(one_node(), X, y, digits=400)
