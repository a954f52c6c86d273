"""Checks lists with a value for each case: their shape, their gaps, and that they line up."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError

_NUMERIC = "biufmM"  # kinds of dtype that NumPy compares itself


def group_codes(groups: ArrayLike, n: int, what: str = "groups") -> NDArray[np.int64]:
    """Numbers the groups of `n` cases from 0, in order of first appearance."""
    names = one_per_case(what, groups)
    if len(names) != n:
        raise InputError(f"There are {n:,} cases but {len(names):,} {what}. Give one per case.")
    distinct = distinct_values(what, names)
    if names.dtype.kind == "O":
        code_of = {name: code for code, name in enumerate(distinct)}
        return np.fromiter(map(code_of.__getitem__, names), np.int64, n)
    _, first_rows, sorted_codes = np.unique(names, return_index=True, return_inverse=True)
    return first_rows.argsort().argsort().astype(np.int64)[sorted_codes]


def check_aligned(**columns: Any) -> None:
    """Refuses pandas objects whose rows would pair differently by index than by position."""
    indexes = [(name, column.index) for name, column in columns.items() if hasattr(column, "iloc")]
    for name, index in indexes[1:]:
        if len(index) == len(indexes[0][1]) and not index.equals(indexes[0][1]):
            raise InputError(
                f"`{indexes[0][0]}` and `{name}` have different indexes, so their rows may not be "
                "the same cases. Align them, or pass .to_numpy() to pair them by position."
            )


def refuse_masked(what: str, values: Any) -> None:
    """NumPy drops a mask on conversion, which would bring the hidden values back."""
    mask = getattr(values, "mask", None) if isinstance(values, np.ndarray) else None
    if mask is not None and mask.any():
        raise _gap_error(what, np.atleast_1d(mask))


def refuse_missing(what: str, values: NDArray[Any]) -> None:
    if where_missing(values).any():
        raise missing_error(what, values)


def missing_error(what: str, values: NDArray[Any]) -> InputError:
    return _gap_error(what, where_missing(values))


def as_array(what: str, values: Any) -> NDArray[Any]:
    try:
        return np.asarray(values)
    except ValueError:
        raise InputError(f"The {what} are lists of different lengths.") from None


def one_per_case(what: str, values: Any) -> NDArray[Any]:
    column = as_array(what, values)
    if column is not values:
        refuse_masked(what, values)
        if column.dtype.kind in "US" and isinstance(values, Sequence):
            column = np.asarray(values, dtype=object)  # or NaN among text would become "nan"
    if column.dtype.kind == "b":
        column = column.view(np.uint8) != 0  # Pillow's masks hold 255, which is no bool to Rust
    if column.ndim == 2 and column.shape[1] == 1:
        return column[:, 0]
    if column.ndim != 1:
        found = f"have shape {column.shape}" if column.ndim else f"are one {type(values).__name__}"
        raise InputError(f"The {what} must be a list with one value per case, but they {found}.")
    return column


def distinct_values(what: str, column: NDArray[Any]) -> list[Any]:
    """The different values, none of them missing; objects in order of first appearance."""
    if column.dtype.kind in _NUMERIC:
        refuse_missing(what, column)
        return list(np.unique(column)) if column.dtype.kind in "mM" else np.unique(column).tolist()
    distinct = list(dict.fromkeys(column.tolist()))
    if any(map(is_missing, distinct)):
        raise missing_error(what, column)
    return distinct


def where_missing(values: NDArray[Any]) -> NDArray[np.bool_]:
    if values.dtype.kind in _NUMERIC:
        return values != values
    return np.fromiter(map(is_missing, values.flat), bool, values.size).reshape(values.shape)


def is_missing(value: Any) -> bool:
    if isinstance(value, str | bytes):
        return not value.strip()
    # NaN and NaT differ from themselves, and pandas.NA answers with neither True nor False.
    equals_itself = value == value
    return value is None or not (isinstance(equals_itself, bool | np.bool_) and equals_itself)


def _gap_error(what: str, gaps: NDArray[np.bool_]) -> InputError:
    rows = np.asarray(gaps.reshape(len(gaps), -1).any(axis=1))
    return InputError(
        f"The {what} are missing for {rows.sum():,} of {len(rows):,} cases, first at position "
        f"{rows.argmax()} (counting from 0). Fill them in or leave those cases out."
    )
