"""The simulation study of Chan, Sahiner, Wagner and Petrick (1999), Figs. 7-15."""

from pathlib import Path

import pandas as pd

from ...basics.files import write_csv, write_text
from ...basics.pages import svg, write_page
from ...curves.result import SweepResult
from . import claims, figures, study


def run(directory: Path, *, full: bool = False, seed: int = 0, n_jobs: int = -1) -> pd.DataFrame:
    """Writes the figures, tables and report, and returns the paper's claims beside our values."""
    return write(directory, study.run(study.FULL if full else study.QUICK, seed, n_jobs), seed)


def write(directory: Path, results: study.PaperCurves, seed: int) -> pd.DataFrame:
    everything = SweepResult(tuple(c for curves in results.curves.values() for c in curves))
    chosen = SweepResult(tuple(results.curve(*key) for key in results.curves))
    verdicts = pd.DataFrame(claims.judge(results))
    write_csv(directory / "curves.csv", everything.table())
    write_csv(directory / "limits.csv", chosen.extrapolate())
    write_csv(directory / "claims.csv", verdicts)
    drawn = []
    for number, caption, figure in figures.draw(results):
        drawn.append((number, caption, svg(figure)))
        write_text(directory / f"fig{number:02}.svg", drawn[-1][2])
    write_page(
        directory / "report.html",
        "chan.html",
        claims=verdicts,
        figures=drawn,
        effort=results.effort,
        fitted_rate=study.FITTED_RATE,
        fixed_epochs_rate=study.FIXED_EPOCHS_RATE,
        most_epochs=study.CHECKPOINTS[-1],
        sizes=study.SIZES,
        near_best=study.NEAR_BEST,
        tolerance=claims.TOLERANCE,
        seed=seed,
    )
    return verdicts
