"""Trains the best one- and two-layer networks for a problem, and measures their ROC curves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import rankdata

from ...basics.errors import InputError
from ...classifiers.discriminants import LDA, QDA
from ...classifiers.mlp import MLP
from ...dials.bias_scaling import bias_scaling
from ...dials.evaluation import Evaluation
from ...dials.output_threshold import output_threshold
from ...dials.topology import Shape, TopologySearch, fit_shape, protocol
from ...scores.auc import auc
from ...scores.roc import roc
from .problems import Problem, keyed_seed

TRAININGS = {
    "gentle": {"learning_rate": 0.01, "momentum": 0.0},
    "hard": {"learning_rate": 0.5, "momentum": 0.9},
}
QUICK_SHAPES = ((1,), (2,), (5,), (10,), (20,), (2, 2), (5, 3), (10, 5))
# Shapes are compared after a shorter training. The chosen ones then get the whole protocol.
SCREENING = {"epochs": 400, "patience": 100}
RUNS = (1, 2)
RIVALS = {
    "threshold": "Six-digit threshold",
    "log_odds": "Log-odds threshold",
    "ranking": "Exact ranking",
}
METHODS = {"bias": "Bias scaling", "shift": "Bias shifting", **RIVALS}


@dataclass(frozen=True)
class Outcome:
    """One network's row of networks.csv, and its curves by method."""

    row: dict[str, Any]
    curves: dict[str, Evaluation]


def outcomes_of(
    problem: Problem, training: str, shapes: tuple[Shape, ...], seed: int
) -> list[Outcome]:
    """Chooses two topologies, then trains and tests each once per run, from new weights."""

    def fit(shape: int | Sequence[int], run: int, **changes: int) -> MLP:
        network = protocol(**TRAININGS[training], **changes, random_state=keyed_seed(seed, run))
        return fit_shape(network, shape, *problem.training, problem.training_groups)

    search = TopologySearch(tuple(fit(shape, 0, **SCREENING) for shape in shapes))
    shared = {
        "data_set": problem.name,
        "family": problem.family,
        "cases": len(problem.training[1]),
        "training": training,
        "optimal_auc": problem.optimal_auc,
        "linear_bayes_auc": _bayes_auc(LDA(), problem),
        "quadratic_bayes_auc": _bayes_auc(QDA(), problem),
    }
    outcomes = []
    for run in RUNS:
        pair = [_measured(fit(search.best(layers).hidden, run), problem) for layers in (1, 2)]
        # As in Table III, each network is represented by the better of the paper's two curves.
        one, two = (max(it.curves["bias"], it.curves["threshold"], key=_area) for it in pair)
        depth = two.compare(one, groups=problem.test_groups)
        for outcome, is_selected in zip(pair, (one.auc >= two.auc, one.auc < two.auc), strict=True):
            against = {"selected": is_selected, "layers_p": depth.p_value}
            outcomes.append(Outcome(shared | {"run": run} | outcome.row | against, outcome.curves))
    return outcomes


def _measured(network: MLP, problem: Problem) -> Outcome:
    dials = {
        "bias": bias_scaling(network, *problem.training, moves="scale"),
        "shift": bias_scaling(network, *problem.training),
        "threshold": output_threshold(network, *problem.training, digits=6),
        "log_odds": output_threshold(network, *problem.training),
    }
    curves = {method: dial.evaluate(*problem.test) for method, dial in dials.items()}
    row: dict[str, Any] = {
        "layers": len(network.coefs_) - 1,
        "topology": dials["bias"].network.topology,
        "best_epoch": network.best_epoch_,
        "bias_nested": curves["bias"].nested,
        "bias_needed_output": bool(dials["bias"].lookup.thresholds.any()),
    }
    for method, curve in (curves | {"ranking": _ranking(network, problem)}).items():
        row |= {
            f"{method}_auc": curve.auc,
            f"{method}_points": curve.n_points,
            f"{method}_sensitivities": curve.n_sensitivities,
            f"{method}_gap": curve.largest_gap,
        }
        if method in RIVALS:
            row[f"{method}_p"] = curves["bias"].compare(curve, groups=problem.test_groups).p_value
    return Outcome(row, curves)


def _ranking(network: MLP, problem: Problem) -> Evaluation:
    """The curve of every threshold that the test cases allow, not just a dial's 101."""
    X, y = problem.test
    log_odds = network.decision_function(X)
    curve, ranks = roc(y, log_odds), rankdata(log_odds, "min")
    return Evaluation(
        "exact ranking", curve.fpr, curve.tpr, curve.tpr, 1 - curve.fpr, True, ranks, y
    )


def _area(curve: Evaluation) -> float:
    return curve.auc


def _bayes_auc(classifier: LDA | QDA, problem: Problem) -> float:
    """NaN if a table's covariance is singular, which the report shows as a dash."""
    X, y = problem.test
    try:
        classifier.fit(*problem.training)
    except InputError:
        return np.nan
    return float(auc(y, classifier.decision_function(X)))
