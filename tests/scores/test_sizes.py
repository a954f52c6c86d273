import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit, ndtri
from scipy.stats import binomtest

import aucplan as ap

REFERENCE = Path(__file__).parents[1] / "reference"
DEVELOPMENT, VALIDATION = (
    json.loads((REFERENCE / f"{name}.json").read_text())["cases"]
    for name in ("pmsampsize", "pmvalsampsize")
)


@pytest.mark.parametrize("case", DEVELOPMENT)
def test_development_size_matches_pmsampsize(case):
    given = case["input"]
    plan = given["parameters"], given["prevalence"]
    size = ap.development_size(
        *plan, r2=case["r2_cox_snell_used"], shrinkage=given.get("shrinkage", 0.9)
    )
    assert (list(size.criteria.values()), size.n_cases) == (case["n_criteria"], case["n"])
    if exact := case.get("quadrature"):
        size = ap.development_size(*plan, auc=given["cstatistic"])
        assert size.r2 == pytest.approx(exact["r2_cox_snell"], rel=1e-8)
        assert list(size.criteria.values()) == exact["n_criteria"]


@pytest.mark.parametrize("case", VALIDATION)
def test_widths_match_pmvalsampsize(case):
    given, exact = case["input"], case["exact_before_ceiling"]
    size = ap.validation_size(
        auc=given["cstatistic"],
        prevalence=given["prevalence"],
        width=given.get("cstatciwidth", 0.1),
        slope_width=given.get("csciwidth", 0.2),
        oe_width=given.get("oeciwidth", 0.2),
        log_odds=given.get("lpnormal"),
        risk_beta=given.get("lpbeta"),
    )
    expected = [case["n_cstat"], np.ceil(exact["n_slope"]), np.ceil(exact["n_oe"])]
    assert list(size.criteria.values()) == expected
    assert size.n_positive + size.n_negative == size.n_cases == max(expected)


def test_a_slope_planned_from_an_auc_has_the_stated_width():
    size, d = ap.validation_size(auc=0.8, prevalence=0.25, slope_width=0.08), 2**0.5 * ndtri(0.8)
    y = np.arange(size.n_cases) < size.n_positive
    scores = np.random.default_rng(0).standard_normal(size.n_cases) + d * y
    low, high = ap.calibration(y, expit(np.log(1 / 3) + d * scores - d * d / 2)).slope_interval
    assert high - low == pytest.approx(0.08, rel=0.05)


def test_a_sensitivity_has_the_stated_width():
    size = ap.validation_size(sensitivity=0.9, width=0.1, prevalence=0.2)
    low, high = binomtest(round(0.9 * size.n_positive), size.n_positive).proportion_ci()
    assert high - low == pytest.approx(0.1, abs=0.002) and size.n_cases == 5 * size.n_positive


@pytest.mark.parametrize("paired", [True, False])
def test_a_comparison_has_the_stated_power(paired):
    r, arms = (0.5, 1) if paired else (0, 2)
    size = ap.comparison_size(0.88, 0.78, paired=paired, correlation=r, prevalence=0.3)
    y = np.arange(size.n_cases // arms) < size.n_positive // arms
    shared, *own = np.random.default_rng(0).standard_normal((3, 1000, len(y)))
    a, b = (
        r**0.5 * shared + (1 - r) ** 0.5 * noise + y * 2**0.5 * ndtri(auc)
        for noise, auc in zip(own, (0.88, 0.78), strict=True)
    )
    tests = (
        ap.compare(y, one, two) if paired else ap.roc(y, one).compare(ap.roc(y, two))
        for one, two in zip(a, b, strict=True)
    )
    assert 0.8 <= size.power < 0.82
    power = np.mean([test.p_value < 0.05 for test in tests])
    assert power == pytest.approx(size.power, abs=0.04)  # three standard errors


def test_a_comparison_does_not_depend_on_the_order_of_markers():
    sizes = (ap.comparison_size(*aucs, correlation=0.6) for aucs in ((0.9, 0.8), (0.8, 0.9)))
    assert len({size.n_cases for size in sizes}) == 1
    first = ap.comparison_size(0.84, 0.85, alternative="greater", margin=0.05)
    second = ap.comparison_size(0.85, 0.84, alternative="less", margin=0.05)
    assert first.n_cases == second.n_cases


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ap.development_size(10, 0.2), "one of `auc` and `r2`"),
        (lambda: ap.development_size(10, 0.05, r2=0.4), "Nagelkerke"),
        (lambda: ap.development_size(10, 0.2, auc=0.5), "auc must be"),
        (lambda: ap.validation_size(auc=0.8), "either a `bound`"),
        (lambda: ap.validation_size(auc=0.8, bound=0.7, width=0.1), "either a `bound`"),
        (lambda: ap.validation_size(slope_width=0.2), "how widely"),
        (lambda: ap.comparison_size(0.8, 0.8), "is false"),
        (lambda: ap.comparison_size(0.7, 0.8, alternative="greater"), "is false"),
        (lambda: ap.comparison_size(0.8, 0.80001), "over 1,000,000"),
        (lambda: ap.comparison_size(0.8, 0.7, paired=False, correlation=0.5), "different cases"),
    ],
)
def test_bad_plans_are_named(call, message):
    with pytest.raises(ap.InputError, match=message):
        call()
