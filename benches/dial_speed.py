"""Times the bias search on one core: python benches/dial_speed.py"""

import time
import timeit
from functools import partial

import aucplan as ap

GENTLE, HARD = {}, {"learning_rate": 0.5, "momentum": 0.9}
JOBS = [  # population, hidden layers, cases, epochs
    (ap.populations.overlapping_gaussians(2), (19,), 1000, 400),
    (ap.populations.gaussian_in_uniform(2), (19,), 1000, 400),
    (ap.populations.xor(), (19,), 1000, 400),
    (ap.populations.overlapping_gaussians(2), (28, 24), 1500, 400),
    (ap.populations.overlapping_gaussians(8), (22,), 25_000, 40),
    (ap.populations.equal_covariance(8), (22,), 25_000, 40),
]

for population, hidden, cases, epochs in JOBS:
    X, y = population.sample(cases // 2, seed=0)
    line = f"{population.name:28} {hidden!s:9} {cases:6} cases"
    for name, training in ("gentle", GENTLE), ("hard", HARD):
        network = ap.MLP(hidden, epochs, **training).fit(X, y)
        for moves in "shift", "scale":
            search = partial(ap.bias_scaling, network, X, y, moves)
            best = min(timeit.repeat(search, timer=time.process_time, repeat=3, number=1))
            line += f" | {name} {moves} {1000 * best:6.1f} ms"
    print(line)
