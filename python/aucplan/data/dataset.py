"""A user's cases, checked and ready for the engine."""

from __future__ import annotations

import copy
import hashlib
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..basics.checks import several, whole_number
from ..basics.errors import InputError, InputTypeError
from ..basics.per_case import check_aligned
from ..basics.wording import counted, listed
from ..tables.names import Columns, is_column
from ..tables.table import Table, as_typed, frame_table, is_frame
from . import leaks
from .copies import groups_with_copies, originals
from .enrolment import array_enrolment, table_enrolment
from .features import array_features, as_matrix, sources_of, table_features
from .flags import flags, gaps
from .outcomes import describe
from .patients import Cohort
from .suspects import index_suspects
from .values import mark_missing


class Dataset:
    """Cases with their labels, from arrays or from a pandas or polars DataFrame.

    A DataFrame's columns are screened and encoded as a file's are. An array loses only its
    constant and repeated features.

    Args:
        X: A row for each case.
        y: Each row's label, or the name of a column of `X`.
        positive: The positive label, or several. Booleans, 0/1 and -1/1 need none.
        groups: Each row's patient, or a column as in `read_table`.
        negative: The negative label, or several. Rows of neither class are then left out.
        site: Each row's hospital, centre or scanner, or a column as in `read_table`.
        name: What to call the table in results.
        features: The columns of a DataFrame to use, by name, position or glob. By default, all.
        ignore: The columns of a DataFrame to leave out.
        categorical: The columns of a DataFrame whose numbers are codes of categories.
        missing: More codes for no value in a DataFrame, as in `read_table`.
        decimal: The decimal mark, "." or ",", of numbers that a DataFrame holds as text.

    Attributes:
        X: Cases by features, float64 in C order, with NaN where a value is missing.
        y: True for the positive cases.
        groups: The cases that stay on one side of every split, numbered from 0, or None. They
            are those of one patient, and copies of one row.
        n_patients: The patients that `groups` named, or else the cases.
        groups_column: The `groups` option as given, if it named a column, or else None.
        sites: Each case's site, numbered from 0, or None; `site_names` names them.
        feature_names: A name for each column of `X`. A category's is `column=category`.
        positive: The positive class as text; `positive_values` lists its labels.
        negative_values: The labels that `negative` named, if it was given.
        label: The name of the label column, or None.
        encoding: How the columns became features, to be applied to new cases.

    Examples:
        >>> import aucplan as ap
        >>> labels = ["ill", "well", "QC", "ill"]
        >>> ap.Dataset([[3.1], [1.2], [2.0], [2.7]], labels, "ill", negative="well")
        Dataset('table': 2 positive and 1 negative cases, 1 feature)
    """

    sent_once = True  # to each worker of a parallel run

    def __init__(
        self,
        X: Any,
        y: Any,
        positive: object = None,
        groups: Any = None,
        *,
        negative: object = None,
        site: Any = None,
        name: str = "table",
        features: Columns = None,
        ignore: Columns = None,
        categorical: Columns = None,
        missing: object = None,
        decimal: str | None = None,
    ) -> None:
        check_aligned(X=X, y=y, groups=groups, site=site)
        self._is_array = not (is_frame(X) or isinstance(X, Table))
        if self._is_array:
            if any(it is not None for it in (features, ignore, categorical, missing, decimal)):
                raise InputTypeError(
                    "The options that choose or read columns need X to be a DataFrame."
                )
            matrix = as_matrix(X)
            enrolled = array_enrolment(len(matrix), y, positive, negative, groups, site)
            found = array_features(matrix, enrolled.labels)
            if groups is not None:  # an array's columns have no names by which to clear them
                found.suspects.clear()
        else:
            table = X if isinstance(X, Table) else frame_table(X, decimal)
            codes = [str(code) for code in several(missing)]
            enrolled = table_enrolment(table, y, positive, negative, groups, site, codes)
            mark_missing(table, codes)
            found = table_features(table, enrolled, features, ignore, categorical, codes)
            found.suspects += index_suspects(X, enrolled.labels.is_case)
        self.name = name
        self._features, self._labels, self._patients = (
            found,
            enrolled.labels,
            enrolled.patients.codes,
        )
        self.X, self.y, self.encoding = found.X, enrolled.labels.y.copy(), found.encoding
        self.feature_names = found.encoding.feature_names
        self.label = None if enrolled.label_column is None else table.names[enrolled.label_column]
        self.positive_values = enrolled.labels.positive
        self.negative_values = () if negative is None else enrolled.labels.negative
        self.positive = ", ".join(self.positive_values)
        self.groups = self._groups_with_copies()
        self.groups_column = groups if is_column(groups) else None
        self.n_patients = len(enrolled.patients.names) or len(self.y)
        self.sites, self.site_names = enrolled.sites.codes, enrolled.site_names
        self._repeats = self._find_repeats()

    def _groups_with_copies(self) -> NDArray[np.int64] | None:
        if (copied := originals(self.X)) is None:
            return self._patients
        copies, rows = np.flatnonzero(copied != np.arange(len(copied))), self._features.rows
        self._features.notes.append(
            f"{counted(len(copies), 'duplicate row')}, such as row {rows[copies[0]]} with the "
            f"features of row {rows[copied[copies[0]]]}. Copies stay on one side of every split."
        )
        return groups_with_copies(self._patients, copied)

    def _find_repeats(self) -> str | None:
        """Done at once, so that a Dataset need not keep the columns that are no features."""
        suspects, self._features.suspects = self._features.suspects, []
        cohort = Cohort(self.X, self.y, self.groups, self._patients, len(self.site_names))
        found = cohort.find_repeats(suspects)
        return found and leaks.repeated_patients(found, self._is_array)

    @cached_property
    def identifiers(self) -> list[str]:
        """Each case's identifier as typed or, if the table has none, its row number."""
        if (cells := self._features.case_names) is None:
            return list(map(str, self._features.rows))
        return as_typed(cells)

    def with_features(self, indices: Iterable[int]) -> Dataset:
        """The same cases, patients and sites with only some of the features.

        Args:
            indices: Positions in `feature_names`. The features keep their order.

        Returns:
            A new Dataset.

        Examples:
            >>> import aucplan as ap
            >>> ap.Dataset([[1, 5, 2], [2, 3, 9]], [0, 1]).with_features([0, 2]).feature_names
            ['x0', 'x2']
        """
        last = len(self.feature_names) - 1
        kept = sorted({whole_number("Each of indices", index, 0, last) for index in indices})
        if not kept:
            raise InputError("At least one feature is needed.")
        part = copy.copy(self)
        for cached in ("notes", "sha256", "_leak"):
            vars(part).pop(cached, None)
        part.X = self.X.take(kept, axis=1)
        part.encoding = replace(
            self.encoding, sources=tuple(sources_of(self.encoding.sources, kept))
        )
        part.feature_names = part.encoding.feature_names
        return part

    def __repr__(self) -> str:
        return (
            f"Dataset({self.name!r}: {self.y.sum():,} positive and {(~self.y).sum():,} negative "
            f"cases, {counted(self.X.shape[1], 'feature')})"
        )

    @cached_property
    def notes(self) -> list[str]:
        """What was left out and why, then what was kept but deserves a look."""
        found, names = self._features, self.feature_names
        return found.notes + gaps(self.X, names) + flags(self.X, names, found.rows)

    @cached_property
    def sha256(self) -> str:
        """Of the file that was read, or else of the arrays."""
        digest = hashlib.sha256(repr(self.X.shape).encode())
        for array in (self.X, self.y, self.groups):
            digest.update(b"" if array is None else array.data)
        return digest.hexdigest()

    def summary(self) -> str:
        """What was read: the classes, the patients, and the columns used and left out.

        Examples:
            >>> import aucplan as ap
            >>> print(ap.Dataset([[3.1], [1.2], [2.7]], [1, 0, 1]).summary())
            table: 3 cases, each taken as its own patient.
              2 positive ("1") and 1 negative ("0").
              1 feature from 1 column: "x0".
        """
        columns = [source.name for source in self.encoding.sources]
        used = (
            f"{counted(len(self.feature_names), 'feature')} from "
            f"{counted(len(columns), 'column')}: {listed(columns, 12)}."
        )
        lines = [describe(self.name, self.label, self._labels, self._patients), used, *self.notes]
        return "\n  ".join(lines)

    def check_leaks(self) -> None:
        """Stops on what would silently inflate the AUC. Every analysis calls this first.

        That is a patient with several rows that no groups join, a follow-up time, or a column
        that alone gives the label away. An array is checked for the first only.

        Raises:
            InputError: With the evidence, and the options that settle the matter.

        Examples:
            >>> import aucplan as ap
            >>> ap.Dataset([[1.5], [2.5]], [0, 1]).check_leaks()
        """
        if message := self._repeats or self._leak:
            raise InputError(message)

    @cached_property
    def _leak(self) -> str | None:
        if self._is_array:
            return None
        sources, vouched = self.encoding.sources, self._features.vouched
        return next(leaks.leaking_columns(self.X, self._labels.y, sources, vouched), None)
