"""`aucplan size`: the cases needed to develop a model, to validate one, or to compare two."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from inspect import signature
from typing import Any, Literal

from cyclopts import Parameter

from ..basics.errors import InputError
from ..basics.files import json_text


@Parameter(name="*", group="To validate a fixed classifier")
@dataclass(kw_only=True)
class Validating:
    sensitivity: float | None = None
    """The sensitivity that you expect, in place of --auc."""
    specificity: float | None = None
    """The specificity that you expect, in place of --auc."""
    bound: float | None = None
    """The value that the interval's lower limit must exceed."""
    width: float | None = None
    """In place of --bound, the whole width of the interval, such as 0.1."""
    slope_width: float | None = None
    """The width of the calibration slope's interval, often 0.2."""
    oe_width: float | None = None
    """The width of the interval of observed over expected positives, often 0.2."""
    log_odds: tuple[float, float] | None = None
    """The mean and standard deviation of the model's log-odds, if not as --auc implies."""
    risk_beta: tuple[float, float] | None = None
    """In place of --log-odds, the two shapes of a beta distribution of the risks."""


@Parameter(name="*", group="To develop a model")
@dataclass(kw_only=True)
class Developing:
    parameters: int | None = None
    """The number of candidate parameters, before any selection. It needs --prevalence."""
    r2: float | None = None
    """The Cox-Snell R2 that you expect, in place of --auc."""
    shrinkage: float | None = None
    """The least calibration slope to be expected on new cases; 0.9 by default."""


@Parameter(name="*", group="To compare two markers")
@dataclass(kw_only=True)
class Comparing:
    compare: float | None = None
    """The AUC that you expect of the second marker."""
    correlation: float | None = None
    """How the two markers correlate within a class; a cautious 0 by default."""
    unpaired: bool = False
    """The markers are measured on different cases."""
    alternative: Literal["two-sided", "greater", "less"] | None = None
    """Whether to show that the AUCs differ (the default), or that the first is greater or less."""
    margin: float | None = None
    """With --alternative greater, show that the first AUC is no worse by this much."""


def size(
    *,
    auc: float | None = None,
    power: float | None = None,
    level: float | None = None,
    negatives_per_positive: float | None = None,
    prevalence: float | None = None,
    spread: float | None = None,
    design_effect: float | None = None,
    validating: Validating | None = None,
    developing: Developing | None = None,
    comparing: Comparing | None = None,
    json: bool = False,
) -> None:
    """The cases needed to validate a classifier, to develop a model or to compare two markers.

    To validate: aucplan size --auc 0.85 --bound 0.75

    To develop: aucplan size --auc 0.8 --parameters 10 --prevalence 0.3

    To compare: aucplan size --auc 0.85 --compare 0.75 --correlation 0.5

    Args:
        auc: The AUC that you expect.
        power: The probability that the study shows what it sets out to; 0.8 by default.
        level: The confidence level; 0.95 by default.
        negatives_per_positive: The negative cases for each positive one; 1 by default.
        prevalence: The share of cases that are positive, in place of the ratio.
        spread: The positives' standard deviation over the negatives'; 1 by default.
        design_effect: 1 + (cases per patient - 1) x their correlation; 1 by default.
        json: Print the results as JSON.
    """
    from ..scores.comparison_size import comparison_size
    from ..scores.development_size import development_size
    from ..scores.validation_size import validation_size

    options: dict[str, Any] = {
        "auc": auc,
        "power": power,
        "level": level,
        "negatives_per_positive": negatives_per_positive,
        "prevalence": prevalence,
        "spread": spread,
        "design_effect": design_effect,
    }
    for group in filter(None, (validating, developing, comparing)):
        options |= vars(group)
    given = {name: it for name, it in options.items() if it is not None and it is not False}
    if comparing is not None:
        if auc is None or comparing.compare is None:
            raise InputError("To compare two markers, give their AUCs as --auc and --compare.")
        aucs = {"auc_a": given.pop("auc"), "auc_b": given.pop("compare")}
        given |= aucs | {"paired": not given.pop("unpaired", False)}
        result = _called(comparison_size, given, "to compare two markers")
    elif developing is not None:
        if developing.parameters is None or prevalence is None:
            raise InputError("To develop a model, give --parameters and --prevalence.")
        result = _called(development_size, given, "to develop a model")
    elif validating is not None:
        result = _called(validation_size, given, "to validate a classifier")
    else:
        raise InputError(
            "Give --bound or --width to validate a classifier, --parameters to develop a model, or "
            "--compare to compare two markers."
        )
    print(json_text(asdict(result)) if json else result)


def _called(function: Callable[..., Any], options: dict[str, Any], purpose: str) -> Any:
    for name in options:
        if name not in signature(function).parameters:
            raise InputError(f"--{name.replace('_', '-')} has no part in the size {purpose}.")
    return function(**options)
