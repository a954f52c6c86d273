"""`sweep`: AUC against training size, by the scheme of Chan et al. (1999)."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..basics import checks, limits
from ..basics.errors import InputError
from ..basics.files import FilePath
from ..classifiers.steps import Selector
from ..parallel import scheduler
from ..resampling import memory, metrics, recipes
from ..resampling.grid import Grid
from ..resampling.runner import fill
from ..resampling.sources import source_name
from .curve import curves_of
from .result import SweepResult
from .sizes import sized_source

_MEASURES = {"mann-whitney": metrics.AUC, "binormal": metrics.BINORMAL}


def sweep(
    sources: Any,
    classifiers: Any,
    sizes: int | Iterable[int] | None = None,
    experiments: int = 20,
    partitions: int = 20,
    pool: int = 1000,
    negatives_per_positive: float | None = None,
    checkpoints: int | Iterable[int] | None = None,
    seed: int = 0,
    n_jobs: int = -1,
    store: FilePath | None = None,
    *,
    select: int | Selector | None = None,
    measure: str = "mann-whitney",
) -> SweepResult:
    """Resubstitution and hold-out AUC of each classifier on each source, at each size.

    Args:
        sources: Populations or Datasets: one, a list, or a dictionary that names them.
        classifiers: Built-in or scikit-learn classifiers, given in the same way.
        sizes: Positive cases to train on. By default 20 to 800, or up to 80% of a Dataset.
        experiments: Pools drawn from a population. A Dataset is every experiment's pool.
        partitions: Divisions of each pool into training and held-out cases, at each size.
        pool: Positive cases in a population's pool.
        negatives_per_positive: By default 1, or a Dataset's own mix.
        checkpoints: Epochs at which networks are scored, in place of their `epochs`.
        seed: With the options above, fixes every result, whatever `n_jobs` is.
        n_jobs: Cores to use; -1 is all.
        store: A SQLite file that keeps fits as they finish. Those already in it are not repeated.
        select: Each fit keeps this many features, chosen on its training cases by t statistic.
            A selector, such as `Stepwise()`, chooses them in its own way.
        measure: "mann-whitney", or "binormal" for the maximum-likelihood Az.

    Returns:
        A `SweepResult`, with the learning curves, their limits and where they cross.

    Examples:
        >>> import aucplan as ap
        >>> result = ap.sweep(ap.populations.equal_covariance(9), ap.LDA(), sizes=[20, 100])
        >>> result.table()["holdout_auc"].round(1).tolist()
        [0.8, 0.9]
    """
    origins = recipes.by_name("sources", sources, source_name)
    estimators, selector = recipes.own_classifiers(classifiers), recipes.selector(select)
    experiments = checks.whole_number("experiments", experiments)
    partitions = checks.whole_number("partitions", partitions)
    size_list = _ascending("sizes", sizes, limits.POOL_VALUES)
    epochs = _ascending("checkpoints", checkpoints, limits.EPOCHS)
    metric = _MEASURES[checks.one_of("measure", measure, _MEASURES)]
    scheduler.check_jobs(n_jobs)
    if (ratio := negatives_per_positive) is not None:
        ratio = checks.number("negatives_per_positive", ratio, 0, 1e6)
    pool, seed = checks.whole_number("pool", pool, 1, limits.POOL_VALUES), checks.seed(seed)
    sized = [
        sized_source(name, origin, sizes=size_list, pool=pool, ratio=ratio, seed=seed)
        for name, origin in origins.items()
    ]
    runs = [
        (source, name, recipes.procedure(it, selector, source, splitters[-1], epochs), splitters)
        for source, splitters in sized
        for name, it in estimators.items()
    ]
    models = sum(len(way.epochs) * len(splitters) for *_, way, splitters in runs)
    memory.require_results(experiments * partitions * models)
    grids = [Grid(*run, experiments, partitions, metric) for run in runs]
    if store is None:
        fill(grids, n_jobs)
    else:
        from .stored import store_sweep

        store_sweep(grids, store, n_jobs)
    return SweepResult(tuple(curve for grid in grids for curve in curves_of(grid)))


def _ascending(name: str, given: int | Iterable[int] | None, high: int) -> list[int] | None:
    if given is None:
        return None
    items = checks.several(given)
    values = sorted({checks.whole_number(f"Each of {name}", item, 1, high) for item in items})
    if not values:
        raise InputError(f"{name} is empty. Give at least one, or leave it out.")
    return values
