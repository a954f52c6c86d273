"""`estimate_auc`: every usual estimate of a classifier's AUC, and how far each can be trusted."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..basics import checks, limits, plotting
from ..basics.errors import InputError
from ..classifiers.engine import Floats
from ..classifiers.steps import Selector
from ..data.dataset import Dataset
from ..parallel import scheduler
from ..populations import Population
from . import memory, recipes
from .estimate_methods import METHODS, resamples
from .grid import Grid, mean_of_present, standard_error
from .runner import fill
from .sources import Source, source_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LEAST_PATIENTS = 4  # in each class: a half must train on two, and 80% must leave one to test
# New cases of each class on which a trained model's true AUC is measured. 5,000 give it to within
# about 0.004. Wide populations get fewer, down to 500, so that drawing them does not take longest.
_NEW_CASES, _NEW_VALUES = (500, 5000), 2_000_000


def estimate_auc(
    source: Dataset | Population,
    classifier: Any,
    methods: str | Iterable[str] | None = None,
    size: int | None = None,
    experiments: int = 200,
    negatives_per_positive: float | None = None,
    select: int | Selector | None = None,
    seed: int = 0,
    n_jobs: int = -1,
    *,
    splits: int = 100,
    folds: int = 5,
    repeats: int = 10,
    bootstraps: int = 200,
    pairs: int = 2500,
) -> AucEstimates:
    """Estimates the AUC that a classifier trained on all the cases has on new ones, in nine ways.

    On a table it gives each method's estimate, with patients kept whole. On a population it draws
    many tables, and judges each method against the true AUC of the model trained on each table.
    Imputation, selection and tuning are repeated inside every resample.

    Args:
        source: A Dataset or a population.
        classifier: A built-in or scikit-learn classifier, or a pipeline.
        methods: Some of "resubstitution", "hold-out", "k-fold", "leave-one-out", "leave-pair-out",
            "bootstrap-optimism", ".632", ".632+" and "fukunaga-hayes". By default, all.
        size: For a population, the positive cases in each table.
        experiments: For a population, the tables to draw.
        negatives_per_positive: For a population, the mix of classes. By default 1.
        select: A number of features to keep by t statistic, or a selector.
        seed: Fixes every result, whatever `n_jobs` is.
        n_jobs: Cores to use; -1 is all.
        splits: Random splits for hold-out, and for each size of Fukunaga and Hayes.
        folds: The folds of k-fold cross-validation.
        repeats: How many times k-fold cross-validation is repeated.
        bootstraps: Bootstrap samples.
        pairs: The most pairs to leave out. Where there are more, they are sampled.

    Returns:
        A DataFrame with a row for each `method`: its `auc`, its number of `fits`, and how many of
        those `failed`. For a population, `auc` is a mean over the tables, and there are also the
        mean `true_auc`, the `bias` with its standard error `bias_se`, and the root mean squared
        error `rmse`. Its `plot()` draws the methods side by side.

    Examples:
        >>> import aucplan as ap
        >>> found = ap.estimate_auc(ap.populations.equal_covariance(12), ap.LDA(), size=30)
        >>> found.loc[found["bias"].idxmax(), "method"]
        'resubstitution'
    """
    chosen, seed = _methods(methods), checks.seed(seed)
    scheduler.check_jobs(n_jobs)
    pool = _source(source, size, negatives_per_positive, seed)
    experiments = 1 if pool.data is not None else checks.whole_number("experiments", experiments, 2)
    counts = {"splits": splits, "repeats": repeats, "bootstraps": bootstraps, "pairs": pairs}
    counts = {name: checks.whole_number(name, it, 1, 10**7) for name, it in counts.items()}
    folds = checks.whole_number("folds", folds, 2, 100)
    _require_patients(pool, max(_LEAST_PATIENTS, folds * ("k-fold" in chosen)))
    planned = resamples(pool.counts, folds=folds, **counts)
    needed = dict.fromkeys(["whole", *(need for name in chosen for need in METHODS[name].needs)])
    fits = {
        name: experiments * len(planned[name].splitters) * planned[name].splits for name in needed
    }
    memory.require_results(sum(fits.values()))

    if isinstance(classifier, list | tuple | dict):
        raise InputError("estimate_auc takes one classifier. Call it once for each.")
    ((name, estimator),) = recipes.own_classifiers(classifier).items()
    way = recipes.procedure(
        estimator, recipes.selector(select), pool, planned["whole"].splitters[0]
    )
    sources = {"whole": _with_new_cases(pool)}
    grids = {
        key: Grid(
            sources.get(key, pool), name, way, it.splitters, experiments, it.splits, it.metric
        )
        for key, it in planned.items()
        if key in needed
    }
    fill(list(grids.values()), n_jobs, "Resampling")

    truth = grids["whole"].get("holdout_auc", splitter=0, split=0)
    if np.isnan(grids["whole"].get("resub_auc")).all():
        raise InputError(
            f"{name} cannot be fitted to {sum(pool.counts):,} cases of {pool.name}. Select fewer "
            'features, or for LDA and QDA use shrinkage="auto".'
        )
    failed = {key: int(np.isnan(grid.values[..., 0]).sum()) for key, grid in grids.items()}
    rows = []
    for method in chosen:
        needs, formula = METHODS[method]
        estimates = formula(grids)
        row: dict[str, Any] = {"method": method, "auc": float(mean_of_present(estimates, 0))}
        row |= _errors(estimates, truth) if pool.data is None else {}
        row["fits"], row["failed"] = (sum(it[key] for key in needs) for it in (fits, failed))
        rows.append(row)
    found = AucEstimates(rows)
    found.attrs["title"] = f"{name} on {pool.counts[1]:,} + {pool.counts[0]:,} cases of {pool.name}"
    return found


class AucEstimates(pd.DataFrame):
    """The DataFrame that `estimate_auc` returns. Only its `plot` differs from any other's.

    Examples:
        >>> import aucplan as ap
        >>> data = ap.Dataset(*ap.populations.equal_covariance(3).sample(30))
        >>> ap.estimate_auc(data, ap.LDA(), methods=["k-fold"])["method"].tolist()
        ['k-fold']
    """

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draws each method's bias and RMSE on a population, or its estimate on a table.

        Args:
            ax: Where to draw. By default, on a new figure.

        Returns:
            The Axes.

        Examples:
            >>> import aucplan as ap
            >>> data = ap.Dataset(*ap.populations.equal_covariance(3).sample(30))
            >>> ap.estimate_auc(data, ap.LDA()).plot().get_xlabel()
            'Estimated AUC'
        """
        ax, rows = plotting.axes(ax), np.arange(len(self))
        if "bias" in self:
            ax.barh(rows, self["rmse"], color="0.82", label="typical error (RMSE)")
            ax.errorbar(self["bias"], rows, xerr=1.96 * self["bias_se"], fmt="o", label="bias")
            ax.axvline(0, color="0.35", linewidth=0.8)
            ax.set_xlabel("Estimated AUC less the trained model's true AUC")
            ax.legend(loc="lower right", frameon=False)
        else:
            ax.plot(self["auc"], rows, "o")
            ax.grid(axis="y", color="0.9")
            ax.set_xlabel("Estimated AUC")
        ax.set_yticks(rows, self["method"])
        ax.yaxis.set_inverted(True)
        ax.set_title(plotting.plain(self.attrs.get("title", "")), fontsize="medium", wrap=True)
        return ax


def _methods(given: str | Iterable[str] | None) -> list[str]:
    if given is None:
        return list(METHODS)
    names = checks.several(given)
    if chosen := [checks.one_of("Each of methods", name, METHODS) for name in names]:
        return list(dict.fromkeys(chosen))
    raise InputError("methods is empty. Give at least one, or leave it out.")


def _source(
    origin: Dataset | Population, size: int | None, ratio: float | None, seed: int
) -> Source:
    name = source_name(origin)
    if isinstance(origin, Dataset):
        if size is not None or ratio is not None:
            raise InputError(
                f"size and negatives_per_positive are for a population, and {name} is a table, "
                "all of whose cases are used. For its AUC at smaller sizes, use sweep."
            )
        return Source.table(origin, seed)
    if size is None:
        raise InputError(f"Say how many positive cases to draw from {name}, as in size=30.")
    size = checks.whole_number("size", size, 1, limits.POOL_VALUES)
    ratio = 1 if ratio is None else checks.number("negatives_per_positive", ratio, 0, 1e6)
    return Source.population(origin, (round(ratio * size), size), seed)


def _with_new_cases(source: Source) -> Source:
    if source.data is not None:
        return source
    return replace(source, new_cases=int(np.clip(_NEW_VALUES // source.n_features, *_NEW_CASES)))


def _require_patients(source: Source, least: int) -> None:
    negatives, positives = source.patients
    if min(negatives, positives) < least:
        raise InputError(
            f"These estimates need at least {least} patients in each class, but {source.name} has "
            f"{positives:,} positive and {negatives:,} negative. Add cases"
            f"{', or use fewer folds' if least > _LEAST_PATIENTS else ''}."
        )


def _errors(estimates: Floats, truth: Floats) -> dict[str, float]:
    errors = estimates - truth
    return {
        "true_auc": float(mean_of_present(np.where(np.isnan(errors), np.nan, truth), 0)),
        "bias": float(mean_of_present(errors, 0)),
        "bias_se": float(standard_error(errors)),
        "rmse": float(np.sqrt(mean_of_present(errors**2, 0))),
    }
