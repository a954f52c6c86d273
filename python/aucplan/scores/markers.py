"""Any number of markers, measured on the same cases."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from ..basics import checks
from ..basics.errors import InputError
from ..basics.notebook import Tabular, frame, table_text
from ..basics.wording import listed
from .auc import frame_columns
from .classes import score_array
from .compare import paired_test
from .difference import Hypothesis
from .pairwise import Tests, auc_columns, pairs_table, tested_pairs
from .roc import Roc, curves_of
from .sample import Sample

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


def compare_markers(
    y: ArrayLike,
    scores: Any,
    *,
    positive: object = None,
    groups: ArrayLike | None = None,
    lower_is_positive: Any = (),
    counts: ArrayLike | None = None,
    pool: str | None = None,
    level: float = 0.95,
) -> Markers:
    """The ROC curves of several markers of the same cases, and paired tests between them.

    Args:
        y: Each case's label.
        scores: A DataFrame, a dict or a matrix, with a column for each marker.
        positive: The positive label, as in `roc`.
        groups: Each case's patient, as in `roc`.
        lower_is_positive: The names of the markers that fall with disease, or True for all.
        counts: How many cases each row stands for, as in `roc`.
        pool: "max" or "mean", to judge patients and not cases, as in `roc`.
        level: The confidence level of the intervals.

    Returns:
        The markers' `curves` by name, with `table()`, `pairs()` and `plot()`.

    Examples:
        >>> import aucplan as ap
        >>> scores = {"size": [1, 2, 4, 3, 5, 6], "adc": [9, 8, 7, 3, 2, 1]}
        >>> markers = ap.compare_markers([0, 0, 0, 1, 1, 1], scores, lower_is_positive="adc")
        >>> markers.table().auc.round(2).tolist(), len(markers.pairs())
        ([0.89, 1.0], 1)
    """
    level, columns = checks.number("level", level, 0, 1), _named_columns(scores)
    lower = lower_is_positive
    if isinstance(lower, bool):
        lower = columns if lower else ()
    lower = checks.several(lower)
    if unknown := [name for name in lower if isinstance(name, bool) or name not in columns]:
        raise InputError(
            f"lower_is_positive names {listed(unknown)}, but the markers are "
            f"{listed(list(columns))}."
        )
    named = {f"scores of {name!r}": column for name, column in columns.items()}
    sample = Sample.of(y, named, [name in lower for name in columns], positive, groups, counts)
    return Markers(dict(zip(columns, curves_of(sample.units(pool)), strict=True)), level)


@dataclass(frozen=True, eq=False, repr=False)
class Markers(Tabular):
    """What `compare_markers` returns. `curves` has each marker's `roc` result, by name.

    Examples:
        >>> import aucplan as ap
        >>> ap.compare_markers([0, 0, 1, 1], {"size": [1, 3, 2, 4]}).curves["size"].auc
        0.75
    """

    curves: dict[Any, Roc]
    level: float

    def table(self) -> pd.DataFrame:
        """A row for each marker, with its `auc` and that interval's `low` and `high`.

        Examples:
            >>> import aucplan as ap
            >>> scores = {"size": [1, 2, 4, 3, 5, 6], "density": [1, 5, 3, 2, 4, 6]}
            >>> markers = ap.compare_markers([0, 0, 0, 1, 1, 1], scores)
            >>> markers.table()["auc"].round(2).tolist()
            [0.89, 0.67]
        """
        curves = self.curves.items()
        return frame([{"marker": name, **auc_columns(it, self.level)} for name, it in curves])

    def tests(
        self,
        against: object = None,
        method: str = "auto",
        *,
        alternative: str = "two-sided",
        margin: float = 0,
        resamples: int = 2000,
        seed: int = 0,
    ) -> Tests:
        """The result of `aucplan.compare` for each pair of markers, by their two names.

        Args:
            against: A marker with which to compare each other one. By default all pairs are tested.
            method: As in `aucplan.compare`.
            alternative: As in `aucplan.compare`.
            margin: As in `aucplan.compare`.
            resamples: As in `aucplan.compare`.
            seed: As in `aucplan.compare`.

        Examples:
            >>> import aucplan as ap
            >>> scores = {"size": [1, 2, 4, 3, 5, 6], "density": [1, 5, 3, 2, 4, 6]}
            >>> markers = ap.compare_markers([0, 0, 0, 1, 1, 1], scores)
            >>> round(markers.tests()["size", "density"].difference, 2)
            0.22
        """
        claim = Hypothesis.of(alternative, margin, self.level)
        test = partial(paired_test, claim=claim, method=method, resamples=resamples, seed=seed)
        return tested_pairs(self.curves, against, test)

    def pairs(self, against: object = None, method: str = "auto", **options: Any) -> pd.DataFrame:
        """Those `tests` as a table, with a row for each pair `a`, `b`.

        `p_holm` is the P value corrected for the number of rows. The intervals are not corrected.

        Args:
            against: As in `tests`.
            method: As in `tests`.
            **options: As in `tests`.

        Examples:
            >>> import aucplan as ap
            >>> scores = {"size": [1, 2, 4, 3, 5, 6], "density": [1, 5, 3, 2, 4, 6]}
            >>> markers = ap.compare_markers([0, 0, 0, 1, 1, 1], scores)
            >>> markers.pairs()[["a", "b", "difference"]].round(2)
                  a        b  difference
            0  size  density        0.22
        """
        return pairs_table(self.tests(against, method, **options))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draws every curve on one Axes, which it returns.

        Args:
            ax: Where to draw. By default, on a new figure.

        Examples:
            >>> import aucplan as ap
            >>> scores = {"size": [1, 2, 4, 3, 5, 6], "density": [1, 5, 3, 2, 4, 6]}
            >>> markers = ap.compare_markers([0, 0, 0, 1, 1, 1], scores)
            >>> len(markers.plot().get_legend().get_texts())
            2
        """
        for name, curve in self.curves.items():
            ax = curve.plot(ax, label=name, level=self.level)
        assert ax is not None
        return ax

    def __repr__(self) -> str:
        return table_text(self.table())


def _named_columns(scores: Any) -> dict[Any, Any]:
    if isinstance(scores, Mapping):
        pairs = list(scores.items())
    elif hasattr(scores, "columns"):
        pairs = list(frame_columns(scores))
    else:
        matrix = score_array(scores)
        pairs = list(enumerate(matrix.T)) if matrix.ndim == 2 else []
    if not pairs:
        raise InputError("Give the markers as the columns of a DataFrame, a dict or a matrix.")
    if len(columns := dict(pairs)) < len(pairs):
        raise InputError("Two markers have the same name. Give each its own.")
    return columns
