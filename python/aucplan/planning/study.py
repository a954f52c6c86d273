"""What `pilot` returns: its findings, with their plot and report."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..basics import plotting
from ..basics.checks import several
from ..basics.files import FilePath, expanded, is_page
from ..basics.notebook import Tabular
from ..basics.numbers import p_value
from .aims import Aims
from .assessment import Assessment

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Study(Assessment, Tabular):
    """Made by `pilot`. Each method answers for the recommended classifier, or the one named.

    Attributes:
        data: The pilot's cases.

    Examples:
        >>> import aucplan as ap
        >>> study = ap.pilot(ap.Dataset(*ap.populations.equal_covariance(9).sample(60)), ap.LDA())
        >>> study.recommended
        'LDA'
    """

    def __repr__(self) -> str:
        lines, sizes = [f"Study of {self.data!r}"], (self.n_cases, 4 * self.n_cases)
        tried = f"{self.recommended}, of {len(self._tried) + len(self._unusable)} tried"
        if self._beats_chance:
            lines.append(f"Recommended: {tried}")
            lines += [f"AUC at {size:,} cases: {self.forecast(size)}" for size in sizes]
            lines += filter(None, [self._fall])
        else:
            within = " within sites" * (self.data.sites is not None)
            p = p_value(self._control.p_value)
            lines += [f"Not shown to beat chance{within} (permutation P = {p})", f"Used: {tried}"]
            lines += [f"AUC at {n:,} cases: at most {self.forecast(n).high:.3f}" for n in sizes]
        return "\n".join([*lines, repr(self.strongest())])

    def table(self) -> pd.DataFrame:
        """The main columns of `compare`, which a notebook shows.

        Returns:
            A row for each classifier.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(40)
            >>> study = ap.pilot(ap.Dataset(X, y), ap.LDA())
            >>> study.table().shape
            (1, 6)
        """
        return self.compare()[["classifier", "auc", "low", "high", "difference", "verdict"]]

    def _caption(self) -> str:
        return repr(self)

    def plot(self, ax: Axes | None = None, target_auc: float | None = None) -> Axes:
        """Draws the measured and the forecast AUC against the training cases.

        Args:
            ax: Where to draw. By default, on a new figure.
            target_auc: Adds a line at this AUC.

        Returns:
            The Axes.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(40)
            >>> study = ap.pilot(ap.Dataset(X, y), ap.LDA())
            >>> study.plot(target_auc=0.9).get_xlabel()
            'Training cases'
        """
        from .report.figures import draw_forecast

        return draw_forecast(plotting.axes(ax), self, Aims(target_auc))

    def report(
        self,
        path: FilePath,
        target_auc: float | None = None,
        sensitivity: float = 0.9,
        confidence: float = 0.95,
        *,
        specificity: float | None = None,
        prevalence: float | None = None,
        bound: float | None = None,
        assurance: float | None = None,
        cases: int | Iterable[int] = (),
        by: str | Iterable[str] | Mapping[str, Any] | None = None,
    ) -> Path:
        """Writes the answers, with their figures and methods, as a page that works offline.

        Args:
            path: A name that ends in .html gives the page alone. Any other names a folder, which
                also gets the figures as SVG, PDF and PNG, the tables as CSV, and results.json.
                Save the `model` yourself.
            target_auc: Says how many training cases this AUC takes.
            sensitivity: What the threshold aims for.
            confidence: The chance that the conservative threshold reaches that on new cases.
            specificity: Aims for this in place of a sensitivity.
            prevalence: That in the people who will be tested, if it is not the pilot's.
            bound: The AUC that a validation is to show the model above. By default, 0.05 under
                the pilot's.
            assurance: The share of studies that are to reach `target_auc`, as in `cases_needed`.
            cases: More training sizes to forecast.
            by: Columns of subgroups, or a dictionary of names and each case's subgroup.

        Returns:
            The path of the page.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(40)
            >>> study = ap.pilot(ap.Dataset(X, y), ap.LDA())
            >>> study.report("report.html").name
            'report.html'
        """
        from .report import files, page

        subgroups = by if isinstance(by, Mapping) else {name: name for name in several(by)}
        aims = target_auc, sensitivity, confidence, specificity, prevalence, bound, assurance
        checked, path = Aims(*aims, tuple(several(cases)), subgroups), expanded(path)
        if is_page(path):
            return page.report(self, checked, for_folder=False).write_page(path)
        files.check_results(path)
        return page.report(self, checked, for_folder=True).write_folder(path)
