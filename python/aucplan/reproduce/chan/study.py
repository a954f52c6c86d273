"""Which classifier meets which population, and for how many epochs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ... import populations
from ...classifiers.discriminants import LDA, QDA
from ...classifiers.mlp import MLP
from ...curves.curve import HOLDOUT, RESUB, Curve, curves_of
from ...curves.extrapolation import fit_line
from ...curves.sizes import sized_source
from ...resampling.grid import Grid
from ...resampling.recipes import procedure
from ...resampling.runner import fill

SIZES = [20, 40, 60, 100, 200, 400, 600, 800]
DIMENSIONS = [3, 6, 9, 12, 15]
EQUAL, UNEQUAL, CENTRED, BOARD = "equal_covariance", "unequal_covariance", "equal_means", "board"
FIG_10_NODES = [2, 6, 9, 12, 15]
FIG_13_NODES = [9, 12, 15, 18]
BOARD_NODES = [3, 5]
NETWORKS_LINEAR_FROM = 200
NEAR_BEST = 0.003  # the paper's "approximately the highest"

# The paper gives no learning rate. Where it searches for the best epoch (Figs. 8 to 13), we take
# the one that puts 9-9-1's best near 4,000. Where it fixes the epochs, that rate learns too little.
FITTED_RATE, FIXED_EPOCHS_RATE = 0.001, 0.01
# The search goes past the paper's longest training, so that our best epoch can miss its range.
CHECKPOINTS = [200, 400, 600, 1000, 1800, 3000, 4000, 6000, 8000, 10_000, 12_000, 20_000, 30_000]

_BOARDS = {2: ((2, 3), 1200), 3: ((2, 2, 2), 1500)}  # shape and epochs, by dimension
_FIG_7_EPOCHS = 400
_FIG_9_EPOCHS = 12_000

Model = str | int  # "LDA", "QDA", or a network's hidden nodes


class Effort(NamedTuple):
    experiments: int  # for discriminants, each with 20 partitions
    network_experiments: int  # each with one partition
    board_experiments: int
    # These networks depend only on rate x epochs, so a higher rate can stand in with fewer epochs.
    stand_in_rate: float | None


QUICK = Effort(experiments=20, network_experiments=128, board_experiments=256, stand_in_rate=0.05)
FULL = Effort(experiments=20, network_experiments=20, board_experiments=100, stand_in_rate=None)


@dataclass(frozen=True)
class PaperCurves:
    effort: Effort
    curves: dict[tuple[str, int, Model], list[Curve]]  # a curve per checkpoint

    def curve(self, family: str, k: int, model: Model) -> Curve:
        """The curve at the fewest epochs whose hold-out limit is about the highest."""
        curves = self.curves[family, k, model]
        lines = [fit_line(curve, NETWORKS_LINEAR_FROM) for curve in curves]
        limits = np.array([line.limits[:, HOLDOUT].mean() for line in lines])
        # Resubstitution bounds the limit from above. A line that passes it is an undertrained
        # network's, whose slope comes from more updates and not from more cases.
        ceilings = [c.mean[line.used, RESUB].min() for c, line in zip(curves, lines, strict=True)]
        sound = limits <= ceilings
        if not sound.any():
            return curves[-1]
        limits = np.where(sound, limits, 0)
        return curves[np.argmax(limits >= limits.max() - NEAR_BEST)]

    def as_training_goes_on(self) -> list[Curve]:
        """The curves of Fig. 9."""
        return [c for c in self.curves[UNEQUAL, 9, 9] if (c.epochs or 0) <= _FIG_9_EPOCHS]


def run(effort: Effort, seed: int, n_jobs: int) -> PaperCurves:
    grids, stated = {}, {}
    for family, k, model in _runs():
        make = getattr(populations, family, None)
        population = make(k) if make else populations.checkerboard(_BOARDS[k][0])
        source, sizes = sized_source(
            population.name, population, sizes=SIZES, pool=1000, ratio=1, seed=seed
        )
        if isinstance(model, str):
            name, repeats = model, (effort.experiments, 20)
            way = procedure({"LDA": LDA, "QDA": QDA}[model](), None, source, sizes[-1])
        else:
            name, repeats = f"ANN({k}-{model}-1)", (effort.network_experiments, 1)
            rate, epochs = _training(family, k)
            stated[family, k, model], used = epochs, effort.stand_in_rate or rate
            checkpoints = [round(epoch * rate / used) for epoch in epochs]
            way = procedure(MLP(model, learning_rate=used), None, source, sizes[-1], checkpoints)
        experiments = effort.board_experiments if family == BOARD else repeats[0]
        grids[family, k, model] = Grid(source, name, way, sizes, experiments, repeats[1])
    fill(list(grids.values()), n_jobs, "Chan et al.")
    curves = {key: curves_of(grid) for key, grid in grids.items()}
    for key, epochs in stated.items():
        curves[key] = [replace(c, epochs=n) for c, n in zip(curves[key], epochs, strict=True)]
    return PaperCurves(effort, curves)


def _training(family: str, k: int) -> tuple[float, list[int]]:
    """A network's learning rate, and the epochs at which it is scored."""
    if family in (UNEQUAL, CENTRED):
        return FITTED_RATE, CHECKPOINTS
    return FIXED_EPOCHS_RATE, [_BOARDS[k][1] if family == BOARD else _FIG_7_EPOCHS]


def _runs() -> Iterator[tuple[str, int, Model]]:
    """Each classifier on each population."""
    at_nine = {UNEQUAL: FIG_10_NODES, CENTRED: FIG_13_NODES}
    for family in (EQUAL, UNEQUAL, CENTRED, BOARD):
        for k in _BOARDS if family == BOARD else DIMENSIONS:
            nodes = {EQUAL: [2], UNEQUAL: [2, k], CENTRED: [2 * k], BOARD: BOARD_NODES}[family]
            extra = at_nine.get(family, []) if k == 9 else []
            models: list[Model] = ["LDA", "QDA", *dict.fromkeys(nodes + extra)]
            yield from ((family, k, model) for model in models)
