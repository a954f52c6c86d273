"""Checks of options, each returning the plain Python value."""

import math
from collections.abc import Collection, Hashable, Iterable
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

from .errors import InputError, InputTypeError


def whole_number(name: str, value: object, low: int = 1, high: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputTypeError(f"{name} must be a whole number, not {value!r}.")
    if not low <= int(value) <= high:
        bound = f"at least {low:,}" if int(value) < low else f"at most {high:,}"
        raise InputError(f"{name} must be {bound}, not {int(value):,}.")
    return int(value)


def number(
    name: str, value: object, low: float = -math.inf, high: float = math.inf, ends: str = "()"
) -> float:
    """`ends` says which bounds are allowed, as in "[)"."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise InputTypeError(f"{name} must be a number, not {value!r}.")
    x = float(value)
    if not (low < x < high or (x == low and ends[0] == "[") or (x == high and ends[1] == "]")):
        is_percentage = high == 1 and max(low, 0.04) < x / 100 < 1
        cure = f" For {x:g}%, give {x / 100:g}." if is_percentage else ""
        raise InputError(f"{name} must be {_range(low, high, ends)}, not {x:g}.{cure}")
    return x


def _range(low: float, high: float, ends: str) -> str:
    lower = f"{'at least' if ends[0] == '[' else 'above'} {low:g}"
    upper = f"{'at most' if ends[1] == ']' else 'below'} {high:g}"
    limits = [text for text, end in ((lower, low), (upper, high)) if math.isfinite(end)]
    return " and ".join(limits if len(limits) == 2 else ["a finite number", *limits])


def flag(name: str, value: object) -> bool:
    if not isinstance(value, Hashable) or value not in {False, True}:  # as are NumPy's, 0 and 1
        raise InputTypeError(f"{name} must be True or False, not {value!r:.60}.")
    return bool(value)


def several(given: object) -> list[Any]:
    """An option that takes one value or many, as a list."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def seed(value: object, name: str = "seed") -> int:
    return whole_number(name, value, 0, 2**63 - 1)


def one_of(name: str, value: object, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        listed = ", ".join(f'"{option}"' for option in options)
        raise InputError(f"{name} must be one of {listed}, not {value!r}.")
    return value


def suggestion(typed: str, names: Iterable[str]) -> str:
    """A sentence, after a space, that offers the nearest name; empty if none is near."""
    by_folded = {name.casefold(): name for name in names}
    nearest = get_close_matches(typed.casefold(), by_folded, n=1)
    return f' Did you mean "{by_folded[nearest[0]]}"?' if nearest else ""
