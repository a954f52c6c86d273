"""The results of `aucplan roc` as text, JSON and figures."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..basics.figure_files import save_figure
from ..basics.notebook import table_text
from ..basics.plotting import label
from ..scores.operating_point import OperatingPoint
from ..scores.pairwise import Tests, pairs_table
from ..scores.random_effects import PooledAuc
from ..scores.roc import Roc
from ..scores.roc_plot import draw_marker
from ..scores.subgroups import Subgroups

if TYPE_CHECKING:
    import pandas as pd

_PAIR_COLUMNS = ["a", "b", "difference", "low", "high", "p_value", "p_holm", "method"]


@dataclass(frozen=True)
class MarkerDivision:
    """One marker in the subgroups of one column. Sites are pooled, and other subgroups tested."""

    column: str
    subgroups: Subgroups
    table: pd.DataFrame
    pooled: PooledAuc | None
    tests: Tests

    @classmethod
    def of(
        cls,
        column: str,
        subgroups: Subgroups,
        point: OperatingPoint | None,
        is_site: bool,
        claim: dict[str, Any],
    ) -> MarkerDivision:
        table = subgroups.table(None if point is None else point.threshold)
        if is_site:
            return cls(column, subgroups, table, subgroups.pooled(), {})
        return cls(column, subgroups, table, None, subgroups.tests(**claim))

    def lines(self) -> list[str]:
        parts = table_text(self.table), _tests_text(self.tests), str(self.pooled or "")
        return [f"By {self.column}:", *(f"  {it}" for part in parts for it in part.splitlines())]

    def record(self) -> dict[str, Any]:
        return {
            "column": self.column,
            "subgroups": self.table.to_dict("records"),
            "pairs": pairs_table(self.tests).to_dict("records"),
            "pooled": self.pooled and asdict(self.pooled),
        }


@dataclass(frozen=True)
class Marker:
    name: str
    curve: Roc
    pool: str | None
    parts: dict[str, Any]
    divisions: list[MarkerDivision]

    def notes(self) -> list[str]:
        curve = self.curve
        notes = [curve.why_no_variance] if curve.why_no_variance else []
        if self.pool is not None:
            patients = f"{curve.n_positive:,} positive and {curve.n_negative:,} negative patients"
            score = "mean" if self.pool == "mean" else "most suspicious"
            notes.append(f"From {patients}, each with their {score} score.")
        if curve.lower_is_positive:
            notes.append("Lower scores mean positive.")
        elif curve.auc < 0.5:
            notes.append(
                "Under 0.5: positive cases score lower. The curve is not flipped. If this score is "
                "known to fall with disease, give --lower-is-positive, or name it with --lower."
            )
        return notes

    def text(self) -> str:
        parts, lines = dict(self.parts), self.notes()
        interval = f", {parts.pop('interval')}" if "interval" in parts else ""
        for key, part in parts.items():
            opening = "Average precision " if key == "average_precision" else ""
            lines += f"{opening}{part}".splitlines()
        lines += (line for division in self.divisions for line in division.lines())
        return "\n  ".join([f"{self.name}: AUC {self.curve.auc:.4f}{interval}", *lines])

    def record(self) -> dict[str, Any]:
        curve, records = self.curve, {key: asdict(part) for key, part in self.parts.items()}
        return {
            "score": self.name,
            "auc": curve.auc,
            **records.pop("interval", {"low": None, "high": None}),
            "variance": None if curve.why_no_variance else curve.variance,
            "n_positive": curve.n_positive,
            "n_negative": curve.n_negative,
            "lower_is_positive": curve.lower_is_positive,
            "notes": self.notes(),
            **records,
            "by": [division.record() for division in self.divisions],
        }


def text(markers: list[Marker], tests: Tests) -> str:
    return "\n".join(filter(None, [*(it.text() for it in markers), _tests_text(tests)]))


def record(markers: list[Marker], tests: Tests) -> dict[str, Any]:
    """The first marker's keys stand at the top. A second has `compared` and `comparison` too."""
    records = [marker.record() for marker in markers]
    whole = dict(records[0])
    if len(markers) == 2:
        whole |= {"compared": records[1], "comparison": asdict(*tests.values())}
    if len(markers) > 1:
        whole |= {"markers": records, "pairs": pairs_table(tests).to_dict("records")}
    return whole


def draw_curves(path: Path, markers: list[Marker]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.5, 5.5), layout="constrained")
    ax = figure.add_subplot()
    for it in markers:
        parts = (it.parts.get(key) for key in ("interval", "binormal", "operating_point"))
        draw_marker(ax, it.curve.fpr, it.curve.tpr, it.name, it.curve.auc, *parts)
    save_figure(figure, path)


def draw_forests(path: Path, markers: list[Marker]) -> None:
    from matplotlib.figure import Figure

    panels = [(marker.name, it) for marker in markers for it in marker.divisions]
    heights = [it.subgroups.figure_height for _, it in panels]
    figure = Figure(figsize=(6.4, sum(heights)), layout="constrained")
    grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)
    for ax, (name, it) in zip(grid.flat, panels, strict=True):
        it.subgroups.plot(ax, pooled=it.pooled is not None)
        ax.set_title(f"{label(name)}, by {label(it.column)}", fontsize="medium")
    save_figure(figure, path)


def _tests_text(tests: Tests) -> str:
    if len(tests) < 2:
        return "".join(f"{a} against {b}: {test}" for (a, b), test in tests.items())
    test = next(iter(tests.values()))
    heading = f"Differences in AUC, a less b, with {100 * test.level:g}% intervals{test.claim}:"
    return f"{heading}\n{table_text(pairs_table(tests)[_PAIR_COLUMNS])}"
