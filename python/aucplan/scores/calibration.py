"""Whether predicted risks come true as often as they say."""

from __future__ import annotations

import math
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..basics import checks, plotting
from ..basics.notebook import Tabular, frame
from .calibration_fits import CalibrationFits
from .intervals import Interval, measures_table, measures_text
from .risks import checked_risks, risk_at_prevalence, risk_sample

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


def calibration(
    y: ArrayLike,
    risk: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    positive: object = None,
    prevalence: float | None = None,
    level: float = 0.95,
) -> Calibration:
    """Judges predicted risks against outcomes, on cases that took no part in making them.

    Args:
        y: Each case's label.
        risk: Each case's predicted probability of being positive.
        groups: Each case's patient, if some have several cases.
        positive: The positive label, or several. Booleans, 0/1 and -1/1 need none.
        prevalence: For cases that were picked by their class, the prevalence that the risks are
            meant for. They are then corrected to these cases' prevalence before they are judged.
        level: The confidence level of the intervals.

    Returns:
        The `slope`, `intercept` and `brier` score with their intervals, `curve()` and `plot()`.

    Examples:
        >>> import aucplan as ap
        >>> result = ap.calibration([0, 0, 0, 1, 0, 1, 1, 1], [0.25] * 4 + [0.75] * 4)
        >>> round(result.slope, 2), result.brier
        (1.0, 0.1875)
    """
    level = checks.number("level", level, 0, 1)
    labels, risks, codes = risk_sample(y, risk, positive, groups)
    risks, share = risks.astype(np.float64), float(labels.mean())
    notes = []
    if prevalence is not None:
        risks = risk_at_prevalence(risks, checks.number("prevalence", prevalence, 0, 1), share)
        notes.append(f"Risks were corrected from a prevalence of {prevalence:g} to {share:.3g}.")
    if n_certain := np.count_nonzero((risks == 0) | (risks == 1)):
        notes.append(
            f"For the slope, intercept and curve, risks of exactly 0 or 1 ({n_certain:,} here) are "
            "taken to be half as far from certainty as the most certain other risk."
        )
    fits = CalibrationFits(labels.astype(np.float64), risks, codes, level)
    slope, brier = fits.slope(), fits.brier()
    if math.isnan(slope[0]):
        cause = "of the two classes do not overlap" if np.ptp(risks) else "are all the same"
        notes.append(f"There is no slope or curve, as the risks {cause}.")
    measures = *slope, *fits.intercept(), *brier, *fits.observed_over_expected()
    scaled_brier = 1 - brier[0] / (share * (1 - share))
    return Calibration(*measures, scaled_brier, len(labels), int(labels.sum()), notes, fits)


@dataclass(frozen=True, eq=False, repr=False)
class Calibration(Tabular):
    """How well predicted risks match outcomes, as `calibration` finds it.

    Attributes:
        slope: The calibration slope. Under 1, the risks are too extreme.
        intercept: Calibration in the large. Under 0, the risks are too high on the whole.
        observed_over_expected: The positive cases found, over the number that the risks predict.
        brier: The mean squared error of the risks.
        slope_interval: The slope's confidence interval. The three measures above have one too.
        scaled_brier: The share by which `brier` beats giving every case the prevalence.
        slope_se: A logistic regression's own standard error, as is `intercept_se`. Unlike the
            intervals, these take no account of patients.
        notes: Sentences on what could not be estimated.

    Examples:
        >>> import aucplan as ap
        >>> ap.calibration([0, 1, 0, 1], [0.2, 0.4, 0.6, 0.8]).observed_over_expected
        1.0
    """

    slope: float
    slope_se: float
    slope_interval: Interval
    intercept: float
    intercept_se: float
    intercept_interval: Interval
    brier: float
    brier_interval: Interval
    observed_over_expected: float
    observed_over_expected_interval: Interval
    scaled_brier: float
    n_cases: int
    n_positive: int
    notes: list[str]
    _fits: CalibrationFits

    def table(self) -> pd.DataFrame:
        """A row for each measure, with its `value`, `low` and `high`.

        Examples:
            >>> import aucplan as ap
            >>> result = ap.calibration([0, 0, 0, 1, 0, 1, 1, 1], [0.25] * 4 + [0.75] * 4)
            >>> result.table()["measure"].tolist()
            ['Slope', 'Intercept', 'Observed over expected', 'Brier score']
        """
        return measures_table(self._measures())

    def curve(self, risks: ArrayLike | None = None) -> pd.DataFrame:
        """The smooth calibration curve.

        Args:
            risks: Where to read it. By default, at 100 points across the cases' risks.

        Returns:
            A row for each `risk`, with the share `observed` to be positive, `low` and `high`.

        Examples:
            >>> import aucplan as ap
            >>> result = ap.calibration([0, 0, 0, 1, 0, 1, 1, 1], [0.25] * 4 + [0.75] * 4)
            >>> result.curve([0.25, 0.75])["observed"].round(2).tolist()
            [0.25, 0.75]
        """
        at = np.linspace(self._fits.risks.min(), self._fits.risks.max(), 100)
        if risks is not None:
            at = checked_risks(risks).astype(np.float64).ravel()
        observed, low, high = self._fits.curve(at)
        return frame({"risk": at, "observed": observed, "low": low, "high": high})

    def plot(self, ax: Axes | None = None, label: str | None = None) -> Axes:
        """Draws the curve and its band, over a histogram of the risks, and returns the Axes.

        Args:
            ax: Where to draw. Pass one Axes to several results to overlay them.
            label: The model's name.

        Examples:
            >>> import aucplan as ap
            >>> result = ap.calibration([0, 0, 0, 1, 0, 1, 1, 1], [0.25] * 4 + [0.75] * 4)
            >>> result.plot().get_xlabel()
            'Predicted risk'
        """
        ax, curve = plotting.axes(ax), self.curve()
        plotting.diagonal(ax)
        name = "" if label is None else f"{plotting.label(label)}\n"
        legend = "\n".join(
            f"{measure} {value:.2f} ({interval.low:.2f} to {interval.high:.2f})"
            for measure, (value, interval) in self._measures().items()
            if measure in ("Slope", "Intercept") and not math.isnan(value)
        )
        (line,) = ax.plot(curve.risk, curve.observed, label=name + legend)
        shade: dict[str, Any] = {"color": line.get_color(), "linewidth": 0}
        ax.fill_between(curve.risk, curve.low, curve.high, alpha=0.15, **shade)
        counts, edges = np.histogram(self._fits.risks, 50, (0, 1))
        ax.stairs(0.08 * counts / counts.max(), edges, fill=True, alpha=0.4, **shade)
        ax.set(xlabel="Predicted risk", ylabel="Observed share of positive cases")
        ax.legend(loc="upper left", frameon=False, fontsize="small")
        return ax

    def to_dict(self) -> dict[str, Any]:
        """Every measure, and the points of the curve, as plain data.

        Examples:
            >>> import aucplan as ap
            >>> result = ap.calibration([0, 0, 0, 1, 0, 1, 1, 1], [0.25] * 4 + [0.75] * 4)
            >>> result.to_dict()["brier"]
            0.1875
        """
        public = {key: it for key, it in vars(self).items() if not key.startswith("_")}
        plain = {key: asdict(it) if isinstance(it, Interval) else it for key, it in public.items()}
        return plain | {"curve": self.curve().to_dict("records")}

    def __repr__(self) -> str:
        return f"{self._caption()}\n{measures_text(self._measures())}"

    def _caption(self) -> str:
        opening = f"Calibration of {self.n_cases:,} cases, {self.n_positive:,} of them positive"
        return "\n".join([opening, *self.notes])

    def _measures(self) -> dict[str, tuple[float, Interval]]:
        ratio = self.observed_over_expected, self.observed_over_expected_interval
        return {
            "Slope": (self.slope, self.slope_interval),
            "Intercept": (self.intercept, self.intercept_interval),
            "Observed over expected": ratio,
            "Brier score": (self.brier, self.brier_interval),
        }
