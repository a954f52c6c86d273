"""`aucplan risk`: the calibration and net benefit of columns of predicted risks."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..basics.errors import InputError
from ..basics.figure_files import check_figure, save_figure
from ..basics.files import json_text
from ..basics.wording import quoted
from .table_options import FileOptions, Value, Values


def risk(
    file: Path,
    /,
    *,
    risk: Values,
    threshold: list[float] | None = None,
    prevalence: float | None = None,
    harm: float = 0,
    counts: Value = None,
    table: FileOptions | None = None,
    complete_cases: bool = False,
    level: float = 0.95,
    plot: Path | None = None,
    json: bool = False,
) -> None:
    """The calibration and net benefit of predicted risks, with intervals.

    Args:
        file: A table with a row for each case. None may have helped to fit the risks.
        risk: A column of probabilities from 0 to 1. Repeat it for several models.
        threshold: A risk at which one would treat. May be repeated. By default, 0.01 to 0.99.
        prevalence: If cases were picked by class, the prevalence that the risks are meant for.
        harm: The cost of the test itself, in true positives per case.
        counts: The column that says how many cases each row stands for.
        complete_cases: Leave out the cases that lack a risk.
        level: The confidence level of every interval.
        plot: Draw the calibration and decision curves to this .png, .svg or .pdf file.
        json: Print JSON, with every point of both curves.
    """
    from ..scores.calibration import calibration
    from ..scores.net_benefit import net_benefit

    if plot is not None:
        check_figure(plot, [file])
    cases = (table or FileOptions()).read_scores(file, risk, complete_cases, counts=counts)
    assert cases.y is not None
    shared: dict[str, Any] = {"groups": cases.groups, "prevalence": prevalence, "level": level}
    models = {}
    for name, risks in zip(cases.names, cases.X.T, strict=True):
        try:
            models[name] = (
                calibration(cases.y, risks, **shared),
                net_benefit(cases.y, risks, threshold, harm=harm, **shared),
            )
        except InputError as error:
            raise InputError(f"Judging {quoted(name)}: {error}") from None
    if plot is not None:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(10, 4.8), layout="constrained")
        left, right = figure.subplots(1, 2)
        for name, (fit, use) in models.items():
            fit.plot(left, label=name)
            use.plot(right, label=name)
        save_figure(figure, plot)
    if json:
        records = [
            {
                "risk": name,
                "calibration": fit.to_dict(),
                "net_benefit": use.table().to_dict("records"),
            }
            for name, (fit, use) in models.items()
        ]
        print(json_text({"models": records}))
    else:
        for name, (fit, use) in models.items():
            print(f"{name}:\n{fit}\n{use}".replace("\n", "\n  "))
