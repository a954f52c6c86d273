"""Draws curves in the manner of Chan et al."""

from collections.abc import Sequence
from itertools import cycle
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import NullFormatter, ScalarFormatter

from ..basics.plotting import FIGURE_SIZE, axes, plain
from .curve import HOLDOUT, RESUB, Curve
from .extrapolation import fit_line
from .spread import QUANTILES, holdout_quantiles

_MARKERS = "osD^vPX"
_GUIDE = "0.35"
_BAND: dict[str, Any] = {"alpha": 0.15, "linewidth": 0}
_LABEL_WIDTH = 36  # characters on a line of the legend
_MOST_TICKS = 12
_PANEL_WIDTH, _MARGIN = 4.9, 0.6  # inches: the axes with their labels, and round the legend


def plot_curves(
    curves: Sequence[Curve],
    ax: Axes | None,
    x: str = "1/N",
    lines: bool = False,
    labels: Sequence[str] | None = None,
    min_size: int | None = None,
    spread: bool = False,
) -> Axes:
    is_new, ax, handles = ax is None, axes(ax), list[Artist]()
    power = -1.0 if x == "1/N" else 1.0
    named = zip(curves, labels or _labels(curves), cycle(_MARKERS), strict=False)
    for index, (curve, label, marker) in enumerate(named):
        style = {"color": f"C{index % 10}", "marker": marker, "markersize": 4, "linewidth": 1.3}
        at = curve.n_positive**power
        label = plain(fill(label, _LABEL_WIDTH))
        handles += ax.plot(at, curve.mean[:, RESUB], "-", label=label, **style)  # type: ignore[arg-type]
        ax.plot(at, curve.mean[:, HOLDOUT], "--", markerfacecolor="white", **style)  # type: ignore[arg-type]
        if spread:
            ax.fill_between(at, *holdout_quantiles(curve).T, color=f"C{index % 10}", **_BAND)
        if lines:
            _draw_line(ax, curve, min_size, power, f"C{index % 10}")
    handles += [
        Line2D([], [], color=_GUIDE, linestyle="-", label="resubstitution"),
        Line2D([], [], color=_GUIDE, linestyle="--", label="hold-out"),
    ]
    if spread:
        share = f"middle {QUANTILES[1] - QUANTILES[0]:.0%} of studies"
        handles.append(Patch(color=_GUIDE, label=share, **_BAND))
    if _draw_optima(ax, curves):
        handles.append(Line2D([], [], color=_GUIDE, linestyle=":", linewidth=1, label="optimum"))
    legend = ax.legend(
        handles=handles,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        fontsize="small",
    )
    if is_new:
        figure = ax.figure.figure
        inches = legend.get_window_extent().transformed(figure.dpi_scale_trans.inverted())
        figure.set_figwidth(max(FIGURE_SIZE[0], _PANEL_WIDTH + inches.width))
        figure.set_figheight(max(FIGURE_SIZE[1], _MARGIN + inches.height))
    equal = all((curve.n_positive == curve.n_negative).all() for curve in curves)
    cases = "training cases per class" if equal else "positive training cases"
    if x == "1/N":
        ax.set(xlabel=f"1 / {cases}", ylabel="AUC")
        ax.set_xlim(left=0)
    else:
        ax.set(xlabel=cases.capitalize(), ylabel="AUC", xscale="log")
        ax.set_xticks(_spaced({size for curve in curves for size in curve.n_positive}))
        ax.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    if len({curve.source for curve in curves}) == 1:
        ax.set_title(plain(curves[0].source), fontsize="medium")
    return ax


def _draw_optima(ax: Axes, curves: Sequence[Curve]) -> bool:
    """Where optima differ, each takes the colour of its first curve."""
    colours: dict[float, str] = {}
    for index, curve in enumerate(curves):
        auc = None if curve.population is None else curve.population.optimal_auc
        if auc is not None and not np.isclose(auc, list(colours)).any():
            colours[auc] = f"C{index % 10}"
    for auc, colour in colours.items():
        ax.axhline(auc, color=colour if len(colours) > 1 else _GUIDE, linestyle=":", linewidth=1)
    return bool(colours)


def _spaced(sizes: set[int]) -> list[int]:
    """Those of the sizes whose labels do not run together on a log axis."""
    least_ratio, ticks = (max(sizes) / min(sizes)) ** (1 / _MOST_TICKS), [min(sizes)]
    for size in sorted(sizes):
        if size > least_ratio * ticks[-1]:
            ticks.append(size)
    return ticks


def _draw_line(ax: Axes, curve: Curve, min_size: int | None, power: float, colour: str) -> None:
    line = fit_line(curve, min_size)
    if len(line.used) > 1:
        furthest = curve.n_positive[-1] * (1e6 if power < 0 else 4)
        sizes = np.geomspace(curve.n_positive[line.used[0]], furthest, 100)
        aucs = line.limits.mean(0) + np.outer(1 / sizes, line.slopes.mean(0))
        ax.plot(sizes**power, aucs.clip(0, 1), color=colour, linewidth=0.6, alpha=0.7)


def _labels(curves: Sequence[Curve]) -> list[str]:
    """Each curve's name, in as few parts as tell the curves apart."""
    several_sources = len({curve.source for curve in curves}) > 1
    several_classifiers = len({curve.classifier for curve in curves}) > 1
    labels = []
    for curve in curves:
        epochs = {other.epochs for other in curves if other.classifier == curve.classifier}
        parts = {
            curve.source: several_sources,
            curve.classifier: several_classifiers or not several_sources,
            f"{curve.epochs:,} epochs" if curve.epochs else "": len(epochs) > 1,
        }
        labels.append(", ".join(part for part, needed in parts.items() if needed))
    return labels
