import numpy as np
import pytest
from scipy.special import ndtri
from scipy.stats import beta, binom

import aucplan as ap


@pytest.mark.parametrize("plan", [{}, {"prevalence": 0.2, "spread": 2}])
def test_an_auc_study_has_the_stated_power(plan):
    size = ap.validation_size(auc=0.85, bound=0.72, **plan)
    random, spread = np.random.default_rng(0), plan.get("spread", 1)
    y = np.arange(size.n_cases) < size.n_positive
    noise = random.standard_normal((1500, size.n_cases))
    studies = np.where(y, spread * noise + ndtri(0.85) * np.hypot(1, spread), noise)
    power = np.mean([ap.roc(y, scores).interval().low > 0.72 for scores in studies])
    assert 0.8 <= size.power < 0.82
    assert power == pytest.approx(size.power, abs=0.04)  # four standard errors


@pytest.mark.parametrize(
    ("expected", "bound", "power"), [(0.95, 0.85, 0.8), (0.8, 0.7, 0.9), (0.999, 0.9, 0.8)]
)
def test_a_sensitivity_study_keeps_its_power_from_that_size_on(expected, bound, power):
    def exact_power(n):
        found = np.arange(1, n + 1)
        return binom.pmf(found, n, expected)[beta.ppf(0.025, found, n - found + 1) > bound].sum()

    size = ap.validation_size(sensitivity=expected, bound=bound, power=power)
    n = size.n_positive
    assert size.power == pytest.approx(exact_power(n))
    assert exact_power(n - 1) < power <= min(map(exact_power, range(n, n + 80)))


def test_class_ratios():
    def cases(**plan):
        size = ap.validation_size(bound=0.8, **plan)
        return size.n_positive, size.n_negative

    n, _ = cases(sensitivity=0.9)
    assert cases(sensitivity=0.9, prevalence=0.1) == (n, 9 * n)
    assert cases(specificity=0.9, negatives_per_positive=0.5) == (2 * n, n)
    assert cases(sensitivity=0.9, design_effect=2) == (2 * n, 2 * n)
    more_negatives = cases(auc=0.9, negatives_per_positive=4)
    assert more_negatives == cases(auc=0.9, negatives_per_positive=0.25)[::-1]
    assert more_negatives[0] < cases(auc=0.9)[0] < more_negatives[1]


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({}, "one of"),
        ({"auc": 0.9, "sensitivity": 0.9}, "one of"),
        ({"auc": 0.8}, "must exceed the bound"),
        ({"auc": 90}, "auc must be above 0"),
        ({"auc": 0.9, "power": 80}, "power must be at least 0.5"),
        ({"auc": 0.9, "prevalence": 0.1, "negatives_per_positive": 9}, "not both"),
        ({"auc": 0.800001}, "over 1,000,000"),
        ({"sensitivity": 0.800001}, "over 1,000,000"),
    ],
)
def test_bad_plans_are_named(plan, message):
    with pytest.raises(ValueError, match=message):
        ap.validation_size(bound=0.8, **plan)
