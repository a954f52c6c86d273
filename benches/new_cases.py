"""How often `predict` stops sound new cases, and how often it catches faulty ones.

    python benches/new_cases.py                     simulated populations
    python benches/new_cases.py LABEL TABLE...      real tables, split at random into two

The rules on ranges were chosen on the first three populations. The others are held out.
"""

import sys
from collections import defaultdict

import numpy as np
import pandas as pd
from scipy.special import ndtr

import aucplan as ap
from aucplan.data.encoding import Encoding, SourceColumn
from aucplan.models.checks import check_cases
from aucplan.models.fingerprints import keys_of
from aucplan.models.new_cases import NewCases
from aucplan.models.pilot_rows import find_pilot
from aucplan.models.ranges import ranges_of

# Each turns correlated normal values z into features. u is uniform, and fixed for each feature.
POPULATIONS = {
    "normal": lambda z, u: z + 8 * u,
    "log-normal": lambda z, u: np.exp((0.2 + 1.3 * u) * z),
    "clinical": lambda z, u: np.where(u < 0.3, z > 6 * u - 0.5, np.round(60 * np.exp(0.2 * z))),
    "Weibull": lambda z, u: (-np.log(ndtr(-z))) ** (0.25 + 1.5 * u),
    "Pareto": lambda z, u: ndtr(-z) ** -(0.2 + 0.8 * u),
    "signed, long tails": lambda z, u: np.sinh((1 + u) * z + u),
    "counts, many zeros": lambda z, u: np.floor(np.exp(1.2 * z + 2 * u - 0.5)),
    "two humps": lambda z, u: 20 + z + 8 * (z > 1.5 * u),
}
# Features, pilot cases, new cases, and trials.
DESIGNS = [
    (5, 60, 1, 150),
    (5, 30, 10, 150),
    (5, 60, 60, 150),
    (20, 150, 500, 60),
    (1000, 150, 100, 25),
]
FACTORS = [2.54, 10, 100]


def latent(random, n, p):
    """Blocks of 20 features that correlate at 0.5."""
    blocks = random.normal(size=(n, p // 20 + 1))[:, np.arange(p) // 20]
    return (blocks + random.normal(size=(n, p))) / np.sqrt(2)


class Pilot:
    """The checks of a model that uses every column. Its weights play no part in them."""

    def __init__(self, X):
        self.X = X
        self.names = [f"x{at}" for at in range(X.shape[1])]
        self.encoding = Encoding(
            tuple(map(SourceColumn, self.names, range(X.shape[1]))), X.shape[1]
        )
        self.ranges = ranges_of(X, len(X))

    def cases(self, X):
        return NewCases(X, self.names, np.arange(len(X)))

    def undecided(self, X):
        """The share of the cases that get no decision, or NaN if they are stopped."""
        try:
            found = check_cases(self.cases(X), None, self.encoding, self.ranges, None)
        except ap.InputError:
            return np.nan
        return np.mean(np.array(found.reasons) != "")


def trial(random, old, new, shifted, results):
    varies = np.nanmin(old, axis=0) < np.nanmax(old, axis=0)
    pilot, new = Pilot(old[:, varies]), new[:, varies]
    results["undecided"].append(share := pilot.undecided(new))
    results["stopped"].append(np.isnan(share))
    results["any undecided"].append(share > 0)
    if shifted is not None:
        results["shifted"].append(np.isnan(pilot.undecided(shifted[:, varies])))
    measurements = np.flatnonzero([len(set(column)) > 2 for column in pilot.X.T])
    if len(measurements):
        column = np.arange(new.shape[1]) == random.choice(measurements)
        for factor in FACTORS:
            changed = new * np.where(column, factor ** random.choice([-1.0, 1.0]), 1)
            results[f"x{factor}"].append(np.isnan(pilot.undecided(changed)))
        results["-999"].append(pilot.undecided(np.where(column, -999, new[:1])) == 1)
    keys = keys_of(pilot.X, pilot.names, range(len(pilot.names)))
    grown, order = np.vstack([pilot.X, new]), random.permutation(len(old) + len(new))
    # Saved again in another order, with six significant digits.
    resaved = np.char.mod("%.6g", grown[order][:, used := _used(keys, pilot.names)]).astype(float)
    cases = NewCases(resaved, [pilot.names[at] for at in used], order)
    is_found = find_pilot(cases, keys)[0]
    results["found"].append(is_found[order < len(old)].mean())
    results["mistaken"].append(is_found[order >= len(old)].mean())


def _used(keys, names):
    return [at for at, name in enumerate(names) if any(name in key.features for key in keys)]


def simulated(random):
    for name, population in POPULATIONS.items():
        for p, n, m, trials in DESIGNS:
            results = defaultdict(list)
            for _ in range(trials):
                u = random.random(p)
                # At another hospital, each feature moves by up to half a standard deviation.
                moves = 0, 0, random.uniform(-0.5, 0.5, p)
                draws = (
                    latent(random, size, p) + it for size, it in zip((n, m, m), moves, strict=True)
                )
                trial(random, *(population(z, u).astype(float) for z in draws), results)
            yield (name, f"{p} features, {n} then {m} cases"), results


def real(random, label, paths):
    for path in paths:
        X, results = ap.read_table(path, label).X, defaultdict(list)
        for _ in range(20):
            order, n = random.permutation(len(X)), 2 * len(X) // 3
            trial(random, X[order[:n]], X[order[n:]], None, results)
        yield (path.rpartition("/")[2], f"{X.shape[1]} features"), results


if __name__ == "__main__":
    random = np.random.default_rng(0)
    rows = real(random, sys.argv[1], sys.argv[2:]) if sys.argv[1:] else simulated(random)
    table = pd.DataFrame(
        {key: {name: 100 * np.nanmean(it) for name, it in results.items()} for key, results in rows}
    ).T
    print(table.round(2).to_string(), "\n")
    if not sys.argv[1:]:
        print(table.groupby(level=1, sort=False).mean().round(2).to_string(), "\n")
    print(table.agg(["mean", "min", "max"]).round(2).to_string())
