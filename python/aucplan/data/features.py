"""Chooses and encodes the features of a table or an array, and records what was left out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..basics.checks import several
from ..basics.errors import InputError, InputTypeError
from ..basics.wording import listed, option, quoted
from ..tables.names import Columns, Names
from ..tables.table import Rows, Table
from .encoding import Encoding, SourceColumn, encode_columns
from .enrolment import Enrolment
from .outcomes import Labels
from .screening import Kind, classify, content, redundant
from .suspects import Suspect, numeric_suspects, suspects_among
from .values import categories, refuse_infinities

_MOST_CATEGORIES_ASKED = 200


@dataclass
class Features:
    X: NDArray[np.float64]
    encoding: Encoding
    rows: Rows
    notes: list[str]
    suspects: list[Suspect]
    """The columns that may name patients."""
    vouched: set[str] = field(default_factory=set)
    """The features that the user named in full."""
    case_names: Any = None
    """The column that best tells the cases apart, as a pandas Series."""


def as_matrix(X: Any) -> NDArray[np.float64]:
    """A C-ordered float64 copy of an array of cases by features."""
    try:
        if np.iscomplexobj(X):
            raise InputTypeError("it is complex")
        matrix = np.array(X.toarray() if hasattr(X, "toarray") else X, np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(
            f"X must be a matrix of real numbers ({error}). Give text columns in a DataFrame, "
            "and a file to read_table."
        ) from None
    if matrix.ndim != 2 or not matrix.size:
        raise InputError(
            f"X must have a row for each case and a column for each feature, but its shape is "
            f"{matrix.shape}. For a single feature, use X.reshape(-1, 1)."
        )
    if isinstance(X, np.ndarray) and hasattr(X, "mask"):
        matrix[np.ma.getmaskarray(X)] = np.nan
    return matrix


def array_features(X: NDArray[np.float64], labels: Labels) -> Features:
    rows: Rows = range(len(X))
    notes = []
    if labels.is_case is not None:
        X, rows, notes = X[labels.is_case], np.flatnonzero(labels.is_case), [labels.left_out]
    sources = [SourceColumn(f"x{column}", column) for column in range(X.shape[1])]
    refuse_infinities(X, [source.name for source in sources], rows)
    left_out: dict[Kind, list[str]] = {}
    columns = X.T.copy()
    suspects = numeric_suspects(columns, [source.name for source in sources], range(X.shape[1]))
    kept, sources = _drop_redundant(columns, sources, left_out)
    encoding = Encoding(tuple(sources), X.shape[1])
    X = X.take(kept, axis=1) if left_out else X
    return Features(X, encoding, rows, notes + _notes(left_out), suspects)


def table_features(
    table: Table,
    enrolled: Enrolment,
    features: Columns,
    ignore: Columns,
    categorical: Columns,
    missing: Sequence[str],
) -> Features:
    names = table.names
    label, groups, site = enrolled.label_column, enrolled.patients.column, enrolled.sites.column
    offered = [column for column in range(len(names)) if column not in (label, groups, site)]
    wanted, vouched = (
        names.select(features, "features") if several(features) else ({*offered}, set())
    )
    ignored, waived = names.select(ignore, "ignore")
    as_categories, _ = names.select(categorical, "categorical")
    if clash := [names[column] for column in vouched if column in (label, groups, site)]:
        raise InputError(
            f"{listed(clash)} holds the labels, groups or sites, so it cannot be a feature."
        )

    kinds = classify(table, offered if groups is None else [*offered, groups])
    suspects = suspects_among(table, kinds, but=waived | vouched | as_categories)
    sources = []
    left_out: dict[Kind, list[str]] = {}
    for column in offered:
        kind = kinds[column]
        if column in ignored or column not in wanted:
            kind = Kind.IGNORED
        elif column in as_categories:
            kind = Kind.CATEGORY
        elif column in vouched and kind not in (Kind.NUMBER, Kind.CATEGORY):
            kind = _insist(table, column)
        if kind is Kind.NUMBER:
            sources.append(SourceColumn(names[column], column))
        elif kind is Kind.CATEGORY and (source := _category_source(table, column)):
            sources.append(source)
        else:
            left_out.setdefault(Kind.CONSTANT if kind is Kind.CATEGORY else kind, []).append(
                names[column]
            )
    if not sources:
        raise _nothing_left(left_out)

    encoded = encode_columns(table, sources, [source.position for source in sources], cure=True)
    refuse_infinities(encoded.T, [name for s in sources for name in s.feature_names], table.rows)
    kept, sources = _drop_redundant(encoded, sources, left_out)
    X = (encoded if len(kept) == len(encoded) else encoded[kept]).T.copy()
    encoding = Encoding(
        tuple(sources), len(names), table.has_header, label, _codes(names, sources, missing)
    )
    named = [it for it, kind in kinds.items() if kind is Kind.IDENTIFIER or it == groups]
    if len(named) > 1:
        named.sort(key=lambda column: -len(table.cells(column).values))
    case_names = table.original(named[0]).loc[table.rows] if named else None
    notes = table.notes + _notes(left_out)
    return Features(
        X, encoding, table.rows, notes, suspects, {names[it] for it in vouched}, case_names
    )


def _codes(names: Names, sources: list[SourceColumn], missing: Sequence[str]) -> tuple[str, ...]:
    """The codes for no value, those by column spelled out for just the columns that are used."""
    used = {source.position for source in sources}
    codes = []
    for given in missing:
        chosen, _, code = given.rpartition(":")
        columns = sorted(used & names.select(chosen, "missing")[0]) if chosen else []
        codes += [f"{names[column]}:{code}" for column in columns] if chosen else [code]
    return tuple(codes)


def _insist(table: Table, column: int) -> Kind:
    """How to use a column that would have been left out, had the user not named it."""
    kind = content(table.texts[column]) if column in table.texts else Kind.NUMBER
    if kind is Kind.DATE:
        raise InputError(
            f"The feature {quoted(table.names[column])} holds dates. Turn them into a number, such "
            "as an age or a count of days, or leave the column out."
        )
    return Kind.NUMBER if kind is Kind.NUMBER else Kind.CATEGORY


def _category_source(table: Table, column: int) -> SourceColumn | None:
    """The first category is the baseline: an indicator for it too would be redundant."""
    found = tuple(categories(table.cells(column)).values)
    if len(found) > _MOST_CATEGORIES_ASKED:
        raise InputError(
            f"The column {quoted(table.names[column])} has {len(found):,} categories, over the "
            f"limit of {_MOST_CATEGORIES_ASKED}. Merge them or leave the column out."
        )
    return SourceColumn(table.names[column], column, found, found[1:]) if len(found) > 1 else None


def _drop_redundant(
    encoded: NDArray[np.float64], sources: list[SourceColumn], left_out: dict[Kind, list[str]]
) -> tuple[list[int], list[SourceColumn]]:
    """The features to keep and their sources. The others are added to `left_out`."""
    if not (kinds := redundant(encoded)):
        return list(range(len(encoded))), sources
    names = [name for source in sources for name in source.feature_names]
    for index, kind in sorted(kinds.items()):
        left_out.setdefault(kind, []).append(names[index])
    if not (kept := [index for index in range(len(encoded)) if index not in kinds]):
        raise _nothing_left(left_out)
    return kept, sources_of(sources, kept)


def sources_of(sources: Sequence[SourceColumn], features: Sequence[int]) -> list[SourceColumn]:
    """The sources, cut down to give only the features at these positions."""
    wanted, kept, start = set(features), [], 0
    for source in sources:
        width = len(source.feature_names)
        if offsets := [offset for offset in range(width) if start + offset in wanted]:
            indicators = tuple(it for at, it in enumerate(source.indicators) if at in offsets)
            kept.append(source._replace(indicators=indicators))
        start += width
    return kept


def _notes(left_out: dict[Kind, list[str]]) -> list[str]:
    notes = {
        kind: f"Left out as {kind.value}: {listed(names)}." for kind, names in left_out.items()
    }
    if sites := left_out.get(Kind.SITE):
        notes[Kind.SITE] += f" To test on each in turn, give {option('site', sites[0])}."
    return list(notes.values())


def _nothing_left(left_out: dict[Kind, list[str]]) -> InputError:
    return InputError(" ".join(["No column is left to use as a feature.", *_notes(left_out)]))
