"""`pilot`: from a table to a study plan."""

from collections.abc import Mapping
from typing import Any

from ..basics import checks
from ..basics.errors import InputError, InputTypeError
from ..classifiers.steps import Selector
from ..data.dataset import Dataset
from ..parallel import scheduler
from ..resampling import recipes, split_half
from ..tables.names import Columns
from .analysis import analyse
from .columns import features_of
from .feature_sets import UNION
from .settings import Settings, by_size
from .study import Study


def pilot(
    data: Dataset,
    classifiers: Any = None,
    select: int | str | Selector | None = "auto",
    seed: int = 0,
    n_jobs: int = -1,
    *,
    feature_sets: Mapping[str, Columns] | None = None,
    keep: Columns = None,
    splits: int | None = None,
    halvings: int = split_half.HALVINGS,
    half_splits: int | None = None,
) -> Study:
    """Which classifier, how good it is, how many cases it needs, and which threshold.

    It splits the table many times, and learns every step inside each split. By default it tries
    ridge, lasso and a forest on normal scores, their average, and LDA. With 200 features or fewer
    it also tries logistic regression, two kinds of QDA and a small network. It recommends the
    average unless another is clearly better.

    Args:
        data: The pilot cases, from `Dataset` or `read_table`.
        classifiers: Built-in or scikit-learn classifiers: one, a list, or a dictionary that names
            them. Without an `Average`, the simplest that is about as good as any is recommended.
        select: A number of features to keep by t statistic, a selector, or None to keep all.
            "auto" selects only for LDA, QDA, logistic regression and networks, and only if the
            features outnumber the smaller class or 200. It tunes their number inside each split.
        seed: Fixes every result, whatever `n_jobs` is.
        n_jobs: Cores to use; -1 is all.
        feature_sets: Named sets of columns, by name or glob, for `Study.feature_sets` to compare.
        keep: Columns that pass every selector, and that ridge and lasso do not shrink.
        splits: Random splits at each training size, rounded up to a multiple of 16. By default 96,
            or 32 for a table of over 2,000 cases.
        halvings: Divisions of the pilot into disjoint halves, which give its sampling error.
        half_splits: Random splits of each half. By default 10, or 2 for such a large table.

    Returns:
        A `Study`, to which the questions are put.

    Examples:
        >>> import aucplan as ap
        >>> study = ap.pilot(ap.Dataset(*ap.populations.equal_covariance(9).sample(60)))
        >>> study.auc().low > 0.5
        True
    """
    if not isinstance(data, Dataset):
        raise InputTypeError(
            f"A pilot takes a Dataset, not {type(data).__name__}. Use aucplan.Dataset(X, y) for "
            "arrays or a DataFrame, and aucplan.read_table for a file."
        )
    scheduler.check_jobs(n_jobs)
    settings = Settings(
        None if classifiers is None else recipes.own_classifiers(classifiers),
        select,
        checks.seed(seed),
        n_jobs,
        by_size(data, 96, 32)
        if splits is None
        else checks.whole_number("splits", splits, 17, 10**5),
        halvings,
        by_size(data, split_half.SPLITS, 2) if half_splits is None else half_splits,
        features_of(data, keep, "keep"),
        _sets(data, feature_sets),
    )
    return Study(**vars(analyse(data, settings)))


def _sets(data: Dataset, given: Mapping[str, Columns] | None) -> dict[str, tuple[str, ...]]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InputTypeError(
            f'feature_sets names sets of columns, as in {{"clinical": ["age"]}}, not {given!r:.60}.'
        )
    if UNION in given:
        raise InputError(f'"{UNION}" is the name of the union of the sets, which is added for you.')
    sets = {str(name): features_of(data, it, "feature_sets") for name, it in given.items()}
    if empty := [name for name, features in sets.items() if not features]:
        raise InputError(f'The feature set "{empty[0]}" has no columns.')
    return sets
