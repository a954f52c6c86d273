"""The experiment of Woods and Bowyer (1997): bias scaling against a threshold on the output."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from ...basics.files import write_csv, write_text
from ...basics.pages import svg, write_page
from ...data.dataset import Dataset
from ...dials.topology import SHAPES, protocol
from ...parallel import scheduler
from . import figures
from .claims import checked_claims
from .experiment import METHODS, QUICK_SHAPES, SCREENING, TRAININGS, outcomes_of
from .problems import halves, simulated, wisconsin
from .summaries import best_networks, operating_points, tally


def run(
    directory: Path,
    *,
    full: bool = False,
    tables: Sequence[Dataset] = (),
    seed: int = 0,
    n_jobs: int = -1,
) -> pd.DataFrame:
    """Writes the study's tables, figures and report.html, and returns the paper's claims, checked.

    `tables` join the Wisconsin table. `full` tries 100 topologies for each data set, not 8.
    """
    real = [wisconsin(), *tables]
    problems = [*simulated(seed), *(half for data in real for half in halves(data, seed))]
    shapes = SHAPES if full else QUICK_SHAPES
    tasks = [
        partial(outcomes_of, problem, training, shapes, seed)
        for training in TRAININGS
        for problem in problems
    ]
    finished = scheduler.run(tasks, n_jobs=n_jobs, description="Data sets")
    outcomes = [outcome for found in finished for outcome in found]

    networks = pd.DataFrame(outcome.row for outcome in outcomes)
    results = {
        "networks": networks,
        "claims": checked_claims(networks),
        "table_2": tally(networks, run=1),
        "table_3": best_networks(networks),
        "table_4": tally(networks, run=2),
        "operating_points": operating_points(networks),
    }
    drawings = {
        "figure_5": svg(figures.widest_gaps(outcomes)),
        "gains": svg(figures.gains(networks)),
    }
    for name, table in results.items():
        write_csv(directory / f"{name}.csv", table)
    for name, drawing in drawings.items():
        write_text(directory / f"{name}.svg", drawing)
    write_page(
        directory / "report.html",
        "woods.html",
        **results,
        **drawings,
        real=real,
        n_problems=len(problems),
        n_shapes=len(shapes),
        methods=METHODS,
        trainings=TRAININGS,
        protocol=protocol(),
        screening=SCREENING,
        full=full,
        seed=seed,
    )
    return results["claims"]
