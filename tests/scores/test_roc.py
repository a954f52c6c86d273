import itertools
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtri
from sklearn.metrics import roc_auc_score, roc_curve

import aucplan as ap
from aucplan.scores.intervals import bootstrap_aucs

PROC = json.loads((Path(__file__).parents[1] / "reference/proc_synthetic.json").read_text())


def sample(n=80, seed=0):
    random = np.random.default_rng(seed)
    y = random.permutation(n) < 0.4 * n
    return y, (random.standard_normal(n) + y).round(1)


def wins(y, scores):
    return (np.sign(scores[y][:, None] - scores[~y]) + 1) / 2


@pytest.mark.parametrize("case", PROC, ids=lambda case: case["name"])
def test_matches_proc(case):
    curve = ap.roc(case["labels"], case["scores"])
    partial = curve.partial_auc(specificity=(0.8, 1.0))
    ours = [curve.auc, curve.variance, *curve.interval(method="delong"), partial.area]
    keys = ["auc", "delong_var", "ci_low", "ci_high", "pauc_raw", "pauc_mcclish"]
    theirs = np.array([case[key] for key in keys], float)
    np.testing.assert_allclose([*ours, partial.mcclish], theirs, rtol=0, atol=1e-10)


def test_curve_matches_scikit_learn():
    y, scores = sample(500)
    curve = ap.roc(y, scores)
    expected = roc_curve(y, scores, drop_intermediate=False)
    np.testing.assert_array_equal([curve.fpr, curve.tpr, curve.thresholds], expected)
    assert curve.partial_auc((0.63, 1)).mcclish == pytest.approx(
        roc_auc_score(y, scores, max_fpr=0.37)
    )


def test_partial_areas_add_up():
    curve = ap.roc(*sample())
    parts = [curve.partial_auc(ends).area for ends in [(0, 0.33), (0.9, 0.33), (0.9, 1)]]
    assert sum(parts) == pytest.approx(curve.auc)
    assert ap.roc([0, 1], [5, 5]).partial_auc((0.3, 0.7)).mcclish == pytest.approx(0.5)


def test_variance_matches_all_pairs_past_the_kernels_small_cases():
    y, scores = sample(5000)
    for marker in (scores, scores + np.random.default_rng(1).standard_normal(5000)):
        pairs = wins(y, marker)
        expected = sum(part.var(ddof=1) / len(part) for part in (pairs.mean(0), pairs.mean(1)))
        assert ap.roc(y, marker).variance == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("case", PROC, ids=lambda case: case["name"])
def test_hybrid_takes_the_outer_limits(case):
    area, m = case["auc"], sum(case["labels"])
    n = len(case["labels"]) - m

    def excess(t):
        k = (m + n) / 2 - 1
        variance = t * (1 - t) * (1 + k * (1 - t) / (2 - t) + k * t / (1 + t)) / (m * n)
        return (area - t) ** 2 - ndtri(0.95) ** 2 * variance

    margin = ndtri(0.95) * case["delong_var"] ** 0.5 / (area * (1 - area))
    low = min(brentq(excess, 0, area), expit(logit(area) - margin))
    high = max(brentq(excess, area, 1), expit(logit(area) + margin))
    assert tuple(ap.roc(case["labels"], case["scores"]).interval(0.9)) == pytest.approx((low, high))


def test_perfect_separation_keeps_an_interval():
    y = np.arange(20) >= 10
    assert tuple(ap.roc(y, np.arange(20)).interval()) == (pytest.approx(0.800, abs=5e-4), 1)
    assert tuple(ap.roc(y, -np.arange(20)).interval()) == (0, pytest.approx(0.200, abs=5e-4))


def test_one_positive_gives_an_auc_and_a_message():
    curve = ap.roc([0, 0, 1], [1, 3, 2])
    assert curve.auc == 0.5
    assert "one positive" in repr(curve)
    for ask in (lambda: curve.variance, curve.interval, lambda: curve.interval(method="bootstrap")):
        with pytest.raises(ValueError, match="at least two cases of each class"):
            ask()


def test_later_changes_to_the_input_do_not_reach_the_result():
    y, scores = sample()
    curve, expected = ap.roc(y, scores), ap.roc(y, scores).tpr
    scores[:] = 0
    np.testing.assert_array_equal(curve.tpr, expected)


def test_bootstrap_has_the_exact_distribution():
    negatives, positives = np.array([1.0, 2, 4]), np.array([2.0, 3, 5])
    draws = [list(rows) for rows in itertools.product(range(3), repeat=3)]
    y = np.arange(6) >= 3
    exact = [wins(y, np.append(negatives[i], positives[j])).mean() for i in draws for j in draws]
    replicates = bootstrap_aucs(negatives, positives, None, 200_000, 0)
    shares = [
        np.bincount(np.rint(np.multiply(a, 18)).astype(int)) / len(a) for a in (exact, replicates)
    ]
    np.testing.assert_allclose(*shares, atol=0.004)  # five standard errors


@pytest.mark.parametrize("groups", [None, np.arange(600) // 3])
def test_bootstrap_is_seeded_and_near_delong(groups):
    curve = ap.roc(*sample(600), groups=groups)
    interval = curve.interval(method="bootstrap")
    assert interval == curve.interval(method="bootstrap")
    assert interval != curve.interval(method="bootstrap", seed=1)
    assert tuple(interval) == pytest.approx(tuple(curve.interval(method="delong")), abs=0.006)


def test_clustered_variance_follows_obuchowski():
    y, scores = sample(200)
    groups = np.random.default_rng(1).integers(0, 60, 200)
    pairs = wins(y, scores)
    high = pd.Series(pairs.mean(1) - pairs.mean()).groupby(groups[y]).sum()
    low = pd.Series(pairs.mean(0) - pairs.mean()).groupby(groups[~y]).sum()
    (m, n), patients = pairs.shape, len(set(groups))
    s10 = len(high) / (len(high) - 1) / m * (high**2).sum()
    s01 = len(low) / (len(low) - 1) / n * (low**2).sum()
    s11 = patients / (patients - 1) * (high * low).sum()
    expected = s10 / m + s01 / n + 2 * s11 / (m * n)
    assert ap.roc(y, scores, groups=groups).variance == pytest.approx(expected)


@pytest.mark.parametrize("gap", [0, 100], ids=["overlapping", "separated"])
@pytest.mark.parametrize("copies", [1, 4])
def test_copies_of_a_patient_add_nothing(copies, gap):
    y, scores = sample()
    single = ap.roc(y, scores + gap * y)
    rows = np.tile(np.arange(len(y)), copies)
    copied = ap.roc(y[rows], (scores + gap * y)[rows], groups=rows)
    assert copied.variance == pytest.approx(single.variance)
    # The design effect has Bessel's correction for 32 positive patients, not for their copies.
    widening = np.ptp([*copied.interval()]) / np.ptp([*single.interval()])
    assert 1 - 1e-9 < widening < 32 / 31
    drawn = [tuple(curve.interval(method="bootstrap")) for curve in (copied, single)]
    assert drawn[0] == pytest.approx(drawn[1], abs=0.02)


def test_bootstrap_of_few_mixed_patients_varies_and_keeps_both_classes():
    curve = ap.roc([0, 0, 1, 1], [3, 1, 2, 4], groups=list("abbc"))
    assert tuple(curve.interval(method="bootstrap")) == (pytest.approx(1 / 3), 1)


def test_a_class_in_one_group_has_no_variance():
    with pytest.raises(ValueError, match="all 2 positive cases are in one"):
        ap.roc([0, 0, 1, 1], [1, 3, 2, 4], groups=list("abcc")).interval()


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda curve: curve.interval(95), "level must be above 0"),
        (lambda curve: curve.interval(method="wald"), '"hybrid", "delong", "bootstrap"'),
        (lambda curve: curve.interval(method="bootstrap", resamples=10**12), "at most"),
        (lambda curve: curve.partial_auc(0.8), "a range such as"),
        (lambda curve: curve.partial_auc((80, 100)), "must be at least 0"),
        (lambda curve: curve.partial_auc((0.8, 0.8)), "empty"),
    ],
)
def test_bad_options_are_named(ask, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ask(ap.roc(*sample()))


def test_plots_overlay_and_keep_names_as_text():
    curve, ax = ap.roc(*sample()), Figure().add_subplot()
    assert curve.plot(curve.plot(ax), label="_$\\cost$", binormal=True) is ax
    ax.figure.draw_without_rendering()
    assert len(ax.lines) == 4 and len(ax.get_legend().get_texts()) == 3
    np.testing.assert_array_equal(ax.lines[1].get_ydata(), curve.tpr)
