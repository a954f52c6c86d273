"""`aucplan size`: the test cases needed to validate a classifier."""

from dataclasses import asdict
from typing import Annotated

from cyclopts import Parameter

from .output import json_text


def size(
    *,
    auc: float | None = None,
    sensitivity: float | None = None,
    specificity: float | None = None,
    bound: float,
    power: float = 0.8,
    level: float = 0.95,
    negatives_per_positive: float | None = None,
    prevalence: float | None = None,
    spread: float = 1.0,
    design_effect: float = 1.0,
    json: Annotated[bool, Parameter(negative=())] = False,
) -> None:
    """The test cases needed to validate a classifier, as in: aucplan size --auc 0.85 --bound 0.75

    Args:
        auc: The AUC that you expect.
        sensitivity: The sensitivity that you expect, in place of --auc.
        specificity: The specificity that you expect, in place of --auc.
        bound: The value that the interval's lower limit must exceed.
        power: The probability that it will.
        level: The confidence level of the two-sided interval.
        negatives_per_positive: The class ratio; 1 by default.
        prevalence: The share of cases that are positive, in place of the ratio.
        spread: The positives' standard deviation over the negatives'.
        design_effect: 1 + (cases per patient - 1) x their correlation.
        json: Print JSON.
    """
    from ..scores.validation_size import validation_size

    result = validation_size(
        auc=auc,
        sensitivity=sensitivity,
        specificity=specificity,
        bound=bound,
        power=power,
        level=level,
        negatives_per_positive=negatives_per_positive,
        prevalence=prevalence,
        spread=spread,
        design_effect=design_effect,
    )
    print(json_text(asdict(result)) if json else result)
