"""The figures of a pilot's report."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from ...basics import plotting
from ...basics.pages import new_figure
from ...curves.curve import HOLDOUT
from ...curves.plot import plot_curves
from ...scores.paper_figures import COLUMN, forest_figure, risk_figures, roc_figure
from ..aims import Aims
from ..findings import Findings
from ..plan import Plan

_GUIDE = "0.35"


def learning_figures(study: Findings, aims: Aims) -> dict[str, Figure]:
    """Those that need only the pilot's first fits, by the stem of each one's file."""
    drawn = {"forecast": new_figure((4.6, 4.6)), "extrapolation": new_figure((6.4, COLUMN[1]))}
    draw_forecast(plotting.axes(drawn["forecast"].subplots()), study, aims)
    plot_curves([study._find().curve], drawn["extrapolation"].subplots(), lines=True)
    return drawn


def held_out_figures(plan: Plan) -> dict[str, Figure]:
    """Those of the held-out scores, by the stem of each one's file."""
    use = plan.use
    drawn = {"roc": roc_figure(plan.study.roc(), None if use is None else use.expected)}
    if use is not None:
        drawn |= risk_figures(use.calibration, use.net_benefit)
    if plan.sites is not None:
        drawn["sites"] = forest_figure(plan.sites, "Each site left out", plan.site_auc is not None)
    for number, (name, parts) in enumerate(plan.subgroups.items(), 1):
        drawn[f"subgroups-{number}"] = forest_figure(parts, f"By {plotting.label(name)}")
    return drawn


def draw_forecast(ax: Axes, study: Findings, aims: Aims) -> Axes:
    """Every classifier's measured curve, and the forecast for the whole analysis."""
    best = study._find()
    measured = best.curve.n_positive + best.curve.n_negative
    sizes = np.geomspace(measured[-1], max([10 * study.n_cases, *aims.cases]), 40).round()
    value, low, high = np.transpose(
        [(it.value, *it) for it in map(study.forecast, map(int, sizes))]
    )
    for index, it in enumerate(study._tried):
        ax.plot(
            measured,
            it.curve.mean[:, HOLDOUT],
            "o-",
            color=f"C{index % 10}",
            linewidth=1.8 if it is best else 0.7,
            markersize=4 if it is best else 2,
            label=plotting.label(it.candidate.name),
        )
    # Under 0.5 a forecast is only bad luck: no procedure does worse than guessing on average.
    ax.plot(sizes, value.clip(0.5), "k--", linewidth=1.8, label="forecast")
    ax.fill_between(sizes, low.clip(0.5), high, color="0.88", linewidth=0, label="95% interval")
    ax.axvline(study.n_cases, color=_GUIDE, linewidth=0.7, label="size of the pilot")
    if aims.target_auc is not None:
        ax.axhline(aims.target_auc, color=_GUIDE, linestyle="-.", linewidth=0.9, label="target")
    ticks = [measured[0], study.n_cases // 2, *(times * study.n_cases for times in (1, 2, 4, 8))]
    ax.set(xscale="log", xlabel="Training cases", ylabel="AUC on new cases")
    ax.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    ax.xaxis.set_minor_locator(NullLocator())
    ax.legend(
        loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=3, frameon=False, fontsize="small"
    )
    return ax
