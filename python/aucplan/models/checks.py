"""Decides which new cases a model may score."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..basics.errors import InputError
from ..basics.wording import counted, listed, option, quoted
from ..classifiers.engine import Floats
from ..data.cases import Cases
from ..data.encoding import Encoding
from ..tables.names import Columns, Names
from .extremes import beyond_limits, missing_codes, real_outliers
from .ranges import Ranges
from .shift import Shift, usual_range

_MOST_LISTED = 5
_TOO_FEW_MEASURED = 0.1  # of the model's features
_TOO_MANY_FOR_CHANCE = 20  # cases that all lack a feature


@dataclass(frozen=True, eq=False)
class CaseChecks:
    reasons: list[str]  # why each case gets no decision; "" if it gets one
    notes: list[str]
    shift: Shift | None = None
    has_impossible: bool = False
    outliers: str = ""  # the note on far values that were used as they stand


def check_cases(
    cases: Cases,
    is_new: NDArray[np.bool_] | None,
    encoding: Encoding,
    ranges: Ranges | None,
    accept: Columns,
    scores_outliers: bool = False,
) -> CaseChecks:
    """Raises if, over the new cases, a column is unlike the pilot's and `accept` omits it.

    With `scores_outliers`, no value but a code is taken as impossible.
    """
    X, features = cases.X, cases.names
    source_of = {name: it for it in encoding.sources for name in it.feature_names}
    columns = Names(source.name for source in encoding.sources)
    chosen = {encoding.sources[at].name for at in columns.select(accept, "accept")[0]}
    column_names = [source_of[name].name for name in features]
    is_accepted = np.array([name in chosen for name in column_names])
    if ranges is None:
        return _without_ranges(X, features, is_accepted)
    is_category = np.array([bool(source_of[name].categories) for name in features])
    is_code = missing_codes(X, ranges)
    new = replace(cases, X=np.where(is_code, np.nan, X))
    new = new if is_new is None else new.take(is_new)
    shift = Shift.of(new.X, features, ranges, _count_patients(new))
    # One category may well be absent. The column is constant only if every indicator is.
    varying = {column_names[at] for at in np.flatnonzero(~shift.is_constant & is_category)}
    faults = {
        at: fault
        for at, fault in shift.faults(is_category).items()
        if column_names[at] not in varying or shift.is_empty[at]
    }
    if stops := {column_names[at]: fault for at, fault in faults.items() if not is_accepted[at]}:
        raise _stop(stops)
    notes = shift.notes(is_category)
    if faults:
        unlike = list(dict.fromkeys(column_names[at] for at in faults))
        notes.append(f"Accepted as asked, though unlike the pilot's: {listed(unlike)}.")
    is_far = beyond_limits(X, ranges) & ~is_accepted & ~is_code
    is_outlier = real_outliers(X, ranges, is_far, scores_outliers)
    is_impossible = is_code | (is_far & ~is_outlier)
    reasons = _reasons(X, features, ranges, is_impossible, is_accepted)
    outliers = ""
    if len(rows := np.flatnonzero(is_outlier.any(axis=1) & ~is_impossible.any(axis=1))):
        outliers = (
            f"Outliers were used as they stand in {counted(len(rows), 'case')}. Row "
            f"{cases.rows[rows[0]]}: {_far(X[rows[0]], features, ranges, is_outlier[rows[0]])}"
        )
        notes.append(outliers)
    return CaseChecks(reasons, notes, shift, bool(is_impossible.any()), outliers)


def _count_patients(cases: Cases) -> int:
    if cases.groups is not None:
        return int(cases.groups.max()) + 1
    cells = cases.identifier[1] if cases.identifier else [""] * len(cases.X)
    return len(set(cells) - {""}) + cells.count("")


def _stop(faults: dict[str, str]) -> InputError:
    shown = list(faults.values())[:_MOST_LISTED]
    if len(faults) > len(shown):
        shown.append(f"There are {len(faults) - len(shown):,} more.")
    names = list(faults) if len(faults) <= _MOST_LISTED else ["*"]
    return InputError(
        "\n  ".join(
            [
                f"These cases are unlike the pilot's in {counted(len(faults), 'column')}, so the "
                "model's decisions would not be sound.",
                *shown,
                "Correct the table, or run the pilot again without such columns. If the values "
                f"are right as they stand, give {option('accept', *names)}.",
            ]
        )
    )


def _reasons(
    X: Floats,
    features: list[str],
    ranges: Ranges,
    is_impossible: NDArray[np.bool_],
    is_accepted: NDArray[np.bool_],
) -> list[str]:
    reasons = [""] * len(X)
    is_measured = ~np.isnan(X)
    n_measured, expected = is_measured.sum(axis=1), np.count_nonzero(~is_accepted)
    for row in np.flatnonzero(n_measured <= _TOO_FEW_MEASURED * expected).tolist():
        reasons[row] = "It has no value for any feature that the model uses."
        if n_measured[row]:
            reasons[row] = (
                f"It has values for only {n_measured[row]:,} of {len(features):,} features."
            )
    for row in np.flatnonzero(is_impossible.any(axis=1)).tolist():
        reasons[row] = _far(X[row], features, ranges, is_impossible[row])
    return reasons


def _far(case: Floats, features: list[str], ranges: Ranges, is_far: NDArray[np.bool_]) -> str:
    at, *others = np.flatnonzero(is_far).tolist()
    more = f" The same goes for {counted(len(others), 'more feature')}." if others else ""
    return (
        f"{quoted(features[at])} is {case[at]:.15g}, far outside the pilot's values "
        f"({usual_range(ranges.percentiles[at])}).{more}"
    )


def _without_ranges(X: Floats, features: list[str], is_accepted: NDArray[np.bool_]) -> CaseChecks:
    """A model of version 1 decides every case, as it always has."""
    empty = [features[at] for at in np.flatnonzero(np.isnan(X).all(axis=0) & ~is_accepted)]
    if empty and len(X) >= _TOO_MANY_FOR_CHANCE:
        raise InputError(
            f"None of the {len(X):,} cases has a value for {listed(empty)}, which the model "
            "uses. Fill it in, or run the pilot again without it."
        )
    note = (
        "This model is from aucplan 0.1 and holds no ranges, so units and impossible values were "
        "not checked. Run the pilot again to have them checked."
    )
    return CaseChecks([""] * len(X), [note])
