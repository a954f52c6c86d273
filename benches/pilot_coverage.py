"""Draws many pilots from known populations, and checks what `pilot` says of them by default.

    python benches/pilot_coverage.py [--table FILE --label COLUMN] [--pilots N] [--only TEXT]

The truth is the recommended classifier's mean AUC over training sets of 1 and 4 times the pilot.
Prints Markdown rows, and exits 1 if a target is missed by more than two Monte Carlo errors.
"""

import argparse
import sys
import time
import zlib

import numpy as np
from pilot_scenarios import SCENARIOS, from_table

import aucplan as ap
from aucplan.planning.candidates import automatic_select, default_classifiers

COVERAGE, WIDTH, BIAS = 0.92, 1.4, 0.02
POOLS, POOL = 8, 4000  # tables from which the truth is found, and their cases in each class
SENSITIVITY, CONFIDENCE = 0.9, 0.95
THRESHOLDS = 300  # the pilots whose models are also tried on new cases


def truths(scenario, random, features):
    """At 1 and 4 times the pilot. Automatic selection keeps more features from more cases."""
    kept = [automatic_select(features, [times * n for n in scenario.counts]) for times in (1, 4)]
    designs = {"1x": (1, kept[0]), "4x": (4, kept[1])}
    if kept[0] is not None:
        designs[f"4x, select={kept[0]}"] = 4, kept[0]
    found = dict.fromkeys(designs, 0)
    for seed in range(POOLS):
        pool = scenario.table or scenario.draw(random, POOL, POOL)
        for name, design in designs.items():
            found[name] += mean_aucs(pool, scenario.counts, *design, seed) / POOLS
    return found, pool


def mean_aucs(pool, counts, times, select, seed):
    negatives, positives = (times * count for count in counts)
    result = ap.sweep(
        pool,
        default_classifiers(negatives + positives),
        sizes=positives,
        negatives_per_positive=negatives / positives,
        experiments=1,
        partitions=64,
        seed=seed,
        n_jobs=1,
        select=select,
    )
    return result.table().set_index("classifier")["holdout_auc"]


def judged(estimates, true):
    """The cells of a row, and whether it meets the targets."""
    value, low, high = np.array([(it.value, it.low, it.high) for it in estimates]).T
    errors, n = value - true, len(value)
    coverage = np.mean((low <= true) & (true <= high))
    rmse = np.sqrt(np.mean(errors**2))
    width = np.mean(high - low) / (3.92 * rmse)
    holds = (
        coverage >= COVERAGE - 2 * np.sqrt(COVERAGE * (1 - COVERAGE) / n)
        and width <= WIDTH * (1 + 2 / np.sqrt(2 * n))
        and abs(errors.mean()) <= BIAS + 2 * errors.std() / np.sqrt(n)
    )
    cells = f"{true.mean():.3f} | {coverage:.1%} | {width:.2f} | {errors.mean():+.3f} | {rmse:.3f}"
    return cells, holds


def run(name, scenario, pilots, seed):
    random = np.random.default_rng([seed, zlib.crc32(name.encode())])
    features = scenario.draw(random, *scenario.counts).X.shape[1]
    true, pool = truths(scenario, random, features)
    if "no signal" in name:
        true = {size: aucs * 0 + 0.5 for size, aucs in true.items()}
    new_positives = pool.X[pool.y][:2000]
    chosen, now, later, gains, misses, seconds = [], [], [], [], [], 0.0
    for _ in range(pilots):
        data = scenario.draw(random, *scenario.counts)
        started = time.process_time()
        study = ap.pilot(data, seed=int(random.integers(2**32)), n_jobs=1)
        seconds += time.process_time() - started
        chosen.append(study.recommended)
        now.append(study.auc())
        later.append(study.forecast(4 * len(data.y)))
        gains.append(study.gain(4 * len(data.y)))
        if len(misses) < THRESHOLDS:
            misses.append([falls_short(study, c, new_positives) for c in (None, CONFIDENCE)])

    all_hold = True
    for size, aucs in true.items():
        cells, holds = judged(now if size == "1x" else later, aucs[chosen].to_numpy())
        all_hold &= holds or "select" in size  # which is not a default
        print(f"| {name} | {size} | {cells} | {'' if holds else 'missed'} |")
    true_gains = (true["4x"] - true["1x"])[chosen]
    covered = np.mean(
        [it.low <= gain <= it.high for it, gain in zip(gains, true_gains, strict=True)]
    )
    expected, conservative = np.ma.masked_invalid(misses).mean(axis=0).filled(np.nan)
    print(
        f"{name}: {pilots} pilots at {seconds / pilots:.2f} s. Gain covered {covered:.1%}. "
        f"Sensitivity short: expected threshold {expected:.1%}, conservative {conservative:.1%} "
        f"(offered in {np.isfinite(misses)[:, 1].mean():.0%}).",
        file=sys.stderr,
    )
    return all_hold


def falls_short(study, confidence, new_positives):
    try:
        model = study.model(SENSITIVITY, confidence)
    except ValueError:  # too few positives for that confidence
        return np.nan
    return model.predict(new_positives).mean() < SENSITIVITY


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", help="a large table to draw pilots from")
    parser.add_argument("--label", default="last")
    parser.add_argument("--positive")
    parser.add_argument("--pilots", type=int, default=1000)
    parser.add_argument("--only", default="", help="run the scenarios whose names hold this")
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    scenarios = dict(SCENARIOS)
    if options.table:
        table = ap.read_table(options.table, options.label, options.positive)
        scenarios[table.name] = from_table(table)
    sys.stdout.reconfigure(line_buffering=True)
    print("| Population | Size | True AUC | Coverage | Width / 3.92 RMSE | Bias | RMSE | |")
    results = [
        run(name, scenario, options.pilots, options.seed)
        for name, scenario in scenarios.items()
        if options.only in name
    ]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
