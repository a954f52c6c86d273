"""Where a pilot's result comes from and where it holds: features, sites and subgroups."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..basics import checks
from ..basics.errors import InputError
from ..basics.per_case import one_per_case
from ..scores.subgroups import Subgroups, subgroups
from ..scores.validation_size import ValidationSize, validation_size
from ..scores.variance import class_design_effect
from .columns import check_subgroups, column_values
from .feature_sets import compare_sets
from .features import feature_table
from .modelling import Modelling
from .sites import site_aucs
from .strongest import Strongest, strongest

_VALIDATION_MARGIN = 0.05  # in AUC


class Assessment(Modelling):
    def features(self, classifier: str | None = None) -> pd.DataFrame:
        """Which features the model uses, and how steadily they are chosen.

        Args:
            classifier: Another than the recommended one.

        Returns:
            A row for each `feature`, the most often chosen first. `used` says whether the final
            model depends on it. `chosen` is the share of splits in which a selector or a lasso
            kept it, and is 1 where nothing selects. `coefficient` is the change in the score, on
            the scale of log-odds, for one standard deviation of the feature after any transform;
            of an average it holds the linear members' part. `importance` is its share of a
            forest's gain. `auc` is its own AUC on all cases, under 0.5 if it is lower in positives.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(40)
            >>> study = ap.pilot(ap.Dataset(X, y), ap.LDA())
            >>> sorted(study.features()["feature"])
            ['x0', 'x1', 'x2']
        """
        final = self._final(classifier)
        return feature_table(final.pilot, self.data, final.trained, final.n_jobs)

    def feature_sets(self, level: float = 0.95, classifier: str | None = None) -> pd.DataFrame:
        """Compares the `feature_sets` given to `pilot` with their union, on the same splits.

        Args:
            level: Of the intervals.
            classifier: Another than the recommended one.

        Returns:
            A row for each `set`, and a last one, "combined". Each has its `auc`, `low` and `high`.
            `gain` is what the other sets add to it, between `gain_low` and `gain_high`.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(40)
            >>> sets = {"clinical": "x0", "radiomic": ["x1", "x2"]}
            >>> study = ap.pilot(ap.Dataset(X, y), ap.LDA(), feature_sets=sets)
            >>> study.feature_sets()["set"].tolist()
            ['clinical', 'radiomic', 'combined']
        """
        if not self._settings.feature_sets:
            raise InputError("Give `feature_sets` to pilot, to have sets of columns compared.")
        return compare_sets(self, classifier, checks.number("level", level, 0, 1))

    def sites(self, level: float = 0.95, classifier: str | None = None) -> pd.DataFrame:
        """The AUC at each site of a model that was trained at all the others.

        Args:
            level: Of the intervals.
            classifier: Another than the recommended one.

        Returns:
            A row for each `site`, with its cases, its `auc`, `low` and `high`. The AUC is missing
            where the site, or all the others together, hold only one class.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(40)
            >>> study = ap.pilot(ap.Dataset(X, y, site=["North", "South"] * 40), ap.LDA())
            >>> study.sites()["site"].tolist()
            ['North', 'South']
        """
        found = self.by_site(level, classifier)
        rows = (
            pd.DataFrame(columns=["subgroup", "auc", "low", "high"])
            if found is None
            else found.table()
        )
        assert self.data.sites is not None
        sites = pd.DataFrame({"site": self.data.site_names})
        for name, members in (("n_positive", self.data.y), ("n_negative", ~self.data.y)):
            sites[name] = np.bincount(self.data.sites[members], minlength=len(sites))
        return sites.join(
            rows.set_index("subgroup")[["auc", "low", "high"]].astype(float), on="site"
        )

    def by_site(self, level: float = 0.95, classifier: str | None = None) -> Subgroups | None:
        """The same AUCs as `sites`, to be pooled, compared or drawn.

        Args:
            level: Of the intervals.
            classifier: Another than the recommended one.

        Returns:
            The result of `aucplan.subgroups`, with `pooled()` and `plot()`. None if no site can be
            left out.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(40)
            >>> study = ap.pilot(ap.Dataset(X, y, site=["North", "South"] * 40), ap.LDA())
            >>> study.by_site().pooled().auc > 0.5
            True
        """
        return site_aucs(self._final(classifier).site_scores, self.data, level)

    def subgroups(self, by: str | ArrayLike, classifier: str | None = None) -> Subgroups:
        """The AUC of the held-out scores within each subgroup.

        Args:
            by: The name of a column that became a feature, or each case's subgroup.
            classifier: Another than the recommended one.

        Returns:
            The result of `aucplan.subgroups`, with `table()`, `pairs()` and `plot()`.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(40)
            >>> study = ap.pilot(ap.Dataset(X, y), ap.LDA())
            >>> study.subgroups(["F", "M"] * 40).sizes
            {'F': (20, 20), 'M': (20, 20)}
        """
        names = (
            column_values(self.data, by) if isinstance(by, str) else one_per_case("subgroups", by)
        )
        check_subgroups(self.data, names)
        final = self._final(classifier)
        y, scores, groups = final.known(final.held_out.scores)
        return subgroups(y, scores, names[~np.isnan(final.held_out.scores)], groups=groups)

    def strongest(self) -> Strongest:
        """The columns with the highest AUCs of their own, and the AUC without those that carry it.

        If up to three columns lead the rest by far, the pilot is run again without them. They are
        said to carry it if that loses a quarter or more of the AUC's excess over 0.5.

        Returns:
            Its `columns` are the three strongest. `carriers` names those that carry the result,
            and `auc_without` is the AUC without them, or None if there are none.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(40)
            >>> study = ap.pilot(ap.Dataset(X, y), ap.LDA())
            >>> len(study.strongest().columns)
            3
        """
        return self._strongest

    def validation_size(self, **options: Any) -> ValidationSize:
        """`aucplan.validation_size`, for cases mixed and grouped as the pilot's are.

        By default it shows that the pilot's AUC is right to within 0.05.

        Args:
            **options: Those of `aucplan.validation_size`.

        Returns:
            The result of `aucplan.validation_size`, with its `n_cases` and `n_positive`.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(40)
            >>> study = ap.pilot(ap.Dataset(X, y), ap.LDA())
            >>> study.validation_size(bound=0.6).n_cases < study.validation_size().n_cases
            True
        """
        if not options.keys() & {"sensitivity", "specificity"}:
            expected = options.setdefault("auc", min(round(self.auc().value, 2), 0.99))
            if checks.number("auc", expected, 0, 1) <= 0.5:
                raise InputError("An AUC no better than chance leaves nothing to validate.")
            if not any(name.endswith("width") for name in options):
                options.setdefault("bound", max(round(expected - _VALIDATION_MARGIN, 4), 0.5))
        if "negatives_per_positive" not in options:
            options.setdefault("prevalence", float(np.mean(self.data.y)))
        options.setdefault("design_effect", self._design_effect)
        return validation_size(**options)

    @cached_property
    def _design_effect(self) -> float:
        final = self._final(None)
        y, scores, groups = final.known(final.held_out.scores)
        if groups is None:
            return 1.0
        return max(class_design_effect(scores[side], groups[side]) for side in (y, ~y))

    @cached_property
    def _strongest(self) -> Strongest:
        return strongest(self)
