import numpy as np
import pytest
from scipy.stats import binom, binomtest

import aucplan as ap

Y = np.arange(300) % 3 == 0
SCORES = np.random.default_rng(0).standard_normal(300) + 1.5 * Y


def rates(scores, threshold):
    return (scores[Y] >= threshold).mean(), (scores[~Y] < threshold).mean()


@pytest.mark.parametrize("scores", [SCORES, SCORES.round()], ids=["smooth", "ratings"])
@pytest.mark.parametrize("target", [0.07, 0.55, 0.9, 1])
@pytest.mark.parametrize(("aim", "measure"), [(0, "sensitivity"), (1, "specificity")])
def test_no_threshold_that_reaches_the_target_is_better(scores, target, aim, measure):
    point = ap.roc(Y, scores).operating_point(**{measure: target})
    reached = point.sensitivity, point.specificity
    assert reached == rates(scores, point.threshold)
    assert reached[aim] >= target
    others = [rates(scores, threshold) for threshold in [*scores, np.inf]]
    assert reached[1 - aim] == max(other[1 - aim] for other in others if other[aim] >= target)


@pytest.mark.parametrize("confidence", [0.5, 0.8, 0.99])
def test_confidence_takes_the_binomial_order_statistic(confidence):
    def rank(n):
        return max(k for k in range(1, n) if binom.sf(k - 1, n, 0.1) >= confidence)

    curve = ap.roc(Y, SCORES)
    expected = np.sort(SCORES[Y])[rank(100) - 1]
    assert curve.operating_point(0.9, confidence).threshold == expected
    point = curve.operating_point(specificity=0.9, confidence=confidence)
    assert point.threshold == SCORES[np.sort(SCORES[~Y])[-rank(200)] < SCORES].min()


def test_too_few_cases_are_counted_up():
    with pytest.raises(ValueError, match="at least 29 positive cases, but there are 28"):
        ap.roc(np.arange(29) > 0, np.arange(29)).operating_point(0.9, 0.95)
    assert ap.roc(np.arange(30) > 0, np.arange(30)).operating_point(0.9, 0.95).threshold == 1


def test_intervals_and_predictive_values():
    point = ap.roc(Y, SCORES).operating_point(threshold=0.5, prevalence=1 / 3, level=0.9)
    called = SCORES >= 0.5
    assert (point.ppv, point.npv) == pytest.approx((Y[called].mean(), (~Y[~called]).mean()))
    intervals = point.sensitivity_interval, point.specificity_interval
    for interval, right in zip(intervals, (called[Y], ~called[~Y]), strict=True):
        exact = binomtest(right.sum(), len(right)).proportion_ci(0.9)
        assert tuple(interval) == pytest.approx(tuple(exact))


def test_copies_of_a_patient_add_nothing():
    rows = np.arange(300).repeat(3)
    single = ap.roc(Y, SCORES).operating_point(0.9, 0.95)
    copied = ap.roc(Y[rows], SCORES[rows], groups=rows).operating_point(0.9, 0.95)
    assert copied.threshold == single.threshold
    expected = tuple(single.specificity_interval)
    assert tuple(copied.specificity_interval) == pytest.approx(expected, abs=1e-3)
    with pytest.raises(ValueError, match="grouped as these are, but there are 60"):
        ap.roc(rows[:63] > 0, rows[:63], groups=rows[:63]).operating_point(0.9, 0.95)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "exactly one"),
        ({"sensitivity": 0.9, "specificity": 0.9}, "exactly one"),
        (
            {"sensitivity": 90},
            "sensitivity must be above 0 and at most 1, not 90. For 90%, give 0.9",
        ),
        ({"sensitivity": 1, "confidence": 0.9}, "With a confidence"),
        ({"threshold": 1, "confidence": 0.9}, "needs a `sensitivity`"),
        ({"threshold": np.nan}, "threshold must be a finite number"),
        ({"threshold": 1, "prevalence": 5}, "prevalence must be above 0"),
        ({"specificity": 0.9}, "score infinity"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        ap.roc([0, 0, 1, 1], [1, np.inf, 2, 3]).operating_point(**options)


def test_a_threshold_meets_float32_scores_at_their_precision():
    point = ap.roc([0, 0, 1, 1], np.float32([0.1, 0.1, 0.7, 0.7])).operating_point(threshold=0.7)
    assert (point.sensitivity, point.specificity) == (1, 1)
