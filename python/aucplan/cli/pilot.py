"""`aucplan pilot`: from a table to a report and a saved model."""

from __future__ import annotations

import textwrap
import warnings
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from ..basics.errors import InputError
from ..basics.files import json_text
from . import part_options
from .run_options import RunOptions
from .table_options import TableOptions, Values

if TYPE_CHECKING:
    from ..data.dataset import Dataset
    from ..planning.report.page import Report


def pilot(
    file: Path,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    table: TableOptions | None = None,
    target_auc: float | None = None,
    cases: Annotated[list[int] | None, Parameter(consume_multiple=True)] = None,
    assurance: float | None = None,
    bound: float | None = None,
    sensitivity: float | None = None,
    specificity: float | None = None,
    prevalence: float | None = None,
    confidence: float = 0.95,
    conservative: bool = False,
    classifiers: str | None = None,
    select: str = "auto",
    keep: Values | None = None,
    feature_set: Values | None = None,
    by: Values | None = None,
    splits: int | None = None,
    halvings: int = 24,
    half_splits: int | None = None,
    seed: int = 0,
    json: bool = False,
    run: RunOptions | None = None,
) -> None:
    """Plan a study from a pilot table: which classifier, how good, how many cases, which threshold.

    Args:
        file: A table with a row for each case.
        output: The folder for report.html, model.json, and the figures and tables.
        target_auc: Say how many training cases this AUC takes.
        cases: More training sizes to forecast, counting both classes.
        assurance: The share of studies that are to reach the target AUC, such as 0.8. By default
            it is their mean AUC that reaches it.
        bound: The AUC that a validation is to show the model above. By default, 0.05 under the
            pilot's.
        sensitivity: The sensitivity that the threshold aims for. By default 0.9.
        specificity: Aim for this specificity instead.
        prevalence: The share of positives among the people who will be tested, if it is not the
            pilot's. Risks and predictive values are given for it.
        confidence: The chance that the conservative threshold reaches its aim on new cases.
        conservative: Save the model with the conservative threshold, not the expected one.
        classifiers: Some of average,ridge,lasso,forest,lda,logistic,qda,rankqda,network. Or your
            own settings, as in "normal_scores + lasso(l1_ratio=0.5)".
        select: The features that each fit keeps: auto, all, a number, or a selector, as in
            "stepwise(f_in=4)" or "filter(10, max_correlation=0.8)".
        keep: Columns, by name or glob, that pass every selector and escape the penalty.
        feature_set: A name and its columns, as in clinical=age,sex. Repeat it to compare sets
            with each other and with their union.
        by: A column of subgroups, such as sex. May be repeated.
        splits: Random splits at each training size. By default 96, or 32 for over 2,000 cases.
        halvings: Divisions of the table into disjoint halves, which give the intervals.
        half_splits: Random splits of each half. By default 10, or 2 for over 2,000 cases.
        seed: Fixes every result.
        json: Print JSON.
    """
    from ..planning.aims import Aims
    from ..planning.pilot import pilot as run_pilot
    from ..planning.report import files, page, records
    from ..planning.thresholds import check_conservative

    if sensitivity is not None and specificity is not None:
        raise InputError("A threshold has one aim. Give --sensitivity or --specificity, not both.")
    sensitivity = Aims.sensitivity if sensitivity is None else sensitivity
    aims = Aims(
        target_auc, sensitivity, confidence, specificity, prevalence, bound, assurance, cases or ()
    )
    files.check_results(output, [file])
    table = table or TableOptions()
    data = table.read(file)
    aims = replace(aims, by={name: _subgroups(table, file, data, name) for name in by or ()})
    if conservative:
        check_conservative(data, *aims.rate, confidence)
    chosen, selector = (
        _classifiers(classifiers, len(data.y)),
        part_options.selection(select, "auto"),
    )
    with (run or RunOptions()).connected() as n_jobs:
        study = run_pilot(
            *(data, chosen, selector, seed, n_jobs),
            feature_sets=_feature_sets(feature_set or []),
            keep=keep,
            splits=splits,
            halvings=halvings,
            half_splits=half_splits,
        )
        report = page.report(study, aims, for_folder=True)
        sure = confidence if conservative else None
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # the report says it
            model = study.model(sensitivity, sure, specificity=specificity, prevalence=prevalence)
        found, written = report.plan, report.write_folder(output)
        saved = model.save(output / "model.json")
        if json:
            print(json_text(records.record(found)))
            return
        _show(report)
    holds = f"holds the model, with the {'second' if conservative else 'first'} threshold"
    use = holds if found.shows_signal else "is for testing only"
    print(f"The report is {written}. {saved} {use}.")


def _subgroups(table: TableOptions, file: Path, data: Dataset, column: str) -> Any:
    from ..planning.columns import check_subgroups

    try:
        check_subgroups(data, names := table.read_column(file, column))
    except InputError as error:
        raise InputError(f'--by cannot make subgroups of "{column}". {error}') from None
    return names


def _classifiers(text: str | None, n_cases: int) -> dict[str, Any] | None:
    """A bare name is the pilot's own candidate of that name."""
    from ..planning.candidates import default_classifiers
    from ..resampling.recipes import classifier_name

    if text is None:
        return None
    known, chosen = {it[0].lower(): it for it in default_classifiers(n_cases).items()}, {}
    depths = accumulate((letter in "([{") - (letter in ")]}") for letter in text)
    marked = (
        "\n" if it == "," and not depth else it for it, depth in zip(text, depths, strict=True)
    )
    for piece in "".join(marked).split("\n"):
        if piece.strip().lower() in known:
            name, classifier = known[piece.strip().lower()]
        else:
            (classifier,) = part_options.classifiers("Each of --classifiers", piece.strip())
            name = classifier_name(classifier)
        chosen[name] = classifier
    return chosen


def _feature_sets(given: list[str]) -> dict[str, list[str]]:
    sets: dict[str, list[str]] = {}
    for name, _, columns in (text.partition("=") for text in given):
        if not (name.strip() and columns):
            raise InputError(
                f'--feature-set takes a name and columns, as in clinical=age,sex, not "{name}".'
            )
        sets.setdefault(name.strip(), []).append(columns)
    return sets


def _show(report: Report) -> None:
    plan = report.plan
    for question, sentences in report.answers.items():
        print(question)
        print(textwrap.indent(textwrap.fill(" ".join(sentences), 86, break_on_hyphens=False), "  "))
    for name, parts in plan.subgroups.items():
        print(f"By {name}\n{parts}")
    for forecast in plan.forecasts:
        if forecast.n_cases in plan.aims.cases:
            auc = forecast.auc if plan.shows_signal else f"at most {forecast.auc.high:.3f}"
            print(f"AUC at {forecast.n_cases:,} cases: {auc}")
