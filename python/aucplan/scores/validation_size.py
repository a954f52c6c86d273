"""The test cases needed for a fixed classifier: to beat a bound, or to be measured closely."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..basics import checks
from ..basics.errors import InputError
from ..basics.notebook import Tabular, frame
from . import precision
from .bound_power import cases_for_auc, cases_for_rate
from .planned import class_ratio, round_up

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class ValidationSize(Tabular):
    """The test cases that a validation needs.

    `criteria` has the cases that each measure needs, and `n_cases` is the largest of them.

    With a `bound`, `power` is the chance that the interval's lower limit exceeds it. Without one,
    both are None, and `widths` has the width asked of each measure's interval.

    Examples:
        >>> import aucplan as ap
        >>> ap.validation_size(auc=0.8, width=0.1).criteria
        {'AUC': 302}
    """

    n_positive: int
    n_negative: int
    n_cases: int
    power: float | None
    measure: str | None
    expected: float | None
    bound: float | None
    level: float
    criteria: dict[str, int]
    widths: dict[str, float]

    def table(self) -> pd.DataFrame:
        """A row for each `measure`, with the `n_cases` that it needs.

        Examples:
            >>> import aucplan as ap
            >>> ap.validation_size(auc=0.8, width=0.1).table()
              measure  n_cases
            0     AUC      302
        """
        return frame(list(self.criteria.items()), ["measure", "n_cases"])

    def __repr__(self) -> str:
        return self._caption()

    def _caption(self) -> str:
        interval = f"{100 * self.level:g}% interval"
        classes = f"{self.n_positive:,} positive and {self.n_negative:,} negative"
        lines = [f"{self.n_cases:,} cases: {classes}."]
        if self.bound is not None:
            lines.append(
                f"If the true {self.measure} is {self.expected:g}, its {interval} lies above "
                f"{self.bound:g} with probability {self.power:.3f}."
            )
        lines += (
            f"{self.criteria[name]:,} make the {interval} of the {name} about {width:g} wide."
            for name, width in self.widths.items()
        )
        return "\n".join(lines)


def validation_size(
    *,
    auc: float | None = None,
    sensitivity: float | None = None,
    specificity: float | None = None,
    bound: float | None = None,
    width: float | None = None,
    slope_width: float | None = None,
    oe_width: float | None = None,
    power: float = 0.8,
    level: float = 0.95,
    negatives_per_positive: float | None = None,
    prevalence: float | None = None,
    spread: float = 1.0,
    design_effect: float = 1.0,
    log_odds: tuple[float, float] | None = None,
    risk_beta: tuple[float, float] | None = None,
) -> ValidationSize:
    """The test cases needed for an interval to lie above a `bound`, or to have a stated width.

    Args:
        auc: The AUC that you expect.
        sensitivity: The sensitivity that you expect, in place of `auc`.
        specificity: The specificity that you expect, in place of `auc`.
        bound: The value that the lower limit of that measure's interval must exceed.
        width: In place of `bound`, the whole width of that interval: 0.1 for 0.05 either way.
        slope_width: The width of the calibration slope's interval, often 0.2.
        oe_width: The width of the interval of observed over expected positives, often 0.2.
        power: The probability of exceeding `bound`.
        level: The level of the two-sided interval, so a bound is tested at 2.5% by default.
        negatives_per_positive: The class ratio; 1 by default.
        prevalence: The share of cases that are positive, in place of the ratio.
        spread: The positives' standard deviation over the negatives', for an AUC's `bound`.
        design_effect: 1 + (cases per patient - 1) x their correlation. It multiplies the cases.
        log_odds: For `slope_width`, the mean and standard deviation of the model's log-odds. By
            default their distribution follows from `auc` and the prevalence.
        risk_beta: In place of `log_odds`, the two shapes of a beta distribution of the risks.

    Returns:
        `n_positive`, `n_negative` and `n_cases`, and the cases for each of the `criteria`.

    Examples:
        >>> import aucplan as ap
        >>> ap.validation_size(auc=0.85, bound=0.75).n_cases
        164
        >>> ap.validation_size(auc=0.8, width=0.1).n_cases
        302
    """
    measures = {"AUC": auc, "sensitivity": sensitivity, "specificity": specificity}
    given = {
        name: checks.number(name.lower(), value, 0, 1)
        for name, value in measures.items()
        if value is not None
    }
    if (bound is None) == all(it is None for it in (width, slope_width, oe_width)):
        raise InputError(
            "Give either a `bound` for the interval to lie above, or its `width`, `slope_width` or "
            "`oe_width`."
        )
    if len(given) > 1 or (not given and (bound is not None or width is not None)):
        raise InputError("Give the expected value of one of `auc`, `sensitivity`, `specificity`.")
    level = checks.number("level", level, 0.5, 1, "[)")
    design_effect = checks.number("design_effect", design_effect, 1, 1e6, "[]")
    ratio = class_ratio(negatives_per_positive, prevalence)
    if bound is not None:
        ((measure, expected),) = given.items()
        return _for_bound(measure, expected, bound, power, level, ratio, spread, design_effect)

    share, needs, widths = 1 / (1 + ratio), {}, {}
    if width is not None:
        ((name, value),) = given.items()
        widths[name] = checks.number("width", width, 0.001, 1, "[)")
        needs[name] = precision.for_measure(name, value, width, share, level)
    if slope_width is not None:
        widths["calibration slope"] = checks.number("slope_width", slope_width, 0.001, 10, "[]")
        risks = precision.planned_risks(auc, share, log_odds, risk_beta)
        needs["calibration slope"] = precision.for_slope(slope_width, risks, level)
    if oe_width is not None:
        name = "ratio of observed to expected"
        widths[name] = checks.number("oe_width", oe_width, 0.001, 10, "[]")
        needs[name] = precision.for_observed_over_expected(oe_width, share, level)
    criteria = {name: round_up(cases * design_effect) for name, cases in needs.items()}
    n_cases = max(criteria.values())
    n_positive = round_up(n_cases * share)
    sizes = n_positive, n_cases - n_positive, n_cases
    aim = next(iter(given.items()), (None, None))
    return ValidationSize(*sizes, None, aim[0], aim[1], None, level, criteria, widths)


def _for_bound(
    measure: str,
    expected: float,
    bound: float,
    power: float,
    level: float,
    ratio: float,
    spread: float,
    design_effect: float,
) -> ValidationSize:
    bound = checks.number("bound", bound, 0, 1)
    if expected <= bound:
        raise InputError(
            f"The expected {measure} ({expected:g}) must exceed the bound to be shown ({bound:g})."
        )
    power = checks.number("power", power, 0.5, 1, "[)")
    spread = checks.number("spread", spread, 0.01, 100, "[]")
    if measure == "AUC":
        n, reached = cases_for_auc(expected, bound, power, level, ratio, spread)
    else:
        n, reached = cases_for_rate(expected, bound, power, level)
    n = round_up(n * design_effect)
    if measure == "specificity" or (measure == "AUC" and ratio < 1):
        n_positive, n_negative = round_up(n / ratio), n
    else:
        n_positive, n_negative = n, round_up(n * ratio)
    sizes = n_positive, n_negative, n_positive + n_negative
    return ValidationSize(*sizes, reached, measure, expected, bound, level, {measure: sizes[2]}, {})
