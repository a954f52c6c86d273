"""`aucplan reproduce`: the studies of the two papers."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from ..basics import checks
from ..basics.errors import InputError
from ..basics.files import DRAWING, PAGE, check_folder, columns_sign, json_text
from ..basics.notebook import table_text
from .run_options import RunOptions
from .table_options import TableOptions

if TYPE_CHECKING:
    from ..data.dataset import Dataset

_REPORT = {"report.html": PAGE, "claims.csv": columns_sign("claim", "paper", "holds")}
_SIGNS = {
    "chan": {
        **_REPORT,
        "curves.csv": columns_sign("source", "classifier", "resub_auc"),
        "limits.csv": columns_sign("source", "classifier", "resub_limit"),
        **{f"fig{number:02}.svg": DRAWING for number in range(7, 16)},
    },
    "woods": {
        **_REPORT,
        "networks.csv": columns_sign("data_set", "topology", "bias_auc"),
        "table_3.csv": columns_sign("data_set", "topology", "bias_auc"),
        "table_[24].csv": columns_sign("rival", "bias_better"),
        "operating_points.csv": columns_sign("training", "median_gain"),
        "figure_5.svg": DRAWING,
        "gains.svg": DRAWING,
    },
}


def reproduce(
    study: Literal["chan", "woods"],
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    full: bool = False,
    table: list[Path] | None = None,
    tables: Path | None = None,
    options: TableOptions | None = None,
    seed: int = 0,
    json: bool = False,
    run: RunOptions | None = None,
) -> None:
    """Reruns a paper's study, writes its figures, tables and report.html, and prints its claims.

    Args:
        study: Chan et al. (1999) on sample size, or Woods and Bowyer (1997) on ROC curves.
        output: The folder for the report, figures and tables.
        full: Run the whole study, which takes much longer.
        table: For woods, a table of your own, read with the Table options. May be repeated.
        tables: For woods, a TOML file with a [[table]] for each table: its path and Table options.
        seed: The same seed gives the same results.
        json: Print the claims as JSON.
    """
    options, seed = options or TableOptions(), checks.seed(seed)
    if study == "chan" and (table or tables):
        raise InputError("The chan study takes no tables. For one of yours, use `aucplan pilot`.")
    if not table and options != TableOptions():
        raise InputError("Options such as --label describe a table. Name it with --table FILE.")
    listed = _listed(tables) if tables else []
    check_folder(output, _SIGNS[study], [*(table or ()), *(path for path, _ in listed)])
    named = [options.read(path) for path in table or ()] + [data for _, data in listed]

    with (run or RunOptions()).connected() as n_jobs:
        if study == "chan":
            from ..reproduce import chan

            claims = chan.run(output, full=full, seed=seed, n_jobs=n_jobs)
        else:
            from ..reproduce import woods

            claims = woods.run(output, full=full, tables=named, seed=seed, n_jobs=n_jobs)
    if json:
        print(json_text(claims.to_dict("records")))
    else:
        print(table_text(claims))
    print(f"Wrote {output / 'report.html'}", file=sys.stderr)


def _listed(path: Path) -> list[tuple[Path, Dataset]]:
    from ..curves.study_file import read_tables

    tables = read_tables(path)
    for _, data in tables:
        print(data.summary(), file=sys.stderr)
    return tables
