"""Writes a validation's page, alone or in a folder with its figures and tables."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...basics import numbers
from ...basics.citations import Citations
from ...basics.figure_files import Drawing, draw
from ...basics.files import FilePath, expanded, is_page, write_bytes, write_csv
from ...basics.notebook import frame
from ...basics.pages import write_page
from ...basics.wording import counted, listed
from ..results import Results
from . import files, tables
from .answers import answers
from .figures import figures
from .methods import methods, n_with_gaps

if TYPE_CHECKING:
    import pandas as pd


def write_report(result: Results, path: FilePath) -> Path:
    """Returns the page's path. Check `path` with `check_report` first."""
    drawn = draw(figures(result), () if is_page(path) else files.FIGURE_TYPES)
    if is_page(path):
        return _write_page(result, path, drawn)
    folder = expanded(path)
    written = [_write_page(result, folder / files.PAGE_NAME, drawn)]
    for name, drawing in drawn.items():
        for kind, content in drawing.files.items():
            written.append(write_bytes(folder / f"{files.PREFIX}{name}.{kind}", content))
    for name, table in _csv_tables(result).items():
        written.append(write_csv(folder / f"{files.PREFIX}{name}.csv", table))
    # What is left of an earlier report would pass for part of this one.
    for earlier in {it for name in files.SIGNS for it in folder.glob(name)}.difference(written):
        earlier.unlink()
    return written[0]


def _write_page(result: Results, path: FilePath, drawn: dict[str, Drawing]) -> Path:
    model, decisions, cite = result._model, result.decisions, Citations()
    undecided = np.flatnonzero(~result.is_counted & ~result._in_pilot)[: tables.MOST_ROWS]
    return write_page(
        path,
        "validation.html",
        result=result,
        model=model,
        cases=decisions._cases,
        checks=decisions._checks,
        sample=result._counted,
        divisions=result._divisions,
        line=decisions.prevalence and model._calibration_at(decisions.prevalence),
        n_with_gaps=n_with_gaps(result),
        undecided=undecided,
        worst=_worst_rates(result),
        sentences=answers(result),
        methods=methods(result, cite),
        references=cite.references,
        figures={name: it.element for name, it in drawn.items()},
        tables=tables,
        numbers=numbers,
        counted=counted,
        listed=listed,
    )


def _worst_rates(result: Results) -> tuple[float, float]:
    """The sensitivity and specificity if each new case with no decision counts as an error."""
    y, point = np.asarray(result.decisions._cases.y)[~result._in_pilot], result.operating_point
    return point.true_positives / y.sum(), point.true_negatives / (~y).sum()


def _csv_tables(result: Results) -> dict[str, pd.DataFrame]:
    curve = result.roc
    points = {"threshold": curve.thresholds, "sensitivity": curve.tpr, "specificity": 1 - curve.fpr}
    found = {
        "measures": result.table(),
        "two-by-two": result.operating_point.two_by_two(),
        "roc": frame(points),
        "subgroups": result.subgroups(),
        "subgroup-tests": result.subgroup_tests(),
        "features": result.features(),
        "predictions": result.predictions(),
    }
    if result.calibration is not None and result.net_benefit is not None:
        found["calibration"] = result.calibration.curve()
        found["net-benefit"] = result.net_benefit.table()
    return {name: table for name, table in found.items() if len(table)}
