"""What a sweep returns."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from ..basics import checks
from ..basics.errors import InputError
from ..basics.files import FilePath, check_output, columns_sign, write_csv
from ..basics.notebook import frame, table_text
from ..resampling import split_half
from .crossover import crossover
from .curve import HOLDOUT, RESUB, Curve
from .extrapolation import stuck, summary
from .sampling_error import half_aucs, interval_rows
from .spread import QUANTILES, holdout_quantiles

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class SweepResult:
    """The learning curves that `sweep` and `load_sweep` return.

    Examples:
        >>> import aucplan as ap
        >>> population = ap.populations.unequal_covariance(9)
        >>> result = ap.sweep(population, [ap.LDA(), ap.QDA()], sizes=[20, 100, 400], partitions=2)
        >>> result.crossovers()["verdict"].tolist()
        ['overtakes']
    """

    curves: tuple[Curve, ...]

    def table(self, quantiles: Iterable[float] = QUANTILES) -> pd.DataFrame:
        """The AUCs at each training size.

        Args:
            quantiles: Of the AUC on new cases, over training sets. Four studies in five reach
                that of 0.2, whose column is `holdout_q20`.

        Returns:
            A row for each source, classifier, epoch count and size. `resub_auc` is the mean AUC on
            the training cases, and `holdout_auc` that on the others. Each has a standard error
            across experiments, and `failed` counts the fits that were left out. A quantile is
            missing where too few cases are held out to measure it.

        Examples:
            >>> import aucplan as ap
            >>> row = ap.sweep(ap.populations.equal_covariance(9), ap.LDA(), 20).table().iloc[0]
            >>> bool(row.holdout_q20 < row.holdout_auc < row.holdout_q80)
            True
        """
        shares = [checks.number("Each of quantiles", it, 0, 1) for it in checks.several(quantiles)]
        names = [f"holdout_q{100 * share:g}" for share in shares]
        return _frame(
            {
                **curve.key,
                "n_positive": curve.n_positive[row],
                "n_negative": curve.n_negative[row],
                "resub_auc": curve.mean[row, RESUB],
                "resub_se": curve.error[row, RESUB],
                "holdout_auc": curve.mean[row, HOLDOUT],
                "holdout_se": curve.error[row, HOLDOUT],
                "failed": curve.failed[row],
            }
            | (
                {}
                if curve.degenerate is None
                else {"degenerate": int(np.nansum(curve.degenerate[row]))}
            )
            | dict(zip(names, found, strict=True))
            for curve in self.curves
            for row, found in enumerate(holdout_quantiles(curve, shares))
        )

    def replicates(self) -> pd.DataFrame:
        """A row per fit. A failed fit has no AUCs.

        Examples:
            >>> import aucplan as ap
            >>> result = ap.sweep(ap.populations.equal_covariance(9), ap.LDA(), [40, 100, 400])
            >>> len(result.replicates())  # 3 sizes x 20 experiments x 20 partitions
            1200
        """
        import pandas as pd

        keys = _frame(curve.key for curve in self.curves)
        keys = keys.astype({"source": "category", "classifier": "category"})
        parts = []
        for curve in self.curves:
            size, experiment, partition = np.indices(curve.aucs.shape[:3], np.int32).reshape(3, -1)
            columns = {
                "n_positive": curve.n_positive[size],
                "n_negative": curve.n_negative[size],
                "experiment": experiment,
                "partition": partition,
                "resub_auc": curve.aucs[..., RESUB].ravel(),
                "holdout_auc": curve.aucs[..., HOLDOUT].ravel(),
            }
            parts.append(pd.DataFrame(columns, copy=False))
        keys = keys.take(keys.index.repeat([len(part) for part in parts])).reset_index(drop=True)
        fits = keys.join(pd.concat(parts, ignore_index=True))
        return fits.assign(failed=fits["holdout_auc"].isna())

    def to_csv(self, path: FilePath, replicates: bool = False) -> None:
        """Writes `table`, or `replicates`, to a CSV file.

        Args:
            path: The file. An earlier result is replaced, and no other file is.
            replicates: Writes a row for each fit, in place of `table`.

        Examples:
            >>> import aucplan as ap
            >>> result = ap.sweep(ap.populations.equal_covariance(9), ap.LDA(), [40, 100, 400])
            >>> result.to_csv("curves.csv")
            >>> import pandas as pd
            >>> pd.read_csv("curves.csv")["n_positive"].tolist()
            [40, 100, 400]
        """
        check_output(path, columns_sign("source", "classifier", "resub_auc", "holdout_auc"))
        write_csv(
            path, self.replicates() if checks.flag("replicates", replicates) else self.table()
        )

    def intervals(
        self,
        level: float = 0.95,
        n_jobs: int = -1,
        store: FilePath | None = None,
        *,
        halvings: int = split_half.HALVINGS,
        half_splits: int = split_half.SPLITS,
    ) -> pd.DataFrame:
        """For each table, limits on the mean hold-out AUC in the population that it came from.

        The table is divided into disjoint halves, and each classifier is fitted to both. How much
        their AUCs differ shows how much another sample of cases would differ from this one.

        Args:
            level: The confidence level.
            n_jobs: Cores to use; -1 is all.
            store: A SQLite file that keeps these fits, as it does a sweep's.
            halvings: How many times the table is divided into halves.
            half_splits: Random splits of each half.

        Returns:
            A row for each classifier and size. The limits are NaN where a half is too small.

        Examples:
            >>> import aucplan as ap
            >>> data = ap.Dataset(*ap.populations.equal_covariance(3).sample(50))
            >>> row = ap.sweep(data, ap.LDA(), sizes=30).intervals().iloc[0]
            >>> bool(row.low < row.holdout_auc < row.high)
            True
        """
        if all(curve.grid is None for curve in self.curves):
            raise InputError(
                "Intervals need the cases of a Dataset, and this result has none. A population's "
                "errors are in table(). For a stored sweep, call sweep again with its store."
            )
        level = checks.number("level", level, 0, 1)
        halves = half_aucs(self.curves, halvings, half_splits, n_jobs, store)
        return _frame(row for it in halves.items() for row in interval_rows(*it, level))

    def extrapolate(self, min_size: int | None = None) -> pd.DataFrame:
        """The AUC that each classifier would reach with unlimited cases, from its line in 1/N.

        Args:
            min_size: The smallest size on the line. By default, where the curve becomes straight.

        Returns:
            A row for each curve, with `resub_limit`, `holdout_limit` and a `note` of any doubts.

        Examples:
            >>> import aucplan as ap
            >>> result = ap.sweep(ap.populations.equal_covariance(9), ap.LDA(), [40, 100, 400])
            >>> result.extrapolate()["holdout_limit"].round(2).tolist()
            [0.89]
        """
        return _frame(summary(curve, self._checked(min_size)) for curve in self.curves)

    def average(self) -> pd.DataFrame:
        """The mean of the two curves at each size: Chan's rough estimate of the limit.

        It is NaN where resubstitution is stuck at 1 or hold-out at 0.5, as it means nothing there.

        Examples:
            >>> import aucplan as ap
            >>> result = ap.sweep(ap.populations.equal_covariance(9), ap.LDA(), [40, 100, 400])
            >>> result.average()["average_auc"].round(1).tolist()
            [0.9, 0.9, 0.9]
        """
        return _frame(
            {
                **curve.key,
                "n_positive": size,
                "average_auc": np.nan
                if any(stuck(curve, np.array([row])))
                else curve.mean[row].mean(),
            }
            for curve in self.curves
            for row, size in enumerate(curve.n_positive)
        )

    def crossovers(
        self, min_size: int | None = None, n_jobs: int = -1, store: FilePath | None = None
    ) -> pd.DataFrame:
        """For each pair of classifiers, the size at which the one that starts behind overtakes.

        On a table, a lead counts only if another sample of cases would probably show it too. To
        test that, the classifiers are fitted to halves of the table, as in `intervals`.

        Args:
            min_size: The smallest size on the lines in 1/N, as in `extrapolate`.
            n_jobs: Cores to use; -1 is all.
            store: A SQLite file that keeps the fits on halves of a table.

        Returns:
            A row for each pair, with its `verdict` and the `n_positive` at which the curves cross.

        Examples:
            >>> import aucplan as ap
            >>> population = ap.populations.unequal_covariance(9)
            >>> result = ap.sweep(population, [ap.LDA(), ap.QDA()], [20, 100, 400], partitions=2)
            >>> result.crossovers()[["leader", "challenger", "verdict"]]
              leader challenger    verdict
            0    LDA        QDA  overtakes
        """
        pairs = [(a, b) for a, b in combinations(self.curves, 2) if a.source == b.source]
        if not pairs:
            raise InputError("Crossovers need a sweep of two classifiers or more.")
        min_size = self._checked(min_size)
        halves = half_aucs(self.curves, split_half.HALVINGS, split_half.SPLITS, n_jobs, store)
        return _frame(crossover(a, b, min_size, halves) for a, b in pairs)

    def plot(
        self,
        ax: Axes | None = None,
        x: str = "1/N",
        lines: bool = False,
        min_size: int | None = None,
        spread: bool = True,
    ) -> Axes:
        """Draws the resubstitution curves solid and the hold-out curves dashed.

        Args:
            ax: Where to draw. By default, on a new figure.
            x: The horizontal axis, "1/N" or "N".
            lines: Continues each curve along its line in 1/N.
            min_size: The smallest size on those lines, as in `extrapolate`.
            spread: Shades the hold-out AUCs from the 20th to the 80th percentile of studies.

        Returns:
            The matplotlib Axes.

        Examples:
            >>> import aucplan as ap
            >>> result = ap.sweep(ap.populations.equal_covariance(9), ap.LDA(), [40, 100, 400])
            >>> result.plot(x="N").get_xlabel()
            'Training cases per class'
        """
        from .plot import plot_curves

        x = checks.one_of("x", x, ["1/N", "N"])
        lines, spread = checks.flag("lines", lines), checks.flag("spread", spread)
        return plot_curves(
            self.curves, ax, x, lines, min_size=self._checked(min_size), spread=spread
        )

    @property
    def notes(self) -> list[str]:
        """What a reader of the table should know."""
        tables = dict.fromkeys(curve.source for curve in self.curves if curve.population is None)
        notes = [
            f"{name} is one table, so its errors are Monte Carlo only: they leave out how much "
            "other patients would differ, which the intervals include."
            for name in tables
        ]
        if failed := sum(int(curve.failed.sum()) for curve in self.curves):
            notes.append(
                f"{failed:,} fits were singular or diverged, and the means leave them out. "
                'For LDA and QDA, try shrinkage="auto".'
            )
        if any(
            curve.degenerate is not None and (curve.degenerate > 0).any() for curve in self.curves
        ):
            notes.append("Degenerate scores have no binormal fit, and keep their Mann-Whitney AUC.")
        return notes

    def __repr__(self) -> str:
        return "\n".join([table_text(self.table(), max_rows=60), *self.notes])

    def _checked(self, min_size: int | None) -> int | None:
        if min_size is None:
            return None
        min_size = checks.whole_number("min_size", min_size)
        if all((curve.n_positive >= min_size).sum() < 2 for curve in self.curves):
            raise InputError(f"A line needs two sizes, but min_size={min_size} leaves fewer.")
        return min_size


def _frame(rows: Iterable[dict[str, Any]]) -> pd.DataFrame:
    table = frame(rows)
    optional = [name for name in table if name.endswith(("epochs", "min_size"))]
    return table.astype(dict.fromkeys(optional, "Int64"))
