"""How a dial's settings perform on test cases."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..basics.errors import InputError, InputTypeError
from ..scores.compare import compare
from ..scores.difference import Comparison, with_areas
from ..scores.roc_plot import draw
from .network import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """A dial's ROC curve on test cases, through its distinct operating points and both corners.

    Attributes:
        fpr: The curve's false positive rates, with its sensitivities in `tpr`.
        sensitivities: What each of the 101 settings reaches, as is `specificities`.
        nested: Whether each case, once called positive, stays so as the dial is turned up.
        ratings: For each case, how many settings call it positive.
        is_positive: True for the positive cases.

    Examples:
        >>> import aucplan as ap
        >>> X, y = ap.populations.overlapping_gaussians(2).sample(100)
        >>> network = ap.MLP(hidden=3).fit(X, y)
        >>> X_new, y_new = ap.populations.overlapping_gaussians(2).sample(100, seed=1)
        >>> ap.output_threshold(network, X, y).evaluate(X_new, y_new).auc > 0.9
        True
    """

    name: str
    fpr: Floats
    tpr: Floats
    sensitivities: Floats
    specificities: Floats
    nested: bool
    ratings: NDArray[np.int64]
    is_positive: NDArray[np.bool_]

    @property
    def auc(self) -> float:
        """The area under the straight lines that join the operating points."""
        return float(np.trapezoid(self.tpr, self.fpr))

    @property
    def n_points(self) -> int:
        """The number of distinct operating points."""
        return len(self.fpr)

    @property
    def n_sensitivities(self) -> int:
        """The number of distinct true-positive rates, which is what the paper counts."""
        return len(np.unique(self.tpr))

    @property
    def largest_gap(self) -> float:
        """The widest range of sensitivity that holds no operating point."""
        return float(np.diff(np.unique(self.tpr)).max())

    def __repr__(self) -> str:
        return (
            f"Evaluation({self.name}: auc={self.auc:.4f}, n_points={self.n_points}, "
            f"largest_gap={self.largest_gap:.3f}, nested={self.nested})"
        )

    def compare(
        self,
        other: Evaluation,
        method: str = "hanley-mcneil",
        *,
        groups: ArrayLike | None = None,
        **options: Any,
    ) -> Comparison:
        """Tests this area against another from the same cases, as `aucplan.compare` does.

        Args:
            other: Another dial's evaluation.
            method: As in `Dial.compare`.
            groups: Each case's patient, if some have several cases.
            **options: Further options of `aucplan.compare`.

        Returns:
            The `difference`, which is this area less the other, with its `p_value`.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.overlapping_gaussians(2).sample(100)
            >>> network = ap.MLP(hidden=3).fit(X, y)
            >>> X_new, y_new = ap.populations.overlapping_gaussians(2).sample(100, seed=1)
            >>> first = ap.output_threshold(network, X, y).evaluate(X_new, y_new)
            >>> second = ap.bias_scaling(network, X, y).evaluate(X_new, y_new)
            >>> abs(first.compare(second).difference) < 0.05
            True
        """
        if not isinstance(other, Evaluation):
            raise InputTypeError(
                f"Compare with the result of a dial's `evaluate`, not {other!r:.60}."
            )
        if not np.array_equal(self.is_positive, other.is_positive):
            raise InputError("Evaluate both dials on the same cases, with the same positive class.")
        rated = compare(
            self.is_positive, self.ratings, other.ratings, method, groups=groups, **options
        )
        if (self.nested and other.nested) or not rated.se:
            return rated
        # Ratings cannot show a call that is taken back, so here they give only the uncertainty.
        return with_areas(rated, self.auc, other.auc)

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws the curve with a mark at each operating point.

        Args:
            ax: Where to draw. By default, on a new figure.
            **style: Options of Matplotlib's `Axes.plot`.

        Returns:
            The Axes.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.overlapping_gaussians(2).sample(100)
            >>> network = ap.MLP(hidden=3).fit(X, y)
            >>> dial = ap.output_threshold(network, X, y)
            >>> X_new, y_new = ap.populations.overlapping_gaussians(2).sample(100, seed=1)
            >>> dial.evaluate(X_new, y_new).plot(color="black").get_ylabel()
            'Sensitivity'
        """
        label = f"{self.name}: AUC {self.auc:.3f}, {self.n_points} points"
        defaults: dict[str, Any] = {"label": label, "marker": "o", "markersize": 3, "linewidth": 1}
        return draw(ax, self.fpr, self.tpr, **defaults | style)


def evaluation(
    name: str, is_positive: NDArray[np.bool_], calls: Iterable[NDArray[np.bool_]]
) -> Evaluation:
    """`calls` gives, for each setting from the least sensitive up, the cases called positive."""
    ratings = np.zeros(len(is_positive), dtype=np.int64)
    counts, nested, before = [], True, np.zeros_like(is_positive)
    for called in calls:
        true_positives = np.count_nonzero(called & is_positive)
        counts.append((np.count_nonzero(called) - true_positives, true_positives))
        ratings += called
        nested, before = nested and not (before > called).any(), called
    totals = np.bincount(is_positive)
    rates = np.array(counts) / totals
    fpr, tpr = np.unique(np.vstack([rates, [0, 0], [1, 1]]), axis=0).T
    return Evaluation(name, fpr, tpr, rates[:, 1], 1 - rates[:, 0], nested, ratings, is_positive)
