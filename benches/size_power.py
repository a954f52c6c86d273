"""Simulates studies of the sizes that aucplan gives, and prints their power and widths.

    python benches/size_power.py [TRIALS]

Exits 1 if a simulated power falls short of the stated one by more than Monte Carlo error.
"""

import math
import sys

import numpy as np
from scipy.special import expit, logit, ndtri
from simulated_scores import TRIALS, broken, independent, normal, random, require, show

import aucplan as ap


def validation_power():
    plans = [
        {"auc": 0.85, "bound": 0.75},
        {"auc": 0.7, "bound": 0.5},
        {"auc": 0.95, "bound": 0.8},
        {"auc": 0.97, "bound": 0.93, "power": 0.9},
        {"auc": 0.85, "bound": 0.75, "prevalence": 0.1},
        {"auc": 0.85, "bound": 0.75, "prevalence": 0.1, "spread": 2},
        {"auc": 0.9, "bound": 0.8, "negatives_per_positive": 0.25},
        {"auc": 0.985, "bound": 0.9, "prevalence": 0.3},
        {"auc": 0.93, "bound": 0.7},
        {"auc": 0.96, "bound": 0.88, "power": 0.7, "spread": 0.7},
        {"sensitivity": 0.95, "bound": 0.85},
        {"sensitivity": 0.8, "bound": 0.7, "power": 0.9},
    ]
    rows = []
    for plan in plans:
        size = ap.validation_size(**plan)
        draw, successes = independent(size.n_negative, size.n_positive), 0
        for _ in range(TRIALS):
            noise, y, _ = draw()
            if "auc" in plan:
                scores, _ = normal(plan.get("spread", 1))(noise, y, size.expected)
                interval = ap.roc(y, scores).interval()
            else:
                point = ap.roc(y, noise).operating_point(threshold=-ndtri(size.expected))
                interval = point.sensitivity_interval
            successes += interval.low > size.bound
        name = ", ".join(f"{key}={value}" for key, value in plan.items())
        require(f"power, {name}", successes / TRIALS, plan.get("power", 0.8))
        cases = f"{size.n_positive} + {size.n_negative}"
        rows.append([f"`{name}`", cases, f"{size.power:.1%}", f"{successes / TRIALS:.1%}"])
    show(["Plan", "Positives + negatives", "Stated power", "Simulated"], rows)


def comparison_power():
    no_worse = {"alternative": "greater", "margin": 0.05}
    plans = [
        (0.75, 0.7, {"correlation": 0.6}),
        (0.85, 0.75, {}),
        (0.9, 0.7, {"correlation": 0.3}),
        (0.97, 0.9, {"correlation": 0.5}),
        (0.99, 0.96, {"correlation": 0.7, "power": 0.9}),
        (0.85, 0.8, {"correlation": 0.9}),
        (0.88, 0.78, {"correlation": 0.5, "prevalence": 0.1, "spread": 2}),
        (0.85, 0.85, {"correlation": 0.6, **no_worse}),
        (0.96, 0.96, {"correlation": 0.5, **no_worse}),
        (0.96, 0.88, {"correlation": 0.6, "alternative": "greater"}),
        (0.8, 0.7, {"paired": False}),
        (0.93, 0.75, {"paired": False, "prevalence": 0.25}),
        (0.9, 0.88, {"paired": False, **no_worse}),
    ]
    rows = []
    for *aucs, plan in plans:
        size, successes = ap.comparison_size(*aucs, **plan), 0
        arms, r, shape = 2 - size.paired, size.correlation, normal(plan.get("spread", 1))
        y = np.arange(size.n_cases // arms) < size.n_positive // arms
        claim = {"alternative": size.alternative, "margin": size.margin}
        for _ in range(TRIALS):
            shared, *own = random.standard_normal((3, len(y)))
            noises = math.sqrt(r) * shared + math.sqrt(1 - r) * np.array(own)
            a, b = (shape(noise, y, auc)[0] for noise, auc in zip(noises, aucs, strict=True))
            if size.paired:
                successes += ap.compare(y, a, b, **claim).p_value < 0.05
            else:
                successes += ap.roc(y, a).compare(ap.roc(y, b), **claim).p_value < 0.05
        name = ", ".join([*map(str, aucs), *(f"{key}={value!r}" for key, value in plan.items())])
        require(f"power, {name}", successes / TRIALS, size.power)
        cases = f"{size.n_positive} + {size.n_negative}"
        rows.append([f"`{name}`", cases, f"{size.power:.1%}", f"{successes / TRIALS:.1%}"])
    show(["Plan", "Positives + negatives", "Stated power", "Simulated"], rows)


def widths():
    rows, asked = [], {"width": 0.1, "slope_width": 0.3, "oe_width": 0.2}
    for auc, prevalence in ((0.7, 0.5), (0.8, 0.3), (0.9, 0.1)):
        size, cells = ap.validation_size(auc=auc, prevalence=prevalence, **asked), []
        distance = math.sqrt(2) * ndtri(auc)
        for index, n in enumerate(size.criteria.values()):
            found = []
            for _ in range(TRIALS // 10):
                y = random.random(n) < prevalence
                scores = random.standard_normal(n) + distance * (y - 0.5)
                fit = ap.calibration(y, expit(logit(prevalence) + distance * scores))
                ratio = fit.observed_over_expected_interval
                low, high = (ap.roc(y, scores).interval(), fit.slope_interval, ratio)[index]
                found.append(high - low)
            cells.append(f"{np.mean(found):.3f} from {n:,}")
        rows.append([auc, prevalence, *cells])
    show(["AUC", "Prevalence", *(f"`{key}={value}`" for key, value in asked.items())], rows)


if __name__ == "__main__":
    validation_power()
    comparison_power()
    widths()
    sys.exit("\n".join(broken) or 0)
