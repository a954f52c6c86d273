"""The figures that reports share. Each is one column of a journal wide, and so fits a phone."""

from matplotlib.figure import Figure

from ..basics import plotting
from ..basics.figure_files import add_fonts
from ..basics.numbers import percent
from ..basics.pages import new_figure
from .calibration import Calibration
from .net_benefit import NetBenefit
from .operating_point import OperatingPoint
from .roc_result import Roc
from .subgroups import Subgroups

COLUMN = (4.2, 4.0)  # inches
_INCHES_PER_LETTER = 0.08


def roc_figure(curve: Roc, point: OperatingPoint | None, level: float = 0.95) -> Figure:
    figure = new_figure(COLUMN)
    ax = curve.plot(figure.subplots(), point=point, level=level)
    if point is not None:
        # The legend leaves out the threshold, whose scale tells a reader nothing.
        legend = (
            f"Sensitivity {percent(point.sensitivity)}, specificity {percent(point.specificity)}"
        )
        ax.get_legend().get_texts()[-1].set_text(legend)  # type: ignore[union-attr]
    return figure


def risk_figures(calibration: Calibration | None, benefit: NetBenefit | None) -> dict[str, Figure]:
    drawn = {}
    for name, curve in ("calibration", calibration), ("net-benefit", benefit):
        if curve is not None:
            drawn[name] = new_figure(COLUMN)
            curve.plot(drawn[name].subplots())
    return drawn


def forest_figure(parts: Subgroups, title: str, pooled: bool = False) -> Figure:
    longest = max(len(plotting.label(name)) for name in parts.sizes)
    figure = new_figure((COLUMN[0] + 0.4 + _INCHES_PER_LETTER * longest, parts.figure_height))
    parts.plot(figure.subplots(), pooled).set_title(title, loc="left", fontsize="medium")
    add_fonts(figure)
    return figure
