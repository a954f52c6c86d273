"""Draws many pilots from known populations, and checks the default forecast of each.

    python benches/pilot_coverage.py [--development] [--table FILE --label COLUMN] [--pilots N]

The truth at the pilot's size is the recommended classifier's mean AUC over training sets. At 4 and
8 times that size it is the best candidate's, which a larger study would choose or nearly equal.
Prints Markdown rows, and exits 1 if a target is missed by more than two Monte Carlo errors.
"""

import argparse
import sys
import zlib
from collections import defaultdict
from functools import partial

import numpy as np
from joblib import Memory
from pilot_scenarios import DEVELOPMENT, REPORTING, from_table

import aucplan as ap
from aucplan.planning.candidates import candidates
from aucplan.resampling.grid import Grid
from aucplan.resampling.sharing import fill_sharing
from aucplan.resampling.sources import Source
from aucplan.resampling.splitters import HoldOut

COVERAGE = {1: 0.92, 4: 0.9, 8: 0.9}  # by multiple of the pilot
WIDTH, FALSE_VERDICTS = 1.5, 0.025
SMALL_BIAS, BIAS, NARROW = 0.03, 0.08, 12  # the first for noise, and for up to so many features
POOLS, TESTED = 6, 1500  # tables from which the truth is found, and their spare cases in each class
FITS = {1: 8, 4: 2, 8: 1}  # to each of them, and four times as many on a narrow one
SENSITIVITY, CONFIDENCE = 0.9, 0.95


def stream(name, *keys):
    return np.random.default_rng([zlib.crc32(name.encode()), *keys])


def truths(scenario, name, seed):
    """Each candidate's mean AUC, by multiple of the pilot."""
    if name.startswith("noise"):
        return {times: defaultdict(partial(float, 0.5), any=0.5) for times in FITS}
    random, found = stream(name, seed, 0), {times: {} for times in FITS}
    for index in range(POOLS):
        counts = (max(FITS) * count + TESTED for count in scenario.counts)
        pool = Source.table(scenario.table or scenario.draw(random, *counts), index)
        for times, fits in FITS.items():
            size = tuple(times * count for count in scenario.counts)
            entrants = candidates(Source.table(scenario.draw(random, *size), 0), None, "auto")
            fits *= 4 if pool.n_features <= 40 else 1
            grids = [Grid(pool, it.name, it.procedure, [HoldOut(size)], 1, fits) for it in entrants]
            fill_sharing(grids, 1, name)
            for grid in grids:
                found[times].setdefault(grid.name, []).append(np.nanmean(grid.get("holdout_auc")))
    return {times: {it: np.mean(aucs[it]) for it in aucs} for times, aucs in found.items()}


def drawn_pilot(scenario, name, seed, index, splits, half_splits):
    data = scenario.draw(stream(name, seed, 1, index), *scenario.counts)
    return ap.pilot(data, seed=index, n_jobs=1, splits=splits, half_splits=half_splits)


def answers(study, true):
    """By size: the truth, the forecast and its limits, whether the truth is called out of reach,
    and whether the true gain is covered.
    """
    rows, now = [], true[1][study.recommended]
    for times, aucs in true.items():
        auc, n_cases = now if times == 1 else max(aucs.values()), times * study.n_cases
        found, gain = study.forecast(n_cases), study.gain(n_cases)
        is_refused = auc > 0.5 and study.cases_needed(auc).verdict == "out of reach"
        rows.append([auc, found.value, *found, is_refused, gain.low <= auc - now <= gain.high])
    return rows


def judged(rows, times, most_bias):
    """The cells of one size, and the targets that it misses."""
    true, value, low, high, refused, _ = rows.T
    errors, n = value - true, len(value)
    coverage, rmse = np.mean((low <= true) & (true <= high)), np.sqrt(np.mean(errors**2))
    width = np.mean(high - low) / (3.92 * rmse)

    def slack(share):
        return 2 * np.sqrt(share * (1 - share) / n)

    missed = {
        "coverage": coverage < COVERAGE[times] - slack(COVERAGE[times]),
        "width": width > WIDTH * (1 + 2 / np.sqrt(2 * n)),
        "bias": abs(errors.mean()) > most_bias + 2 * errors.std() / np.sqrt(n),
        "verdicts": refused.mean() > FALSE_VERDICTS + slack(FALSE_VERDICTS),
    }
    cells = [f"{true.mean():.2f}", f"{coverage:.0%}", f"{errors.mean():+.3f}", f"{width:.1f}"]
    return cells, [f"{it} at {times}x" for it, is_missed in missed.items() if is_missed]


def falls_short(study, confidence, new_positives):
    try:
        model = study.model(SENSITIVITY, confidence)
    except ValueError:  # too few positives for that confidence
        return np.nan
    return model.predict(new_positives).mean() < SENSITIVITY


def run(name, scenario, options):
    cached = partial(Memory(options.cache, verbose=0).cache, ignore=["scenario"])
    true, rows, misses = cached(truths)(scenario, name, options.seed), [], []
    for index in range(options.pilots):
        counts = options.splits, options.half_splits
        study = cached(drawn_pilot)(scenario, name, options.seed, index, *counts)
        rows.append(answers(study, true))
        if options.thresholds:
            new = scenario.draw(stream(name, options.seed, 2, index), 200, 2000)
            misses.append([falls_short(study, it, new.X[new.y]) for it in (None, CONFIDENCE)])
    rows = np.array(rows, dtype=float).swapaxes(0, 1)
    is_easy = name.startswith("noise") or study.data.X.shape[1] <= NARROW
    sizes = zip(rows, FITS, strict=True)
    cells, missed = zip(
        *(judged(*it, SMALL_BIAS if is_easy else BIAS) for it in sizes), strict=True
    )
    missed = [target for targets in missed for target in targets]
    refused = f"{rows[-1, :, 4].sum():.0f} of {options.pilots}"
    print(
        "",
        name,
        *map(", ".join, zip(*cells, strict=True)),
        refused,
        ", ".join(missed),
        "",
        sep=" | ",
    )
    widths = np.mean(rows[..., 3] - rows[..., 2], axis=1).round(3)
    note = f"{name}: widths {widths}. Gains covered {rows[1:, :, 5].mean(axis=1).round(2)}."
    if misses:
        expected, conservative = np.ma.masked_invalid(misses).mean(axis=0).filled(np.nan)
        note += f" Sensitivity short: expected {expected:.1%}, conservative {conservative:.1%}."
    print(note, file=sys.stderr)
    return not missed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--development", action="store_true", help="the development populations")
    parser.add_argument("--table", help="a large table to draw pilots from")
    parser.add_argument("--label", default="last")
    parser.add_argument("--positive")
    parser.add_argument("--pilots", type=int, default=200)
    parser.add_argument("--splits", type=int, help="as in pilot")
    parser.add_argument("--half-splits", type=int, help="as in pilot")
    parser.add_argument("--thresholds", action="store_true", help="try the models on new cases")
    parser.add_argument("--only", default="", help="run the scenarios whose names hold this")
    parser.add_argument("--cache", help="a folder that keeps the fits, for trying another forecast")
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    scenarios = dict(DEVELOPMENT if options.development else REPORTING)
    if options.table:
        table = ap.read_table(options.table, options.label, options.positive)
        scenarios[table.name] = from_table(table)
    sys.stdout.reconfigure(line_buffering=True)
    print("| Population | True AUC | Coverage | Bias | Width | Falsely out of reach | Missed |")
    results = [run(name, it, options) for name, it in scenarios.items() if options.only in name]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
