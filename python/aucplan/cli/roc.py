"""`aucplan roc`: the AUC of columns of scores, and whatever else is asked of their curves."""

from __future__ import annotations

import math
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from cyclopts import Parameter

from ..basics.errors import InputError
from ..basics.figure_files import check_figure
from ..basics.files import json_text
from .table_options import FileOptions, Value, Values

if TYPE_CHECKING:
    from ..scores.operating_point import OperatingPoint
    from ..scores.roc import Roc


@Parameter(name="*", group="Operating point")
@dataclass(kw_only=True)
class PointOptions:
    sensitivity: float | None = None
    """Show the threshold that reaches this sensitivity, such as 0.9."""
    specificity: float | None = None
    """Show the threshold that reaches this specificity."""
    youden: bool = False
    """Show the threshold with the greatest sensitivity plus specificity."""
    threshold: list[float] | None = None
    """Show what this threshold of the first score does. Repeat it for the other scores in turn."""
    confidence: float | None = None
    """The probability with which the threshold must reach its target on new cases."""
    prevalence: float | None = None
    """Give the PPV and NPV at this prevalence, and not at that of these cases."""

    def points(self, curves: list[Roc], level: float) -> list[OperatingPoint]:
        """One for each curve, or for as many as there are thresholds."""
        thresholds: list[Any] = self.threshold or [None] * len(curves)
        if len(thresholds) > len(curves):
            raise InputError("There are more thresholds than scores. Give one for each score.")
        return [
            curve.operating_point(**vars(self) | {"threshold": threshold}, level=level)
            for curve, threshold in zip(curves, thresholds, strict=False)
        ]


@Parameter(name="*", group="Tests")
@dataclass(kw_only=True)
class ComparingOptions:
    test: Literal["auto", "delong", "hanley-mcneil", "bootstrap"] = "auto"
    """The paired test. With few misranked cases, only auto gives a sound P value."""
    alternative: Literal["two-sided", "greater", "less"] = "two-sided"
    """Whether to show that two AUCs differ, or that the first is greater or less."""
    margin: float = 0
    """With --alternative greater, show that the first AUC is no worse by this much."""


def roc(
    file: Path,
    /,
    *,
    score: Values,
    compare: Value = None,
    lower_is_positive: bool = False,
    lower: Values | None = None,
    counts: Value = None,
    pool: Literal["max", "mean"] | None = None,
    by: Values | None = None,
    site: Value = None,
    table: FileOptions | None = None,
    complete_cases: bool = False,
    level: float = 0.95,
    method: Literal["hybrid", "delong", "bootstrap"] = "hybrid",
    tests: ComparingOptions | None = None,
    resamples: int = 2000,
    seed: int = 0,
    partial: tuple[float, float] | None = None,
    average_precision: bool = False,
    binormal: bool = False,
    point: PointOptions | None = None,
    plot: Path | None = None,
    forest: Path | None = None,
    json: bool = False,
) -> None:
    """The AUC of one score or several, with intervals and tests.

    Args:
        file: A table with a row for each case.
        score: A column of scores. Repeat it, or give a glob, to test every pair of several.
        compare: One more column of scores, against which each --score is tested.
        lower_is_positive: Every score falls with disease. By default, higher means positive.
        lower: A column of scores that falls with disease, if not all do. May be repeated.
        counts: The column that says how many cases each row stands for.
        pool: Judge each patient of --groups by their most suspicious score or their mean.
        by: Add the AUC in each subgroup of this column, with tests between them. May be repeated.
        site: Add the AUC at each site in this column, and the sites' pooled AUC.
        complete_cases: Leave out the cases that lack a score.
        level: The confidence level of every interval.
        method: The AUC's interval. Only hybrid is wide enough with few cases or a high AUC.
        resamples: The number of bootstrap resamples.
        seed: The seed of the bootstrap.
        partial: Add the area over a range of specificity, as in --partial 0.8 1.
        average_precision: Add the area under the precision-recall curve.
        binormal: Add the maximum-likelihood binormal fit.
        plot: Draw the curves to this .png, .svg or .pdf file.
        forest: Draw the forest plot of --by or --site to such a file.
        json: Print the results as JSON.
    """
    from ..scores.markers import compare_markers
    from ..scores.pairwise import MOST_PAIRS
    from ..scores.subgroups import subgroups
    from . import roc_output

    for figure in filter(None, (plot, forest)):
        check_figure(figure, [file])
    if forest is not None and (forest == plot or not (by or site)):
        raise InputError("--forest needs --by or --site, and a file other than that of --plot.")
    tests, divisions = tests or ComparingOptions(), [*(by or []), *filter(None, [site])]
    cases = (table or FileOptions()).read_scores(
        file, score, complete_cases, compare=compare, lower=lower, counts=counts, by=divisions
    )
    y, columns = cases.y, dict(zip(cases.names, cases.X.T, strict=True))
    assert y is not None
    falling = cases.names if lower_is_positive else cases.lower
    shared: dict[str, Any] = {"groups": cases.groups, "pool": pool, "level": level}
    markers = compare_markers(y, columns, lower_is_positive=falling, **shared)
    found = [] if point is None else point.points([*markers.curves.values()], level)
    points = dict(zip(columns, found, strict=False))
    claim: dict[str, Any] = {"alternative": tests.alternative, "margin": tests.margin}

    results = []
    for name, curve in markers.curves.items():
        it = roc_output.Marker(name, curve, pool, {}, [])
        if curve.why_no_variance is None:
            it.parts["interval"] = curve.interval(level, method, resamples, seed)
        if partial is not None:
            it.parts["partial_auc"] = curve.partial_auc(partial, level)
        if average_precision:
            it.parts["average_precision"] = curve.average_precision(level)
        if binormal:
            it.parts["binormal"] = curve.binormal()
        if name in points:
            it.parts["operating_point"] = points[name]
        for index, (column, members) in enumerate(cases.by):
            parts = subgroups(
                y, columns[name], members, lower_is_positive=name in falling, **shared
            )
            is_site = index == len(by or [])
            it.divisions.append(
                roc_output.MarkerDivision.of(column, parts, points.get(name), is_site, claim)
            )
        results.append(it)
    against, pairs = None if compare is None else cases.names[-1], {}
    if against is None and math.comb(len(columns), 2) > MOST_PAIRS:
        print("There are too many pairs to test. Name one score with --compare.", file=sys.stderr)
    else:
        pairs = markers.tests(against, tests.test, resamples=resamples, seed=seed, **claim)

    if plot is not None:
        roc_output.draw_curves(plot, results)
    if forest is not None:
        roc_output.draw_forests(forest, results)
    print(json_text(roc_output.record(results, pairs)) if json else roc_output.text(results, pairs))
