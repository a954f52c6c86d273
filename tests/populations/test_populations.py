import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from aucplan import populations

LIMITS = pd.read_csv(Path(__file__).parents[1] / "reference/chan_limits.csv").dropna(subset="m")
# Stored sweeps rely on the random streams never changing.
GOLDEN = [0.3193308758292, -0.3351406767026, 0.4149750723724, 0.264351846921]
FAMILIES = {
    "equal_cov": populations.equal_covariance,
    "unequal_cov": populations.unequal_covariance,
    "equal_means": populations.equal_means,
}


@pytest.mark.parametrize("row", list(LIMITS.itertuples()), ids=lambda r: f"{r.population}-{r.k}")
def test_chan_families_match_the_reference(row):
    population = FAMILIES[row.population](row.k)
    positives = population.classes[1]
    mean, variances = np.array(positives["means"][0]), np.square(positives["deviations"])
    assert population.optimal_auc == pytest.approx(row.bayes_auc, abs=1e-7)
    assert mean == pytest.approx(row.m, abs=1e-8)
    lda_limit = stats.norm.cdf(np.sqrt(np.sum(mean**2 / (1 + variances))))
    assert lda_limit == pytest.approx(row.lda_limit_auc, abs=1e-7)


@pytest.mark.parametrize("k", [1, 2, 40, 5000])
@pytest.mark.parametrize("distance", [0, 1e-4, 0.2, 3, 15, 40])
def test_optima_match_closed_forms(k, distance):
    shifted, spread = (
        populations.equal_covariance(k, distance),
        populations.equal_means(k, distance),
    )
    alpha = spread.classes[1]["deviations"][0] ** 2
    assert k / 2 * np.log((1 + alpha) / 2 / alpha**0.5) == pytest.approx(distance, abs=1e-10)
    assert shifted.optimal_auc == pytest.approx(stats.norm.cdf(2 * distance**0.5), abs=1e-8)
    assert spread.optimal_auc == pytest.approx(stats.f.cdf(alpha, k, k), abs=1e-6)


def test_any_two_gaussians():
    rng = np.random.default_rng(0)
    means = rng.normal(size=(2, 4)) / 2
    covariances = [root @ root.T + np.eye(4) for root in rng.normal(size=(2, 4, 4))]
    population = populations.gaussian(means[0], covariances[0], means[1], covariances[1])
    X, y = population.sample(100_000)
    for members, mean, covariance in zip((~y, y), means, covariances, strict=True):
        assert X[members].mean(axis=0) == pytest.approx(mean, abs=0.04)
        assert np.cov(X[members].T) == pytest.approx(covariance, abs=0.15)
    logs = [
        stats.multivariate_normal(*pair).logpdf(X) for pair in zip(means, covariances, strict=True)
    ]
    assert population.optimal_auc == pytest.approx(roc_auc_score(y, logs[1] - logs[0]), abs=0.003)


@pytest.mark.parametrize("shape", [(2, 3), (2, 2, 2), (5,), (3, 1, 3)])
def test_checkerboards_fill_alternate_cells_evenly(shape):
    X, y = populations.checkerboard(shape).sample(20_000)
    assert (X.astype(int).sum(axis=1) % 2 == y).all()
    counts = np.bincount(np.ravel_multi_index(X.astype(int).T, shape))
    assert len(counts) == np.prod(shape)
    odd = np.indices(shape).sum(axis=0).ravel() % 2 == 1
    assert min(stats.chisquare(counts[odd]).pvalue, stats.chisquare(counts[~odd]).pvalue) > 1e-4


def likelihood_ratio_in_uniform(X):
    distance = np.linalg.norm(X - 0.8, axis=1)
    no_negatives = (distance < 0.19 * np.sqrt(X.shape[1] / 2)) | (X > 1).any(axis=1)
    return np.where(no_negatives, 1, -distance)


@pytest.mark.parametrize(
    ("population", "best_score"),
    [
        (populations.overlapping_gaussians(3), lambda X: X.sum(axis=1)),
        (populations.gaussian_in_uniform(2), likelihood_ratio_in_uniform),
        (populations.gaussian_in_uniform(5), likelihood_ratio_in_uniform),
        (populations.xor(), lambda X: np.cosh(4 * X @ [1, 1]) / np.cosh(4 * X @ [1, -1])),
    ],
)
def test_woods_optima_match_simulation(population, best_score):
    X, y = population.sample(100_000)
    assert 1 - population.optimal_auc == pytest.approx(1 - roc_auc_score(y, best_score(X)), rel=0.1)


def test_samples_follow_the_seed_alone():
    population = pickle.loads(pickle.dumps(populations.equal_covariance(2)))
    assert population.sample(1, seed=0)[0].ravel().tolist() == pytest.approx(GOLDEN, abs=1e-12)
    assert not np.isin(population.sample(50, seed=1)[0], population.sample(50, seed=2)[0]).any()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: populations.equal_covariance(0), "k must be at least 1"),
        (lambda: populations.equal_means(3, float("nan")), "bhattacharyya"),
        (lambda: populations.unequal_covariance(60), "variances alone"),
        (lambda: populations.checkerboard((1, 1)), "two cells"),
        (
            lambda: populations.gaussian([0, 0], np.eye(2), [1, 1], np.ones((2, 2))),
            "cov1 is not pos",
        ),
        (lambda: populations.gaussian([0, 0], [[1, 0.5], [0, 1]], [1, 1], np.eye(2)), "symmetric"),
        (
            lambda: populations.gaussian([0, np.nan], np.eye(2), [1, 1], np.eye(2)),
            "mean0 holds NaN",
        ),
        (lambda: populations.gaussian([0], 1, [1, 1], np.eye(2)), "one length"),
        (lambda: populations.xor().sample(10**12), "limit"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(ValueError, match=message):
        make()
