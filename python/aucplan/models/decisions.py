"""A model's decision on each new case, or its reason for giving none."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..basics.errors import InputError
from ..basics.notebook import Tabular
from ..basics.wording import counted
from ..classifiers.engine import Floats
from ..data.cases import Cases
from .checks import CaseChecks

if TYPE_CHECKING:
    import pandas as pd

_MOST_LISTED = 3
_CURES = (
    "Correct such cells. If one is a code for no value, name it with `missing` (--missing); if it "
    "is right, name its column with `accept` (--accept)."
)


@dataclass(frozen=True, eq=False, repr=False)
class Decisions(Tabular):
    """A saved model's decisions on new cases, from `Model.decide`.

    Attributes:
        log_odds: Each case's score, or NaN if it got no decision. Higher means positive.
        calls: True for the cases that are called positive.
        risk: Each case's probability of being positive, or None if the model gives no risks.
        prevalence: The share of positive cases at which those risks hold.
        is_decided: True for the cases that got a decision.

    Examples:
        >>> import aucplan as ap
        >>> X, y = ap.populations.equal_covariance(3).sample(30)
        >>> model = ap.pilot(ap.Dataset(X, y), ap.LDA()).model()
        >>> model.decide([[0.1, 0.4, 0.2], [0.3, -999, 0.5]]).is_decided.tolist()
        [True, False]
    """

    log_odds: Floats
    calls: NDArray[np.bool_]
    risk: Floats | None
    prevalence: float | None
    _cases: Cases
    _checks: CaseChecks
    _carried: dict[str, list[str]]

    @property
    def is_decided(self) -> NDArray[np.bool_]:
        """True for each case that got a decision."""
        return ~np.isnan(self.log_odds)

    def __repr__(self) -> str:
        n_undecided = np.count_nonzero(~self.is_decided)
        none = f", and {n_undecided:,} got no decision" if n_undecided else ""
        return f"{self.calls.sum():,} of {len(self.calls):,} cases are called positive{none}."

    def _caption(self) -> str:
        return repr(self)

    def table(self) -> pd.DataFrame:
        """A row for each case, as `aucplan predict` writes it.

        Returns:
            The case's `row`, its identifier as typed if the table has one, `log_odds`,
            `positive` (1 or 0) and `risk`. With no decision those are missing, and `reason` says
            why. A model that gives no risks has no `risk` column. Any columns of `carry` follow.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(30)
            >>> model = ap.pilot(ap.Dataset(X, y), ap.LDA()).model()
            >>> model.decide([[-1, -1, -1], [2, 2, 2]]).table()["positive"].tolist()
            [0, 1]
        """
        return self._table()

    def _table(self, **more: NDArray[np.integer]) -> pd.DataFrame:
        import pandas as pd

        own: dict[str, Any] = {
            "log_odds": self.log_odds,
            "positive": pd.Series(self.calls, dtype="Int64").where(self.is_decided),
            **({} if self.risk is None else {"risk": self.risk}),
            **more,
            "reason": self._checks.reasons,
        }
        identifier = dict(filter(None, [self._cases.identifier]))
        given, renamed = identifier | self._carried, dict[str, list[str]]()
        for name, cells in given.items():
            heading = name
            while heading in ("row", *own, *renamed) or (heading != name and heading in given):
                heading += " (input)"
            renamed[heading] = cells
        first = dict([*renamed.items()][: len(identifier)])
        return pd.DataFrame({"row": self._cases.rows} | first | own | renamed)

    def shifts(self) -> pd.DataFrame:
        """How each feature of these cases compares with the pilot's.

        Returns:
            A row for each `feature`, with its 5th percentile, median and 95th percentile (`low`,
            `median`, `high`) and the share `missing`; the same for the pilot, as `pilot_low` and
            so on; the `shift` in the pilot's standard deviations; and whether it clearly `differs`.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(30)
            >>> model = ap.pilot(ap.Dataset(X, y), ap.LDA()).model()
            >>> (model.decide(X + [1.5, 0, 0]).shifts()["shift"] > 0.5).tolist()
            [True, False, False]
        """
        if self._checks.shift is None:
            raise InputError("This model is from aucplan 0.1, and holds no ranges to compare with.")
        return self._checks.shift.table()

    def summary(self) -> str:
        """What was read, how it differs from the pilot, and which cases got no decision.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(30)
            >>> model = ap.pilot(ap.Dataset(X, y), ap.LDA()).model()
            >>> print(model.decide([[0.1, 0.4, 0.2]]).summary())
            table: 1 case.
              Used "x0", "x1", "x2".
              The risks hold at a prevalence of 0.5. For another, give `prevalence` (--prevalence).
        """
        lines = [self._cases.summary(), *self._checks.notes]
        if self.prevalence is not None:
            lines.append(
                f"The risks hold at a prevalence of {self.prevalence:.3g}. For another, give "
                "`prevalence` (--prevalence)."
            )
        return "\n  ".join(lines if self.is_decided.all() else [*lines, self._undecided_note()])

    def _undecided_note(self) -> str:
        undecided = np.flatnonzero(~self.is_decided)
        shown = [
            f"Row {self._cases.rows[at]}: {self._checks.reasons[at]}"
            for at in undecided[:_MOST_LISTED]
        ]
        cures = [_CURES] if self._checks.has_impossible else []
        return " ".join([f"No decision for {counted(len(undecided), 'case')}.", *shown, *cures])

    def _complete(self) -> Decisions:
        """For callers that want a plain array, in which a gap would pass for a negative."""
        if not self.is_decided.all():
            raise InputError(f"{self._undecided_note()} `model.decide` decides the other cases.")
        return self
