import json
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

import aucplan as ap
from aucplan.scores.risks import fit_recalibration

REFERENCE = Path(__file__).parents[1] / "reference"
CALIBRATION, BENEFIT = (
    json.loads((REFERENCE / f"{name}.json").read_text())["cases"]
    for name in ("calibration", "net_benefit")
)


def cohort(n=300, seed=0):
    random = np.random.default_rng(seed)
    risk = expit(random.normal(-0.5, 1.5, n))
    return random.random(n) < risk, risk


@pytest.mark.parametrize("case", CALIBRATION, ids=lambda case: case["name"])
def test_calibration_matches_r(case):
    it, glm, formula = ap.calibration(case["y"], case["p"]), case["glm"], case["formula"]
    ours = it.slope, it.slope_se, it.intercept, it.intercept_se
    names = "slope", "slope_se", "intercept_in_the_large", "intercept_in_the_large_se"
    assert ours == pytest.approx([glm[name] for name in names], abs=1e-7)
    expected = formula["brier"], formula["scaled_brier"], formula["o_over_e"]
    assert (it.brier, it.scaled_brier, it.observed_over_expected) == pytest.approx(expected)
    assert it.slope_interval.high == pytest.approx(glm["slope"] + 1.959964 * glm["slope_se"])
    curve = it.curve(case["curve"]["at"])
    assert curve.observed.tolist() == pytest.approx(case["curve"]["spline"], abs=2e-5)
    errors = (logit(curve.high) - logit(curve.observed)) / 1.959964
    assert errors.tolist() == pytest.approx(case["curve"]["spline_se_logit"], abs=1e-4)


@pytest.mark.parametrize("case", BENEFIT, ids=lambda case: case["name"])
@pytest.mark.parametrize("model", "ab")
def test_net_benefit_matches_dcurves(case, model):
    harm, expected = (case["harm"] or {}).get(model, 0), case["result"]
    it = ap.net_benefit(case["y"], case[model], case["thresholds"], case["prevalence"], harm=harm)
    table = it.table()
    assert table.threshold.tolist() == case["thresholds"]
    for ours, theirs in (
        (table.net_benefit, expected[model]["net_benefit"]),
        (table.avoided, expected[model]["net_intervention_avoided"]),
        (table.treat_all, expected["all"]["net_benefit"]),
    ):
        np.testing.assert_allclose(ours, theirs, atol=1e-10)
    assert (table.low < table.net_benefit).all() and (table.net_benefit <= table.high).all()


@pytest.mark.parametrize("prevalence", [None, 0.1])
def test_net_benefit_has_the_usual_interval_when_cases_are_many(prevalence):
    y, risk = cohort(50_000)
    it = ap.net_benefit(y, risk, 0.3, prevalence)
    gains = (risk >= 0.3) * np.where(y, 1, -3 / 7)
    variance = gains.var() / len(y)
    if prevalence:
        variance = 0.01 * gains[y].var() / y.sum() + 0.81 * gains[~y].var() / (~y).sum()
    assert (it.high - it.low).item() == pytest.approx(3.92 * variance**0.5, rel=0.02)


def test_copies_of_a_patient_add_nothing():
    (y, risk), rows = cohort(), np.arange(300).repeat(4)
    single, copied = ap.calibration(y, risk), ap.calibration(y[rows], risk[rows], rows)
    widths = [(it.table().high - it.table().low) for it in (copied, single)]
    np.testing.assert_allclose(*widths, rtol=0.12)
    for prevalence in (None, 0.2):
        single = ap.net_benefit(y, risk, [0.1, 0.5, 0.99], prevalence)
        copied = ap.net_benefit(y[rows], risk[rows], [0.1, 0.5, 0.99], prevalence, groups=rows)
        np.testing.assert_allclose(copied.high - copied.low, single.high - single.low, rtol=0.04)


def test_an_enriched_sample_is_judged_at_its_own_prevalence():
    y, risk = cohort(40_000)
    kept = y | (np.arange(len(y)) % 4 == 0)
    assert ap.calibration(y[kept], risk[kept]).intercept > 1
    corrected = ap.calibration(y[kept], risk[kept], prevalence=y.mean())
    assert (corrected.intercept, corrected.slope) == pytest.approx((0, 1), abs=0.06)


def test_the_prevalence_correction_is_bayes_rule():
    moved = ap.risk_at_prevalence([0, 0.8, 1], 0.5, 0.1)
    assert moved == pytest.approx([0, 0.8 * 0.1 / (0.8 * 0.1 + 0.2 * 0.9), 1])


def test_certain_risks_are_kept_and_noted():
    y, risk = cohort()
    rounded = ap.calibration(y, risk.round(1))
    assert rounded.brier == pytest.approx(np.mean((y - risk.round(1)) ** 2))
    assert rounded.slope == pytest.approx(ap.calibration(y, risk).slope, abs=0.1)
    assert "exactly 0 or 1" in repr(rounded)


@pytest.mark.parametrize("risk", [[0.1, 0.2, 0.7, 0.9], [0.1, 0.5, 0.5, 0.9], [0.3] * 4])
def test_risks_that_do_not_overlap_have_no_slope(risk):
    it = ap.calibration([0, 0, 1, 1], risk)
    assert np.isnan(it.slope) and "no slope" in repr(it)
    assert expit(it.intercept + logit(risk)).sum() == pytest.approx(2)
    it.plot(Figure().add_subplot()).figure.draw_without_rendering()


def test_an_intercept_is_found_however_far_off_the_risks_are():
    y, risk = cohort()
    far = ap.calibration(y, expit(logit(risk) - 60))
    assert far.intercept == pytest.approx(ap.calibration(y, risk).intercept + 60)


def test_recalibration_is_logistic_regression_and_always_finite():
    y, risk = cohort(20_000)
    scores = 1e3 + 5 * logit(risk)
    model = LogisticRegression(C=1e9, tol=1e-10).fit(scores[:, None] - 1e3, y)
    expected = model.predict_proba(scores[:, None] - 1e3)[:, 1]
    np.testing.assert_allclose(fit_recalibration(y, scores).risk(scores), expected, atol=1e-3)
    apart = np.arange(6) > 2
    assert fit_recalibration(apart, 1.0 * apart).risk(np.array([0, 1])) == pytest.approx([0.2, 0.8])
    assert fit_recalibration(apart, np.ones(6)) == pytest.approx((0, 0))


def test_plots_overlay():
    y, risk = cohort()
    for judge, n_entries in ((ap.calibration, 2), (ap.net_benefit, 4)):
        ax = judge(y, risk).plot(Figure().add_subplot())
        judge(y, risk / 2).plot(ax, label="$\\half$").figure.draw_without_rendering()
        assert len(ax.get_legend().get_texts()) == n_entries


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ap.calibration([0, 1], [20, 80]), "Divide percentages"),
        (lambda: ap.calibration([0, 1, 1], [0, 1, 0]), "decisions"),
        (lambda: ap.calibration([0, 1], [0.2, np.nan]), "risks are missing"),
        (lambda: ap.calibration([0, 1], [[0.8, 0.2]] * 2), "that of the positive class"),
        (lambda: ap.calibration([0, 0, 1, 1], [0.5] * 4, [1, 1, 2, 3]), "two groups"),
        (lambda: ap.net_benefit([0, 1], [0.2, 0.8], [10, 20]), "Thresholds are risks"),
        (lambda: ap.net_benefit([0, 1], [0.2, 0.8], prevalence=10), "prevalence must be"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ap.InputError, match=message):
        call()
