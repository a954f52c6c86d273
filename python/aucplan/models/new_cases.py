"""Reads new cases as the pilot was read, from a file, a DataFrame, a Dataset or an array."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..basics.checks import one_of, several
from ..basics.errors import InputError, InputTypeError
from ..basics.labels import positive_among
from ..basics.per_case import as_array, check_aligned, group_codes, one_per_case, where_missing
from ..basics.wording import listed
from ..data.cases import Cases, open_table
from ..data.dataset import Dataset
from ..data.encoding import Encoding
from ..data.enrolment import given_labels
from ..data.features import as_matrix
from ..data.outcomes import Labels, read_labels
from ..data.values import key, mark_missing
from ..tables.loading import load_table
from ..tables.names import is_column
from ..tables.table import Table, is_frame
from .file import Origin
from .patients import Register, listed_in, ungrouped

_OPTIONS = ["missing", *(load_table.__kwdefaults__ or ())]


@dataclass(frozen=True)
class Roles:
    """What the user says of the cases. `y` and `groups` each name a column or list the values."""

    y: Any = None
    positive: object = None
    negative: object = None
    groups: Any = None
    exclude: Any = None


@dataclass(frozen=True, repr=False)
class NewCases(Cases):
    is_excluded: NDArray[np.bool_] | None = None
    table: Table | None = None  # its rows are these cases


@dataclass(frozen=True)
class Reader:
    encoding: Encoding
    features: Sequence[str]
    origin: Origin
    positive: Sequence[str]
    negative: Sequence[str]

    def read(self, source: Any, roles: Roles, also: Sequence[str] = (), **options: Any) -> NewCases:
        """Cases with the model's features first, then those of `also` that the source has."""
        for name in options:
            one_of("An option for reading cases", name, _OPTIONS)
        check_aligned(X=source, y=roles.y, groups=roles.groups)
        if is_frame(source) or isinstance(source, str | os.PathLike):
            cases = self._from_table(source, roles, also, options)
        elif any(it is not None and it is not False for it in (*options.values(), roles.exclude)):
            raise InputTypeError(
                "`exclude` and the options that read columns need a file or a DataFrame."
            )
        else:
            cases = self._from_matrix(source, roles)
        positions = {name: at for at, name in enumerate(cases.names)}
        if absent := [name for name in self.features if name not in positions]:
            raise InputError(
                f"The Dataset lacks features that the model uses: {listed(absent)}. A Dataset "
                "drops constant columns, so give the DataFrame or the file itself."
            )
        names = list(dict.fromkeys([*self.features, *(it for it in also if it in positions)]))
        cases = replace(cases, X=cases.X.take([positions[it] for it in names], axis=1), names=names)
        if roles.groups is None or is_column(roles.groups):
            return cases
        groups, is_case = one_per_case("groups", roles.groups), _is_case(cases.labels)
        if is_case is not None and len(groups) == len(is_case):
            groups = groups[is_case]
        return replace(cases, groups=group_codes(groups, len(cases.X)))

    def _from_table(
        self, source: Any, roles: Roles, also: Sequence[str], options: dict[str, Any]
    ) -> NewCases:
        needed, codes = self.encoding.only(self.features), several(options.pop("missing", None))
        wanted = [it.name for it in needed.sources if needed.has_header]
        table, name = open_table(source, [*wanted, *filter(is_column, [roles.y])], options)
        if not len(table.rows):
            raise InputError("The table has no rows of cases.")
        label, labels, codes = None, None, list(map(str, codes))
        with table.doubting():
            if is_column(roles.y):
                column = table.names.find(roles.y, "label")
                positive, negative = self._sides(table.cells(column).values, roles)
                label = table.names[column]
                labels = read_labels(table, column, positive, codes, negative)
            elif roles.y is not None:
                labels = self._labels(roles, len(table.rows))
                labels.leave_out_others(table)
            mark_missing(table, codes)
            parts, names = [needed.encode(table)], needed.feature_names
            for it in self.encoding.only(set(also).difference(names)).sources:
                with suppress(InputError):  # the model does not need it
                    parts.append(self.encoding.only(it.feature_names).encode(table))
                    names += it.feature_names
            cases = NewCases(np.hstack(parts), names, table.rows, name, label, labels, table=table)
            return self._with_patients(cases, table, roles)

    def _with_patients(self, cases: NewCases, table: Table, roles: Roles) -> NewCases:
        """They are the `groups` given, or else the pilot's, or else any that are seen to repeat."""
        register = Register(table, self.encoding, [cases.label, self.origin.label])
        patients, notes = None, list[str]()
        if is_column(roles.groups):
            patients = register.named(roles.groups)
        elif roles.groups is None and not (patients := register.as_in_pilot(self.origin.groups)):
            patients, notes = register.repeated(cases)
            if not notes and self.origin.groups is not None:
                notes = [ungrouped(self.origin.groups)]
        column, cells = register.identifier(patients) or (None, [])
        if roles.exclude is not None:
            where = patients[:2] if patients else (column, None)
            cases = replace(cases, is_excluded=listed_in(roles.exclude, table, *where))
        return replace(
            cases,
            groups=patients.codes if patients else None,
            notes=table.notes + (notes if cases.labels else []),
            identifier=None if column is None else (table.names[column], cells),
        )

    def _from_matrix(self, source: Any, roles: Roles) -> NewCases:
        is_dataset = isinstance(source, Dataset)
        own_label = is_dataset and is_column(roles.y) and roles.y == source.label
        if (is_column(roles.y) and not own_label) or is_column(roles.groups):
            raise InputTypeError(
                "Only a file or a DataFrame has columns of labels or groups. Give their values."
            )
        if is_dataset:
            self._check_categories(source)
            X, identifier = source.X, ("identifier", source.identifiers)
            cases = NewCases(X, source.feature_names, np.arange(len(X)), source.name)
            cases = replace(cases, groups=source.groups, identifier=identifier)
        else:
            X = self.encoding.encode_array(as_matrix(source))
            cases = NewCases(X, self.encoding.feature_names, np.arange(len(X)))
        if roles.y is None:
            return cases
        labels = self._labels(replace(roles, y=source.y) if own_label else roles, len(X))
        if labels.is_case is not None:
            cases = replace(cases.take(labels.is_case), notes=[labels.left_out])
        if self.origin.groups is not None and roles.groups is None and cases.groups is None:
            cases = replace(cases, notes=[*cases.notes, ungrouped(self.origin.groups)])
        return replace(cases, labels=labels)

    def _sides(self, labels: Sequence[Any], roles: Roles) -> tuple[object, object]:
        """The positive and negative labels: those given, or else those of the pilot's that occur.

        Another `positive` means other classes, to which the pilot's `negative` does not apply.
        """
        found = set(map(key, labels))
        positive, negative = (
            [it for it in side if key(it) in found] or list(side)
            for side in (self.positive, self.negative)
        )
        is_pilots = set(map(key, several(roles.positive))) <= set(map(key, self.positive))
        return (
            positive if roles.positive is None else roles.positive,
            (negative or None) if roles.negative is None and is_pilots else roles.negative,
        )

    def _labels(self, roles: Roles, n_rows: int) -> Labels:
        y = one_per_case("labels", as_array("labels", roles.y))
        known = y[~where_missing(y)]
        positive, negative = roles.positive, roles.negative
        if negative is None and y.dtype.kind != "b" and self._sides([], roles)[1] is not None:
            negative = positive_among(known, self.negative, key)
        if positive is None:
            positive = positive_among(known, self.positive, key)
        return given_labels(n_rows, roles.y, positive, negative)

    def _check_categories(self, data: Dataset) -> None:
        """An unknown category has none of the model's indicators, so would pass for the first."""
        found = {source.name: source.categories for source in data.encoding.sources}
        for source in self.encoding.only(self.features).sources:
            known = set(map(key, source.categories))
            if unseen := [it for it in found.get(source.name, ()) if key(it) not in known]:
                raise InputError(
                    f'The column "{source.name}" holds categories that the model has not seen: '
                    f"{listed(unseen)}. Use the pilot's, or empty those cells."
                )


def _is_case(labels: Labels | None) -> NDArray[np.bool_] | None:
    return None if labels is None else labels.is_case
