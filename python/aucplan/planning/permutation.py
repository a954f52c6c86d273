"""The permutation test: what the same procedure finds when there is nothing to find."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..classifiers.engine import Floats
from ..data.dataset import Dataset
from ..resampling.grid import Grid, mean_of_present
from ..resampling.sharing import fill_sharing
from ..resampling.sources import case_counts, patient_counts
from ..resampling.splitters import KFold

_FOLDS = 5  # so that each fit trains on 80% of the cases, as the pilot's splits do
_VALUES_AT_ONCE = 5_000_000  # each shuffle lays out its own copy of the table
_ATTEMPTS = 1000


@dataclass(frozen=True, eq=False)
class PermutationTest:
    """What chance alone gives, from `Study.control`.

    Attributes:
        aucs: The recommended classifier's hold-out AUC under each shuffle of the labels.
        mean: The mean of those AUCs, which is near 0.5 unless something leaks.
        as_good: How many shuffles reached the real AUC, each with its own choice of classifier.
        p_value: The chance of so high an AUC if the features have nothing to do with the labels.

    Examples:
        >>> import aucplan as ap
        >>> X, y = ap.populations.equal_covariance(3).sample(30)
        >>> study = ap.pilot(ap.Dataset(X, y), ap.LDA())
        >>> test = study.control(shuffles=19)
        >>> len(test.aucs), test.as_good, test.p_value
        (19, 0, 0.05)
    """

    mean: float
    as_good: int
    p_value: float
    aucs: Floats = field(repr=False)

    def __repr__(self) -> str:
        return (
            f"{len(self.aucs):,} shuffles of the labels average an AUC of {self.mean:.3f}; "
            f"{self.as_good:,} did as well as the real labels (P = {self.p_value:.2g})"
        )


def permutation_test(
    real: Sequence[Grid],
    choose: Callable[[Floats], int],
    data: Dataset,
    counts: tuple[int, int],
    n_jobs: int,
) -> PermutationTest:
    """Runs a pilot's candidates again with the labels shuffled, and chooses among them again."""
    (shuffles, splits), first = counts, real[0].source

    def grids(shuffle: int) -> list[Grid]:
        """Number 0 has the real labels, since the test is exact only if all are judged alike."""
        table = shuffled(data, np.random.default_rng([first.seed, shuffle])) if shuffle else data
        source = replace(first, origin=table, counts=case_counts(table))
        return [Grid(source, it.name, it.procedure, [KFold(_FOLDS)], 1, splits) for it in real]

    def means(grids: Sequence[Grid]) -> Floats:
        aucs = [it.get("holdout_auc", splitter=-1).ravel() for it in grids]
        return mean_of_present(np.array(aucs), 1)

    found, together = list[Floats](), max(_VALUES_AT_ONCE // data.X.size, 1)
    for start in range(0, shuffles + 1, together):
        batch = [grids(shuffle) for shuffle in range(start, min(start + together, shuffles + 1))]
        fill_sharing([grid for grids in batch for grid in grids], n_jobs, "Shuffling labels")
        found += map(means, batch)
    observed, *chosen = (it[choose(np.nan_to_num(it))] for it in found)
    as_good = sum(not auc < observed for auc in chosen)  # a failed shuffle is no evidence
    aucs, p_value = np.array(found)[1:, choose(means(real))], (1 + as_good) / (1 + shuffles)
    return PermutationTest(float(mean_of_present(aucs, 0)), as_good, p_value, aucs)


def shuffled(data: Dataset, random: np.random.Generator) -> Dataset:
    """Each patient takes another's share of positive cases, so one who had one label still has.

    With sites, patients trade only within their own. Features that merely recognise the site then
    do as well on shuffled labels as on real ones.
    """
    patients = np.arange(len(data.y)) if data.groups is None else data.groups
    sizes, table = np.bincount(patients), copy.copy(data)
    shares, sites = np.bincount(patients, data.y) / sizes, np.zeros(len(sizes), dtype=np.int64)
    if data.sites is not None:
        sites[patients] = data.sites
    for _ in range(_ATTEMPTS):
        traded = np.empty_like(shares)
        traded[sites.argsort(kind="stable")] = shares[
            np.lexsort((random.random(len(sites)), sites))
        ]
        positives = np.floor(traded * sizes + random.random(len(sizes)))
        order = np.lexsort((random.random(len(patients)), patients))
        place = np.empty_like(order)
        place[order] = np.arange(len(order)) - np.repeat(sizes.cumsum() - sizes, sizes)
        table.y = place < positives[patients]
        if min(patient_counts(table)) >= 3:
            return table
    return data
