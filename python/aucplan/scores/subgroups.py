"""One marker's ROC curve within each subgroup or site, and their forest plot."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..basics import checks, limits, plotting
from ..basics.errors import InputError
from ..basics.notebook import Tabular, frame, table_text
from ..basics.per_case import check_aligned, group_codes
from .pairwise import Tests, auc_columns, pairs_table, tested_pairs
from .random_effects import PooledAuc, pool_aucs
from .roc import Roc, curves_of
from .sample import Sample
from .variance import newcombe_variance

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MOST_SUBGROUPS = 200


def subgroups(
    y: ArrayLike,
    scores: ArrayLike,
    by: ArrayLike,
    *,
    positive: object = None,
    groups: ArrayLike | None = None,
    lower_is_positive: bool = False,
    counts: ArrayLike | None = None,
    pool: str | None = None,
    level: float = 0.95,
) -> Subgroups:
    """A marker's AUC within each subgroup, such as each sex or each hospital.

    Args:
        y: Each case's label.
        scores: Each case's score.
        by: Each case's subgroup.
        positive: The positive label, as in `roc`.
        groups: Each case's patient, as in `roc`.
        lower_is_positive: Whether the marker falls with disease.
        counts: How many cases each row stands for, as in `roc`.
        pool: "max" or "mean", to judge patients and not cases, as in `roc`.
        level: The confidence level of the intervals.

    Returns:
        The subgroups' `curves` by name, with `table()`, `pairs()`, `pooled()` and `plot()`.

    Examples:
        >>> import aucplan as ap
        >>> result = ap.subgroups([0, 0, 1, 1] * 2, [1, 2, 3, 4, 1, 3, 2, 4], list("FFFFMMMM"))
        >>> result.table().auc.tolist()
        [1.0, 0.75]
    """
    level = checks.number("level", level, 0, 1)
    check_aligned(y=y, scores=scores, by=by)
    sample = Sample.of(y, {"scores": scores}, [lower_is_positive], positive, groups, counts)
    codes = group_codes(by, len(sample.labels), "subgroups")
    cure = "Turn a measurement such as age into a few bands first."
    limits.require(int(codes.max()) + 1, MOST_SUBGROUPS, "subgroups", cure)
    members = np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum()[:-1])
    names = np.asarray(by, dtype=object).ravel()
    curves, sizes = {}, {}
    for rows in sorted(members, key=lambda rows: _order(names[rows[0]])):
        name, part = names[rows[0]], sample.take(rows).units(pool)
        sizes[name] = int(np.count_nonzero(part.labels)), int(np.count_nonzero(~part.labels))
        if part.has_both_classes:
            (curves[name],) = curves_of(part)
    return Subgroups(curves, sizes, level)


@dataclass(frozen=True, eq=False, repr=False)
class Subgroups(Tabular):
    """The ROC curve of each subgroup, as `subgroups` finds them.

    `sizes` has every subgroup's positive and negative cases. `curves` has the `roc` result of each
    that holds both classes.

    Examples:
        >>> import aucplan as ap
        >>> ap.subgroups([0, 1, 1], [1, 2, 3], ["F", "F", "M"]).sizes
        {'F': (1, 1), 'M': (1, 0)}
    """

    curves: dict[Any, Roc]
    sizes: dict[Any, tuple[int, int]]
    level: float

    def table(self, threshold: float | None = None) -> pd.DataFrame:
        """A row for each subgroup: its cases, and its `auc` between `low` and `high`.

        Args:
            threshold: Adds the sensitivity and specificity of this one threshold in each subgroup.

        Examples:
            >>> import aucplan as ap
            >>> by_sex = ap.subgroups([0, 0, 1, 1] * 2, [1, 2, 3, 4, 1, 3, 2, 4], list("FFFFMMMM"))
            >>> by_sex.table(threshold=3)["sensitivity"].tolist()
            [1.0, 0.5]
        """
        columns = ["subgroup", "n_positive", "n_negative", "auc", "low", "high"]
        rates = () if threshold is None else ("sensitivity", "specificity")
        columns += [f"{rate}{end}" for rate in rates for end in ("", "_low", "_high")]
        rows = []
        for name, sizes in self.sizes.items():
            row = [name, *sizes]
            if (curve := self.curves.get(name)) is not None:
                row = [name, *auc_columns(curve, self.level).values()]
                if threshold is not None:
                    it = curve.operating_point(threshold=threshold, level=self.level)
                    row += [it.sensitivity, *it.sensitivity_interval]
                    row += [it.specificity, *it.specificity_interval]
            rows.append(row + [np.nan] * (len(columns) - len(row)))
        return frame(rows, columns)

    def tests(self, against: object = None, **options: Any) -> Tests:
        """The result of `Roc.compare` for each pair of subgroups, by their two names.

        Args:
            against: A subgroup with which to compare each other one. By default, all pairs.
            **options: Those of `Roc.compare`.

        Examples:
            >>> import aucplan as ap
            >>> by_sex = ap.subgroups([0, 0, 1, 1] * 2, [1, 2, 3, 4, 1, 3, 2, 4], list("FFFFMMMM"))
            >>> by_sex.tests()["F", "M"].difference
            0.25
        """
        options.setdefault("level", self.level)
        return tested_pairs(self.testable, against, partial(Roc.compare, **options))

    def pairs(self, against: object = None, **options: Any) -> pd.DataFrame:
        """Those `tests` as a table, with a row for each pair `a`, `b`, and Holm's `p_holm`.

        Args:
            against: As in `tests`.
            **options: As in `tests`.

        Examples:
            >>> import aucplan as ap
            >>> by_sex = ap.subgroups([0, 0, 1, 1] * 2, [1, 2, 3, 4, 1, 3, 2, 4], list("FFFFMMMM"))
            >>> by_sex.pairs()[["a", "b", "difference"]]
               a  b  difference
            0  F  M        0.25
        """
        return pairs_table(self.tests(against, **options))

    def pooled(self, method: str = "reml") -> PooledAuc:
        """The random-effects mean of the AUCs that have an interval, as from `pool_aucs`.

        Args:
            method: As in `pool_aucs`.

        Examples:
            >>> import aucplan as ap
            >>> by_sex = ap.subgroups([0, 0, 1, 1] * 2, [1, 2, 3, 4, 1, 3, 2, 4], list("FFFFMMMM"))
            >>> by_sex.pooled().n_sites
            2
        """
        if len(self.testable) < 2:
            raise InputError("Pooling needs two sites or more with two patients of each class.")
        aucs, variances = zip(*map(_with_a_logit, self.testable.values()), strict=True)
        return pool_aucs(aucs, variances, self.level, method)

    @property
    def testable(self) -> dict[Any, Roc]:
        """The curves with enough cases for an interval, which are those tested and pooled."""
        return {name: curve for name, curve in self.curves.items() if not curve.why_no_variance}

    def plot(self, ax: Axes | None = None, pooled: bool = False) -> Axes:
        """Draws a forest plot, and returns its Axes.

        Args:
            ax: Where to draw. By default, on a new figure.
            pooled: Adds the pooled AUC, as a diamond as wide as its interval.

        Examples:
            >>> import aucplan as ap
            >>> by_sex = ap.subgroups([0, 0, 1, 1] * 2, [1, 2, 3, 4, 1, 3, 2, 4], list("FFFFMMMM"))
            >>> [name.get_text() for name in by_sex.plot().get_yticklabels()]
            ['F (2 + 2)', 'M (2 + 2)']
        """
        table, mean = self.table(), self.pooled() if checks.flag("pooled", pooled) else None
        ax = plotting.axes(ax, (plotting.FIGURE_SIZE[0], self.figure_height))
        ax.axvline(0.5, color="0.6", linestyle=":", linewidth=1)
        ax.hlines(table.index, table.low, table.high, color="C0")
        ax.plot(table.auc, table.index, "s", color="C0", clip_on=False)
        sizes = self.sizes.items()
        names = [f"{plotting.label(name)} ({m:,} + {n:,})" for name, (m, n) in sizes]
        values = [_value_text(*row) for row in table[["auc", "low", "high"]].to_numpy(float)]
        if mean is not None:
            (low, high), row = mean.interval, len(names)
            ax.fill([low, mean.auc, high, mean.auc], row + np.array([0, 0.25, 0, -0.25]), "C1")
            names.append("Pooled")
            values.append(_value_text(mean.auc, low, high))
        ax.set_yticks(range(len(names)), names)
        beside = ax.secondary_yaxis("right")
        beside.set_yticks(range(len(names)), values)
        for side, axis in (("left", ax), ("right", beside)):
            axis.tick_params(axis="y", length=0)
            axis.spines[side].set_visible(False)
        ax.set(xlim=(max(ax.get_xlim()[0], 0), 1), ylim=(len(names) - 0.4, -0.6))
        ax.set_xlabel(f"AUC and {100 * self.level:g}% interval (positive + negative cases)")
        return ax

    @property
    def figure_height(self) -> float:
        """The inches that the forest plot needs."""
        return 1.3 + 0.3 * len(self.sizes)

    def __repr__(self) -> str:
        return table_text(self.table())


def _order(name: Any) -> tuple[float, str]:
    """Numbers in their order, whether typed as text or not, and then words."""
    try:
        return float(name), ""
    except (TypeError, ValueError):
        return np.inf, str(name).casefold()


def _with_a_logit(curve: Roc) -> tuple[float, float]:
    """An AUC with no variance, as at 1, gains one tied pair and takes Newcombe's variance."""
    if curve.variance > 1e-30:
        return curve.auc, curve.variance
    n, m = curve._effective_counts
    auc = (curve.auc * n * m + 0.5) / (n * m + 1)
    return auc, newcombe_variance(auc, n, m)


def _value_text(auc: float, low: float, high: float) -> str:
    if np.isnan(low):
        return "one class only" if np.isnan(auc) else f"{auc:.2f} (too few cases)"
    return f"{auc:.2f} ({low:.2f} to {high:.2f})"
