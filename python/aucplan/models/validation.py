"""How a fixed model does on cases that it has not seen."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..basics.errors import InputError
from ..basics.files import FilePath
from ..basics.wording import counted
from .contents import Contents
from .counted import Counted
from .decisions import Decisions
from .other_columns import Divisions
from .report.files import check_report
from .results import Results


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Results):
    """How a saved model does on new cases with known outcomes, from `Model.validate`.

    Attributes:
        auc: The AUC. Like `sensitivity` and `specificity`, it has an `_interval`.
        auc_change: The AUC less the one that the pilot expected, with 95% limits, or None.
        roc: The ROC curve, as from `roc`.
        operating_point: The 2 x 2 table, predictive values and likelihood ratios.
        calibration: The result of `calibration`, or None if there are no risks to judge.
        net_benefit: The decision curve, as from `net_benefit`, or None likewise.
        n_positive: The positive cases that were counted; `n_negative` is the others.
        n_in_pilot: The cases left out because they, or their patients, were in the pilot.
        n_undecided: The further cases left out because they got no decision.
        is_counted: True for each of the `decisions` that is in the figures.
        decisions: The decision on every case of either class.
        notes: Sentences on what was left out, and on what could not be checked.

    Examples:
        >>> import aucplan as ap
        >>> X, y = ap.populations.equal_covariance(5).sample(50)
        >>> model = ap.pilot(ap.Dataset(X[::2], y[::2]), ap.LDA()).model()
        >>> result = model.validate(X, y)
        >>> result.n_in_pilot, result.n_positive + result.n_negative
        (50, 50)
    """

    _inputs: list[Path]

    def report(self, path: FilePath) -> Path:
        """Writes the report: the answers, figures and tables, and the methods with their sources.

        Args:
            path: A name that ends in .html gives the page alone. Any other names a folder, which
                also gets each figure as SVG, PDF and 300 dpi PNG, and each table as CSV.

        Returns:
            The page's path. An earlier report is replaced, and no other file is.

        Examples:
            >>> import aucplan as ap
            >>> population = ap.populations.equal_covariance(3)
            >>> model = ap.pilot(ap.Dataset(*population.sample(30)), ap.LDA()).model()
            >>> model.validate(*population.sample(100, seed=1)).report("validation.html").name
            'validation.html'
        """
        from .report.page import write_report  # Matplotlib is slow to load

        check_report(path, self._inputs)
        return write_report(self, path)


def validation(
    model: Contents,
    decisions: Decisions,
    in_pilot: NDArray[np.bool_],
    notes: list[str],
    level: float,
    prevalence: float | None,
    divisions: Divisions,
    inputs: list[Path],
) -> Validation:
    y, groups = decisions._cases.y, decisions._cases.groups
    assert y is not None
    is_undecided, is_counted = ~decisions.is_decided & ~in_pilot, decisions.is_decided & ~in_pilot
    if is_undecided.any():
        notes = [
            *notes,
            f"Left out {counted(is_undecided.sum(), 'case')} with no decision, "
            f"{y[is_undecided].sum():,} of them positive.",
        ]
    y, groups = y[is_counted], None if groups is None else groups[is_counted]
    if y.all() or not y.any():
        why = [decisions._undecided_note()] if is_undecided.any() else []
        raise InputError(" ".join([*notes, "That leaves no case in one of the classes.", *why]))
    cases = Counted(
        y,
        groups,
        decisions.log_odds[is_counted],
        decisions.calls[is_counted],
        model.threshold if model.dial is None else None,
        None if decisions.risk is None else decisions.risk[is_counted],
        prevalence,
        level,
    )
    curve, point = cases.curve, cases.point()
    return Validation(
        curve.auc,
        None if curve.why_no_variance else curve.interval(level),
        point.sensitivity,
        point.sensitivity_interval,
        point.specificity,
        point.specificity_interval,
        curve.n_positive,
        curve.n_negative,
        int(in_pilot.sum()),
        int(is_undecided.sum()),
        is_counted,
        decisions,
        notes,
        model,
        cases,
        [cases.divided(name, members[is_counted]) for name, members in divisions.items()],
        in_pilot,
        inputs,
    )
