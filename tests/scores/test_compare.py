import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import ndtri
from scipy.stats import multivariate_normal

import aucplan as ap
from aucplan.scores.compare import COMPARISON_METHODS, area_correlation
from aucplan.scores.variance import hanley_mcneil_variance

PROC = json.loads((Path(__file__).parents[1] / "reference/proc_synthetic.json").read_text())


def markers(n=1000):
    y = np.arange(n) % 2 == 0
    shared, a, b = np.random.default_rng(0).standard_normal((3, n))
    return y, 2 * shared + a + 2.4 * y, 2 * shared + b + 2 * y


@pytest.mark.parametrize("case", PROC, ids=lambda case: case["name"])
def test_delong_matches_proc(case):
    test = ap.compare(case["labels"], case["scores"], case["scores2"])
    expected = case["auc"] - case["auc2"], case["paired_z"], case["paired_p"]
    assert (test.difference, test.z, test.p_value) == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("method", COMPARISON_METHODS)
@pytest.mark.parametrize("gap", [0, 100])
def test_a_marker_does_not_differ_from_itself(method, gap):
    y, a, _ = markers(40)
    test = ap.compare(y, a + gap * y, a + gap * y, method)
    assert (test.difference, test.z, test.p_value) == (0, 0, 1)


@pytest.mark.parametrize("method", COMPARISON_METHODS[1:])
def test_methods_agree_on_normal_scores(method):
    test, delong = ap.compare(*markers(), method), ap.compare(*markers())
    assert test.se == pytest.approx(delong.se, rel=0.1)
    assert (test.low, test.high) == pytest.approx((delong.low, delong.high), abs=0.003)


@pytest.mark.parametrize("method", COMPARISON_METHODS)
def test_copies_of_a_patient_add_nothing(method):
    y, a, b = markers(300)
    rows = np.arange(300).repeat(4)
    copied = ap.compare(y[rows], a[rows], b[rows], method, groups=rows)
    assert copied.se == pytest.approx(ap.compare(y, a, b, method).se, rel=0.07)


def test_hanley_and_mcneils_worked_example():
    assert hanley_mcneil_variance(0.85, 40, 40) ** 0.5 == pytest.approx(0.0437, abs=5e-5)


@pytest.mark.parametrize(("area", "r"), [(0.7, 0.5), (0.9, 0.8), (0.975, 0.3), (0.4, -0.6)])
def test_area_correlation_follows_the_bivariate_normal(area, r):
    def excess(c):
        return multivariate_normal.cdf([ndtri(area)] * 2, cov=[[1, c], [c, 1]]) - area**2

    assert area_correlation(area, r) == pytest.approx(excess(r / 2) / excess(0.5), abs=1e-4)


@pytest.mark.parametrize(
    ("y", "a", "b", "method", "message"),
    [
        ([0, 0, 1, 1], [1, 3, 2, 4], [1, 2, 3, np.nan], "delong", "second marker's scores"),
        ([0, 0, 1, 1], [1, 3, 2, 4], [1, 2, 3, np.inf], "hanley-mcneil", "must be finite"),
        ([0, 0, 1], [1, 3, 2], [1, 2, 3], "delong", "one positive"),
        ([0, 0, 1, 1], [1, 3, 2, 4], [1, 2, 3, 4], "t", "must be one of"),
    ],
)
def test_what_cannot_be_tested_is_named(y, a, b, method, message):
    with pytest.raises(ValueError, match=message):
        ap.compare(y, a, b, method)


@pytest.mark.parametrize("method", ["delong", "bootstrap"])
def test_a_perfect_marker_against_a_constant_one(method):
    y = np.arange(40) % 2
    test = ap.compare(y, y, 0 * y, method)
    assert (test.difference, test.method) == (0.5, "newcombe")
    assert test.se**2 == pytest.approx(2 * hanley_mcneil_variance(0.75, 20, 20))
    assert 0 < test.low < 0.5 < test.high and test.p_value < 0.001
    assert ap.compare(y[:4], y[:4], [0] * 4, method).p_value > 0.05
