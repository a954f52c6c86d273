"""One marker's ROC curve, from which its intervals, fits and operating points are asked."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..basics import checks
from ..basics.errors import InputError, InputTypeError
from ..basics.notebook import Tabular
from . import areas, curve, intervals, thresholds, variance
from .binormal import Binormal, fit_binormal
from .classes import Classes, Groups, Scores
from .difference import Comparison, Hypothesis, welch_df
from .intervals import Estimate, Interval
from .operating_point import OperatingPoint, point_at
from .roc_plot import draw_marker

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

INTERVAL_METHODS = ("hybrid", "delong", "bootstrap")


@dataclass(frozen=True, eq=False, repr=False)
class Roc(Tabular):
    """An ROC curve with its `auc`, from `roc`. Other statistics are computed when asked for.

    Attributes:
        auc: The area under the curve.
        n_positive: The number of positive cases.
        n_negative: The number of negative cases.
        lower_is_positive: Whether the marker was said to fall with disease.

    Examples:
        >>> import aucplan as ap
        >>> ap.roc([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6]).operating_point(youden=True).rule
        '3.0 or above'
    """

    auc: float
    n_positive: int
    n_negative: int
    lower_is_positive: bool
    _classes: Classes  # negated if lower is positive
    _groups: Groups | None
    _independent_variance: float
    _dtype: np.dtype[Any]

    @property
    def variance(self) -> float:
        """DeLong's variance of the AUC; with groups, Obuchowski's."""
        if self._groups is None and not math.isnan(self._independent_variance):
            return self._independent_variance
        self._require_variance()
        return variance.delong_variance(self._components, self._groups)

    @property
    def why_no_variance(self) -> str | None:
        """The message that stands in for the variance and intervals when cases are too few."""
        return variance.why_no_variance(self.n_negative, self.n_positive, self._groups)

    @property
    def fpr(self) -> Scores:
        """1 - specificity at each threshold."""
        return self._points.fpr

    @property
    def tpr(self) -> Scores:
        """The sensitivity at each threshold."""
        return self._points.tpr

    @property
    def thresholds(self) -> NDArray[Any]:
        """An infinity, for calling no case positive, then each score from the most suspicious."""
        return 0 - self._points.thresholds if self.lower_is_positive else self._points.thresholds

    def interval(
        self, level: float = 0.95, method: str = "hybrid", resamples: int = 2000, seed: int = 0
    ) -> Interval:
        """A confidence interval for the AUC.

        Args:
            level: The confidence level.
            method: "hybrid" is wide enough even with few cases or an AUC of 1. "delong" (Wald) and
                "bootstrap" (stratified, percentile) are the usual ones, and are too narrow there.
            resamples: The number of bootstrap resamples.
            seed: Fixes those resamples.

        Returns:
            An `Interval`, which unpacks as `low, high`.

        Examples:
            >>> import aucplan as ap
            >>> curve = ap.roc([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6])
            >>> curve.interval()
            95% interval 0.2614 to 0.9945 (hybrid)
        """
        level = checks.number("level", level, 0, 1)
        checks.one_of("method", method, INTERVAL_METHODS)
        self._require_variance()
        negatives, positives, _ = self._classes
        if method == "bootstrap":
            aucs = intervals.bootstrap_aucs(negatives, positives, self._groups, resamples, seed)
            limits = intervals.percentile_limits(aucs, (1 - level) / 2)
        elif method == "delong":
            limits = intervals.wald_limits(self.auc, self.variance, level)
            method = method if self._groups is None else "obuchowski"
        else:
            n, m = self._effective_counts
            limits = intervals.hybrid_limits(self.auc, self.variance, n, m, level)
        return Interval(*limits, level, method)

    def compare(
        self, other: Roc, *, alternative: str = "two-sided", margin: float = 0, level: float = 0.95
    ) -> Comparison:
        """Welch's test of this AUC against one from other patients.

        For two markers of the same cases, `aucplan.compare` has more power. The options, and the
        adjustment where few cases are misranked, are the same as there.

        Args:
            other: The result of `roc` for the other patients.
            alternative: As in `aucplan.compare`.
            margin: As in `aucplan.compare`.
            level: The confidence level of the interval.

        Returns:
            The `difference`, which is this AUC less the other, with its limits and `p_value`.

        Examples:
            >>> import aucplan as ap
            >>> curve = ap.roc([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6])
            >>> other = ap.roc([0, 0, 1, 1], [1, 3, 2, 4])
            >>> round(curve.compare(other).difference, 2)
            0.14
        """
        if not isinstance(other, Roc):
            raise InputTypeError(f"Compare with another result of `roc`, not {other!r:.60}.")
        claim, aucs = Hypothesis.of(alternative, margin, level), (self.auc, other.auc)
        spread = self.variance + other.variance
        cases = min(self._effective_counts), min(other._effective_counts)
        adjusted = claim.adjusted(spread, aucs, cases, paired=False)
        df = welch_df((self.variance, other.variance), (self._df, other._df))
        if not adjusted:  # both markers are constant
            adjusted = sum(variance.newcombe_variance(0.5, n, n) for n in cases)
        name = "adjusted welch" if adjusted > spread else "welch"
        return claim.tested(*aucs, math.sqrt(adjusted), name, df)

    def partial_auc(
        self, specificity: tuple[float, float] = (0.8, 1.0), level: float = 0.95
    ) -> areas.PartialAuc:
        """The area under a part of the curve.

        Args:
            specificity: The lowest and highest specificity of that part.
            level: The confidence level.

        Returns:
            A `PartialAuc`, with the area as it is and as McClish scales it, each with an interval.

        Examples:
            >>> import aucplan as ap
            >>> curve = ap.roc([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6])
            >>> round(curve.partial_auc(specificity=(0.5, 1)).area, 3)
            0.389
        """
        level = checks.number("level", level, 0, 1)
        return areas.partial_auc(self._classes, self._groups, specificity, level)

    def average_precision(self, level: float = 0.95) -> Estimate:
        """The mean PPV at the positive cases' scores, as `value`, between `low` and `high`.

        It depends on the share of cases that are positive, and is about that share by chance.

        Args:
            level: The confidence level.

        Examples:
            >>> import aucplan as ap
            >>> curve = ap.roc([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6])
            >>> round(curve.average_precision().value, 3)
            0.917
        """
        level = checks.number("level", level, 0, 1)
        self._require_variance()
        return areas.average_precision(self._classes, self._groups, level)

    def binormal(self) -> Binormal:
        """The maximum-likelihood binormal curve, for ratings or continuous scores.

        With groups, its covariance is raised by as much as they raise DeLong's variance.

        Examples:
            >>> import aucplan as ap
            >>> counts = [40, 12, 3, 4, 9, 30]
            >>> ratings = ap.roc([0, 0, 0, 1, 1, 1], [1, 2, 3, 1, 2, 3], counts=counts)
            >>> round(ratings.binormal().az, 2)
            0.92
        """
        negatives, positives, _ = self._classes
        effect = 1.0
        if self._groups is not None:
            self._require_variance()
            effect = variance.design_effect(self._components, self._groups)
        return fit_binormal(negatives, positives, effect)

    def operating_point(
        self,
        sensitivity: float | None = None,
        confidence: float | None = None,
        *,
        specificity: float | None = None,
        threshold: float | None = None,
        youden: bool = False,
        prevalence: float | None = None,
        level: float = 0.95,
    ) -> OperatingPoint:
        """A threshold, with its 2 x 2 table and all the rates and ratios that come from it.

        Args:
            sensitivity: Takes the threshold that just reaches this sensitivity. On new cases it
                falls short about half the time.
            confidence: Moves that threshold until its target holds with this probability.
            specificity: Takes the threshold that just reaches this specificity.
            threshold: Takes this threshold, in the marker's own units.
            youden: Takes the threshold with the greatest sensitivity plus specificity. Being the
                best on these cases, it does somewhat worse on new ones.
            prevalence: The prevalence for the predictive values, if not that of these cases.
            level: The confidence level of the intervals.

        Returns:
            The `threshold`, `sensitivity`, `specificity`, `ppv`, `npv` and likelihood ratios.

        Examples:
            >>> import aucplan as ap
            >>> curve = ap.roc([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6])
            >>> curve.operating_point(sensitivity=1).rule
            '3.0 or above'
        """
        youden = checks.flag("youden", youden)
        if youden + sum(it is not None for it in (sensitivity, specificity, threshold)) != 1:
            raise InputError(
                "Give exactly one of `sensitivity`, `specificity`, `threshold` and `youden`."
            )
        level = checks.number("level", level, 0, 1)
        negatives, positives, _ = self._classes
        lows, highs = self._groups or (None, None)
        if sensitivity is not None:
            cut = thresholds.for_sensitivity(
                self._points, positives, highs, sensitivity, confidence
            )
        elif specificity is not None:
            cut = thresholds.for_specificity(self._points, negatives, lows, specificity, confidence)
        elif confidence is not None:
            raise InputError("`confidence` needs a `sensitivity` or a `specificity` to reach.")
        elif youden:
            cut = thresholds.youden(self._points, self.n_negative, self.n_positive)
        else:
            cut = self._as_score(threshold)
        return point_at(self._classes, self._groups, cut, self.lower_is_positive, level, prevalence)

    def plot(
        self,
        ax: Axes | None = None,
        label: str | None = None,
        binormal: bool = False,
        *,
        point: OperatingPoint | None = None,
        level: float = 0.95,
    ) -> Axes:
        """Draws the curve, with its AUC and interval in the legend, and returns the Axes.

        Args:
            ax: Where to draw. Pass one Axes to several curves to overlay them.
            label: The marker's name.
            binormal: Adds the binormal fit.
            point: A result of `operating_point`, to mark with its intervals.
            level: The confidence level of the AUC's interval.

        Examples:
            >>> import aucplan as ap
            >>> curve = ap.roc([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6])
            >>> curve.plot(label="Size").get_xlabel()
            '1 - specificity'
        """
        if not isinstance(point, OperatingPoint | None):
            raise InputTypeError(
                f"`point` must be a result of `operating_point`, not {point!r:.60}."
            )
        fit = self.binormal() if checks.flag("binormal", binormal) else None
        interval = None if self.why_no_variance else self.interval(level)
        return draw_marker(ax, self.fpr, self.tpr, label, self.auc, interval, fit, point)

    def table(self, level: float = 0.95) -> pd.DataFrame:
        """The AUC and its interval, as one row.

        Args:
            level: The confidence level.

        Examples:
            >>> import aucplan as ap
            >>> curve = ap.roc([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6])
            >>> curve.table().round(2)
              measure  value   low  high
            0     AUC   0.89  0.26  0.99
        """
        interval = None if self.why_no_variance else self.interval(level)
        return intervals.measures_table({"AUC": (self.auc, interval)})

    def __repr__(self) -> str:
        if reason := self.why_no_variance:
            return f"AUC {self.auc:.4f}, from {self._caption()}. {reason}"
        return f"AUC {self.auc:.4f}, {self.interval()}, from {self._caption()}"

    def _caption(self) -> str:
        return f"{self.n_positive:,} positive and {self.n_negative:,} negative cases"

    def _as_score(self, threshold: Any) -> Any:
        checks.number("threshold", threshold, ends="[]")
        if isinstance(threshold, np.generic):
            threshold = threshold.item()  # an unsigned integer would wrap round when negated
        if self._dtype.kind == "f" and self._dtype.itemsize < 8:
            # As NumPy compares: the float32 0.7 is not below 0.7.
            with np.errstate(over="ignore"):
                threshold = float(self._dtype.type(threshold))
        return 0 - threshold if self.lower_is_positive else threshold

    @cached_property
    def _components(self) -> tuple[Scores, Scores]:
        return variance.components(*self._classes[:2])

    @cached_property
    def _effective_counts(self) -> tuple[float, float]:
        return variance.effective_counts(*self._classes[:2], self._groups)

    @property
    def _df(self) -> float:
        if self._groups is None:
            return self.n_negative + self.n_positive - 1
        return variance.degrees_of_freedom(self._groups)

    @cached_property
    def _points(self) -> curve.Points:
        return curve.curve_points(self._classes)

    def _require_variance(self) -> None:
        if reason := self.why_no_variance:
            raise InputError(reason)
