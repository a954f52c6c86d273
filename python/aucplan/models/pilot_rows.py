"""Finds the pilot's rows and patients among new cases, so that a validation can leave them out."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..basics.wording import counted, listed
from .keys import Key
from .new_cases import NewCases

_BY_NAME = "If its patients may be here, give the pilot's table as `exclude` (--exclude)."


def find_pilot(cases: NewCases, keys: Sequence[Key]) -> tuple[NDArray[np.bool_], list[str]]:
    """The pilot's rows and every other row of their patients, with notes on the search."""
    positions = {name: at for at, name in enumerate(cases.names)}
    usable = [key for key in keys if positions.keys() >= set(key.features)]
    is_row, is_blurred = np.zeros(len(cases.X), bool), np.ones(len(cases.X), bool)
    for key in usable:
        found = key.search(cases.X[:, [positions[name] for name in key.features]])
        is_row, is_blurred = is_row | found.is_known, is_blurred & found.is_blurred
    is_patient = is_row if cases.groups is None else np.isin(cases.groups, cases.groups[is_row])
    notes = []
    if is_row.any():
        n_more = np.count_nonzero(is_patient & ~is_row)
        more = f", and {counted(n_more, 'more row')} of the same patients" if n_more else ""
        notes.append(f"Left out {counted(is_row.sum(), 'row')} that the pilot trained on{more}.")
        n_others = len(is_row) - int(is_row.sum())
        if (chance := sum(key.chance_matches(n_others) for key in usable)) > 0.05:
            notes.append(f"About {chance:.1f} of them may be other patients' that match by chance.")
    if cases.is_excluded is not None:
        more = counted(np.count_nonzero(cases.is_excluded & ~is_patient), "row")
        notes.append(f"Left out {more} by the identifiers in `exclude`.")
        is_patient = is_patient | cases.is_excluded
    elif not usable:
        cause = "this model holds no fingerprints of them"
        if keys:
            absent = [name for name in keys[0].features if name not in positions]
            cause = f"that takes {listed(absent)}"
        notes.append(f"The pilot's own rows could not be looked for: {cause}. {_BY_NAME}")
    elif (is_blurred & ~is_row).mean() > 0.1:
        notes.append(
            "The pilot's own rows could not all be looked for, because this table has fewer "
            f"decimals than the pilot had. {_BY_NAME}"
        )
    elif usable[0].runs != [1]:
        notes.append(
            "The pilot's rows are too coarse to be told from other patients' one by one, so they "
            f"are found only in their first order. {_BY_NAME}"
        )
    return is_patient, notes
