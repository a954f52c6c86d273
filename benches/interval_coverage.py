"""Simulates the promises of `roc` and `validation_size`, and prints them as Markdown tables.

    python benches/interval_coverage.py [TRIALS]

Exits 1 if any setting breaks its promise by more than three Monte Carlo standard errors.
"""

import itertools
import math
import sys
from collections import defaultdict

import numpy as np
from scipy.special import ndtr, ndtri

import aucplan as ap

TRIALS = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
AUCS = (0.5, 0.7, 0.85, 0.95, 0.98)
RATING_CUTS = np.array([0.0, 0.7, 1.4, 2.1])
random = np.random.default_rng(0)
broken = []


def normal(spread):
    """A shape turns standard normal noise into scores, and gives their true AUC."""

    def shape(noise, y, auc):
        return np.where(y, spread * noise + ndtri(auc) * math.hypot(1, spread), noise), auc

    return shape


def exponential(noise, y, auc):
    return -np.log(ndtr(-noise)) * np.where(y, auc / (1 - auc), 1), auc


def occult(noise, y, auc):
    """Some positives look like negatives, and the others are obvious."""
    is_obvious = y & (random.random(len(y)) < 2 * auc - 1)
    return noise + 100 * is_obvious, auc


def ratings(noise, y, auc):
    edges = np.array([-np.inf, *RATING_CUTS, np.inf])
    low, high = np.diff(ndtr(edges)), np.diff(ndtr(edges - math.sqrt(2) * ndtri(auc)))
    return RATING_CUTS.searchsorted(normal(1)(noise, y, auc)[0]), high @ (low.cumsum() - low / 2)


SHAPES = {
    "normal": normal(1),
    "wide": normal(2),
    "exponential": exponential,
    "occult": occult,
    "ratings": ratings,
}


def independent(n_negative, n_positive):
    y = np.arange(n_negative + n_positive) >= n_negative
    return lambda: (random.standard_normal(len(y)), y, None)


def clustered(patients, correlation, mixed):
    """1 to 5 cases a patient. If `mixed`, each patient of the second half has both classes."""

    def draw():
        sizes = random.integers(1, 6, 2 * patients)
        groups = np.repeat(np.arange(2 * patients), sizes)
        y = groups >= patients
        if mixed:
            extra = np.repeat(np.arange(patients, 2 * patients), random.integers(1, 3, patients))
            groups, y = np.append(groups, extra), np.append(y, np.zeros(len(extra), bool))
        shared, own = random.standard_normal(2 * patients)[groups], random.standard_normal(len(y))
        return math.sqrt(correlation) * shared + math.sqrt(1 - correlation) * own, y, groups

    return draw


def require(name, rate, least):
    if rate < least - 3 * math.sqrt(least * (1 - least) / TRIALS):
        broken.append(f"{name}: {rate:.1%}, under {least:.0%}")


def show(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def interval_coverage():
    sizes = [(10, 10), (200, 10), (10, 50), (25, 25), (150, 150)]
    designs = [(f"{n} negative, {m} positive", independent(n, m), SHAPES) for n, m in sizes]
    for patients, correlation, mixed in itertools.product((5, 10, 40), (0.3, 0.8), (False, True)):
        name = f"{patients} patients a class, 1-5 cases each"
        designs.append((name, clustered(patients, correlation, mixed), ["normal", "wide"]))
    results = defaultdict(list)
    for (name, draw, shapes), auc in itertools.product(designs, AUCS):
        for shape in shapes:
            totals = np.zeros((2, 2))
            for _ in range(TRIALS):
                noise, y, groups = draw()
                scores, truth = SHAPES[shape](noise, y, auc)
                curve = ap.roc(y, scores, groups=groups)
                limits = curve.interval(), curve.interval(method="delong")
                totals += [(low <= truth <= high, high - low) for low, high in limits]
            results[name].append(totals / TRIALS)
            require(f"coverage, {name}, {shape}, AUC {auc}", totals[0, 0] / TRIALS, 0.9)
    rows = []
    for name, settings in results.items():
        cells = [
            f"{covered.min():.1%} | {covered.mean():.1%} | {width.mean():.3f}"
            for covered, width in np.transpose(settings, (1, 2, 0))
        ]
        rows.append([name, len(settings), *cells])
    columns = ["Hybrid: worst", "mean", "width", "DeLong: worst", "mean", "width"]
    show(["Cases", "Settings", *columns], rows)


def threshold_misses():
    designs = {f"{n} positives": independent(n, n) for n in (30, 100, 400)}
    for correlation in (0.3, 0.8):
        designs[f"60 patients, correlation {correlation}"] = clustered(60, correlation, True)
    rows = []
    for name, draw in designs.items():
        missed = np.zeros(2)
        for _ in range(TRIALS):
            noise, y, groups = draw()
            curve = ap.roc(y, noise + 1.5 * y, groups=groups)
            points = curve.operating_point(0.9), curve.operating_point(0.9, confidence=0.95)
            missed += [ndtr(1.5 - point.threshold) < 0.9 for point in points]
        require(f"threshold, {name}", 1 - missed[1] / TRIALS, 0.95)
        rows.append([name, *(f"{share:.1%}" for share in missed / TRIALS)])
    show(["Threshold for 90% sensitivity", "Misses", "Misses with `confidence=0.95`"], rows)


def validation_power():
    plans = [
        {"auc": 0.85, "bound": 0.75},
        {"auc": 0.7, "bound": 0.5},
        {"auc": 0.95, "bound": 0.8},
        {"auc": 0.97, "bound": 0.93, "power": 0.9},
        {"auc": 0.85, "bound": 0.75, "prevalence": 0.1},
        {"auc": 0.85, "bound": 0.75, "prevalence": 0.1, "spread": 2},
        {"auc": 0.9, "bound": 0.8, "negatives_per_positive": 0.25},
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


if __name__ == "__main__":
    validation_power()
    threshold_misses()
    interval_coverage()
    sys.exit("\n".join(broken) or 0)
