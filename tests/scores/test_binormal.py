import json
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import ndtr, xlogy

import aucplan as ap

FITS = json.loads((Path(__file__).parents[1] / "reference/binormal.json").read_text())


def from_counts(negatives, positives):
    ratings = np.tile(np.arange(len(negatives)), 2).repeat([*negatives, *positives])
    return np.arange(len(ratings)) >= sum(negatives), ratings


@pytest.mark.parametrize("case", FITS, ids=lambda case: case["name"])
def test_ratings_match_r(case):
    fit = ap.roc(*from_counts(case["counts_negative"], case["counts_positive"])).binormal()
    errors = np.sqrt(fit.covariance.diagonal())
    ours = [fit.a, fit.b, fit.az, fit.se, *errors, fit.covariance[0, 1], fit.log_likelihood]
    keys = ["a", "b", "az", "se_az", "se_a", "se_b", "cov_ab", "loglik"]
    assert ours == pytest.approx([case[key] for key in keys], abs=1e-5)
    assert fit.cutpoints == pytest.approx(case["cutpoints"], abs=1e-5)


def test_runs_give_the_fit_of_a_category_for_every_score():
    y = np.arange(30) >= 14
    scores = np.random.default_rng(0).standard_normal(30) * (1 + y) + 1.5 * y
    in_order = y[scores.argsort()]

    def loss(x):
        edges = np.array([-np.inf, *(x[2] + np.append(0, np.exp(x[3:]).cumsum())), np.inf])
        low, high = np.diff(ndtr(edges)), np.diff(ndtr(np.exp(x[1]) * edges - x[0]))
        return -(xlogy(~in_order, low) + xlogy(in_order, high)).sum()

    best = minimize(loss, [1, 0, -1.5, *np.full(28, -2)]).x
    fit = ap.roc(y, scores).binormal()
    assert (fit.a, fit.b) == pytest.approx((best[0], np.exp(best[1])), abs=1e-4)


def test_many_skewed_scores_recover_the_true_curve():
    y = np.arange(100_000) % 2 == 0
    latent = np.random.default_rng(1).standard_normal(len(y)) * (1 + y) + 2 * y
    fit = ap.roc(y, np.exp(latent)).binormal()
    assert np.all(abs(np.array([fit.a - 1, fit.b - 0.5])) < 4 * np.sqrt(fit.covariance.diagonal()))
    assert fit.se < 0.002
    assert fit.tpr([0, 0.5, 1]) == pytest.approx([0, ndtr(1), 1], abs=0.01)


def test_copies_of_a_patient_add_nothing():
    y, ratings = from_counts([33, 6, 6, 11, 2], [3, 2, 2, 11, 33])
    rows = np.arange(len(y)).repeat(3)
    single, copied = ap.roc(y, ratings), ap.roc(y[rows], ratings[rows], groups=rows)
    assert copied.binormal().se == pytest.approx(single.binormal().se, rel=0.01)


@pytest.mark.parametrize(
    ("negatives", "positives", "message"),
    [
        ([5, 5, 0, 0], [0, 0, 5, 5], "do not overlap"),
        ([8, 2], [3, 7], "no positive scores strictly between"),
        ([5, 5, 1, 0], [0, 0, 5, 5], "no positive scores strictly between"),
        ([5, 5, 0, 1], [0, 2, 5, 0], "no negative scores strictly between"),
    ],
)
def test_degenerate_data_gets_a_message(negatives, positives, message):
    with pytest.raises(ValueError, match=f"degenerate.*{message}"):
        ap.roc(*from_counts(negatives, positives)).binormal()
