"""`aucplan estimate`: every usual estimate of a classifier's AUC."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ..basics import files
from ..basics.errors import InputError
from ..basics.files import json_text
from ..basics.notebook import table_text
from .part_options import classifiers, one, selection
from .run_options import RunOptions
from .table_options import TableOptions

_FILES = {
    "estimates.csv": files.columns_sign("method", "auc", "fits"),
    "estimates.svg": files.DRAWING,
}


def estimate(
    file: Path | None = None,
    /,
    *,
    table: TableOptions | None = None,
    population: str | None = None,
    size: int | None = None,
    experiments: int = 200,
    negatives_per_positive: float | None = None,
    classifier: str = "lda(shrinkage=auto)",
    select: str = "all",
    methods: str | None = None,
    splits: int = 100,
    folds: int = 5,
    repeats: int = 10,
    bootstraps: int = 200,
    pairs: int = 2500,
    seed: int = 0,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    json: bool = False,
    run: RunOptions | None = None,
) -> None:
    """Estimate a trained classifier's AUC in nine ways, or see how far each way can be trusted.

    Args:
        file: A table with a row for each case.
        population: In place of a table, a population to draw tables from, as in
            "equal_covariance(12)". Each method is then judged against the true AUC.
        size: The positive cases in each table drawn from the population.
        experiments: The tables to draw from the population.
        negatives_per_positive: The mix of classes drawn from the population. By default 1.
        classifier: The classifier, with any options in brackets, as in "logistic(C=0.1)", and
            after any transform, as in "normal_scores + ridge".
        select: The features that each fit keeps: all, a number, or a selector, as in
            "stepwise(f_in=4)" or "filter(10, max_correlation=0.8)".
        methods: Some of the methods, with commas between them. By default, all.
        splits: Random splits for hold-out, and for each size of Fukunaga and Hayes.
        folds: The folds of k-fold cross-validation.
        repeats: How many times k-fold cross-validation is repeated.
        bootstraps: The number of bootstrap samples.
        pairs: The most pairs to leave out.
        seed: The same seed gives the same results.
        output: A folder for estimates.csv and its figure.
        json: Print the results as JSON.
    """
    from ..populations import KINDS
    from ..resampling.estimate import estimate_auc

    if (file is None) == (population is None):
        raise InputError('Give either a table, or a population as in --population "xor" --size 30.')
    if file is None and table is not None:
        raise InputError("Options such as --label describe a table, so --population takes none.")
    if output is not None:
        files.check_folder(output, _FILES, [] if file is None else [file])
    (estimator, *others), selector = classifiers("--classifier", classifier), selection(select)
    if others:
        raise InputError("--classifier takes one. Run the command once for each.")
    if file is None:
        source = one("--population", str(population), KINDS)
    else:
        source = (table or TableOptions()).read(file)
    chosen = None if methods is None else [name.strip().lower() for name in methods.split(",")]
    with (run or RunOptions()).connected() as n_jobs:
        found = estimate_auc(
            *(source, estimator, chosen, size, experiments, negatives_per_positive, selector),
            seed=seed,
            n_jobs=n_jobs,
            splits=splits,
            folds=folds,
            repeats=repeats,
            bootstraps=bootstraps,
            pairs=pairs,
        )
    if output is not None:
        from ..basics.pages import new_figure, svg

        figure = new_figure()
        found.plot(figure.add_subplot())
        files.write_csv(output / "estimates.csv", found)
        files.write_text(output / "estimates.svg", svg(figure))
    if json:
        print(json_text(found.to_dict("records")))
    else:
        print(found.attrs["title"])
        print(table_text(found))
