"""`aucplan predict`: a saved model's decisions on new cases, or its external validation."""

from __future__ import annotations

import io
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ..basics.errors import InputError
from ..basics.files import check_output, csv_text, json_text, write_csv
from .table_options import FileOptions, Values


def predict(
    model: Path,
    file: Path,
    /,
    *,
    table: FileOptions | None = None,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    carry: Values | None = None,
    accept: Values | None = None,
    by: Values | None = None,
    report: Path | None = None,
    exclude: Path | None = None,
    prevalence: float | None = None,
    level: float = 0.95,
    json: bool = False,
) -> None:
    """Apply a saved model to new cases, and print its decisions as CSV. With --label, validate it.

    Args:
        model: The model.json that `aucplan pilot` wrote.
        file: A table with a row for each case. Columns are matched by name.
        output: Write the decisions to this CSV file.
        carry: Columns, by name or glob, to copy into the decisions as they were typed.
        accept: Columns, by name or glob, to use as they stand though unlike the pilot's.
        by: A column of subgroups, such as sex, for a validation. May be repeated.
        report: A folder for a validation's page, figures and tables, or an .html file.
        exclude: A table, such as the pilot's, whose patients a validation leaves out.
        prevalence: The prevalence where the model is used, as in 0.1, to which risks are moved.
        level: The confidence level of a validation's intervals.
        json: Print the results as JSON.
    """
    from ..models.model import load_model
    from ..models.report.files import DECISIONS, check_report

    saved, options = load_model(model), asdict(table or FileOptions())
    label, positive, negative = map(options.pop, ("label", "positive", "negative"))
    for flag, given in {"--exclude": exclude, "--by": by, "--report": report}.items():
        if label is None and given is not None:
            raise InputError(f"{flag} is part of a validation, so it needs --label.")
    inputs = list(filter(None, (model, file, exclude)))
    if output is not None:
        check_output(output, DECISIONS, inputs)
    if report is not None:
        check_report(report, inputs)
    options |= {"accept": accept, "prevalence": prevalence, "carry": carry}
    if label is None:
        result, decisions = None, saved.decide(file, **options)
    else:
        options |= {"negative": negative, "exclude": exclude, "level": level, "by": by}
        result = saved.validate(file, label, positive, **options)
        decisions = result.decisions
    print(decisions.summary(), file=sys.stderr)
    if output is not None:
        write_csv(output, decisions.table() if result is None else result.predictions())

    if result is not None:
        print(json_text(result.to_dict()) if json else result)
        if report is not None:
            print(f"Wrote {result.report(report)}.", file=sys.stderr)
    elif json:
        print(json_text({"cases": decisions.table().to_dict("records")}))
    elif output is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows has a legacy code page
        sys.stdout.write(csv_text(decisions.table()))
    else:
        print(f"{decisions} Wrote {output}.")
