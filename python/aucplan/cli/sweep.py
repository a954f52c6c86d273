"""`aucplan sweep`: AUC against training size, from a study file."""

from __future__ import annotations

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ..basics.figure_files import FIGURE, save_figure
from ..basics.files import DRAWING, check_folder, csv_text, json_text, write_csv, write_text
from ..basics.notebook import table_text
from .run_options import RunOptions

if TYPE_CHECKING:
    import pandas as pd

    from ..curves.result import SweepResult

    Tables = dict[str, pd.DataFrame]

_TABLES = ("table", "extrapolation", "crossovers", "intervals", "replicates")
_FIGURES = {"1/N": "extrapolation", "N": "curves"}
_MOST_ROWS = 40  # of the table on stdout


def sweep(
    study: Path,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    replicates: bool = False,
    json: bool = False,
    run: RunOptions | None = None,
) -> None:
    """AUC against training size. Run it again to resume or extend the study.

    Args:
        study: A TOML file of populations or tables, classifiers and sizes. Or a store, or its
            folder, to export what it holds without running anything.
        output: The folder for tables and figures, and for the store of finished fits.
        replicates: Also write replicates.csv, with a row for each fit.
        json: Print the results as JSON.
    """
    from ..resampling.store import is_store

    check_folder(output, _signs(output), [study])
    paths = {name: output / f"{name}.csv" for name in _TABLES}
    if is_store(study):
        from ..curves.stored import load_sweep

        result, min_size = load_sweep(study), None
        tables = _summaries(result, None)
        # If the folder shows these very fits, its files know more: intervals, and `min_size`.
        shown = paths["table"].read_bytes() if paths["table"].exists() else None
        is_current = shown == csv_text(tables["table"]).encode()
    else:
        result, tables, min_size = _run(study, output, run or RunOptions())
        is_current = False
    written = tables | ({"replicates": result.replicates()} if replicates else {})
    for name, path in paths.items():
        if is_current and path.exists():
            continue
        if name in written:
            write_csv(path, written[name])
        else:
            path.unlink(missing_ok=True)  # it would describe an earlier study
    if not (is_current and (output / "curves.png").exists()):
        _draw(result, output, min_size)

    if json:
        records = {name: table.to_dict("records") for name, table in tables.items()}
        print(json_text(records | {"notes": result.notes}))
    else:
        _show(tables)
        print(*result.notes, f"Tables and figures are in {output}.", sep="\n")


def _signs(folder: Path) -> dict[str, str]:
    signs = dict.fromkeys(
        (f"{name}.csv" for name in _TABLES), r"\Asource,(classifier,epochs|leader),"
    )
    for stem in _FIGURES.values():
        # The first release left its pictures unsigned, but wrote a drawing beside each.
        has_twin = (folder / f"{stem}.svg").exists()
        signs |= {
            f"{stem}.svg": DRAWING,
            f"{stem}.png": f"{FIGURE}|Matplotlib" if has_twin else FIGURE,
        }
    return signs


def _run(study: Path, output: Path, run: RunOptions) -> tuple[SweepResult, Tables, int | None]:
    from ..curves.study_file import read_study
    from ..curves.sweep import sweep as run_sweep
    from ..resampling.store import FILE_NAME

    plan, store = read_study(study), output / FILE_NAME
    for source in plan.sources.values():
        if hasattr(source, "summary"):
            print(source.summary(), file=sys.stderr)
    check_folder(output, _signs(output), plan.files)
    log, handler = logging.getLogger("aucplan"), logging.StreamHandler()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        with run.connected() as n_jobs:
            options = {"n_jobs": n_jobs, "store": store, **plan.settings}
            result = run_sweep(plan.sources, plan.classifiers, **options)
            tables = _summaries(result, plan.min_size, n_jobs, store)
            if plan.files:
                tables["intervals"] = result.intervals(n_jobs=n_jobs, store=store)
    except KeyboardInterrupt:
        print("Stopped. Run the same command again to resume.", file=sys.stderr)
        raise
    finally:
        log.removeHandler(handler)
    return result, tables, plan.min_size


def _summaries(
    result: SweepResult, min_size: int | None, n_jobs: int = 1, store: Path | None = None
) -> Tables:
    tables = {"table": result.table(), "extrapolation": result.extrapolate(min_size)}
    if len(result.curves) > len({curve.source for curve in result.curves}):
        tables["crossovers"] = result.crossovers(min_size, n_jobs, store)
    return tables


def _show(tables: Tables) -> None:
    """For each source, its curves' limits, and if they are few their points and crossings."""
    table, limits = tables["table"], tables["extrapolation"]
    key = ["classifier", "epochs"] if table["epochs"].notna().any() else ["classifier"]
    curves = [
        *key,
        "n_positive",
        "n_negative",
        "resub_auc",
        "holdout_auc",
        "holdout_se",
        "holdout_q20",
        "failed",
    ]
    curves += ["unfinished"] if "unfinished" in table else []
    shown = [(limits, [*key, "resub_limit", "holdout_limit", "note"])]
    if len(table) <= _MOST_ROWS:
        shown.insert(0, (table, curves))
    if "crossovers" in tables and len(tables["crossovers"]) <= _MOST_ROWS:
        pair = [it + end for it in ("leader", "challenger") for end in ("", "_epochs")[: len(key)]]
        shown.append((tables["crossovers"], [*pair, "verdict", "n_positive", "note"]))
    for source in table["source"].unique():
        print(source)
        for frame, columns in shown:
            print(table_text(frame.loc[frame["source"] == source, columns]), end="\n\n")


def _draw(result: SweepResult, folder: Path, min_size: int | None) -> None:
    """A panel for each source, against 1/N in one figure and N in another."""
    from ..basics.pages import new_figure, svg
    from ..curves.plot import plot_curves

    sources = dict.fromkeys(curve.source for curve in result.curves)
    for x, stem in _FIGURES.items():
        figure = new_figure((8, 4 * len(sources)))
        for row, source in enumerate(sources, 1):
            curves = [curve for curve in result.curves if curve.source == source]
            ax = figure.add_subplot(len(sources), 1, row)
            plot_curves(curves, ax, x, lines=x == "1/N", min_size=min_size, spread=True)
        write_text(folder / f"{stem}.svg", svg(figure))
        save_figure(figure, folder / f"{stem}.png")
