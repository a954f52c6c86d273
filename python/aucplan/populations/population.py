"""A simulated population."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..basics import checks, limits

Distribution = dict[str, Any]  # as the engine reads it


@dataclass(frozen=True, eq=False)
class Population:
    """Two classes to draw cases from. The functions in `aucplan.populations` make them.

    Attributes:
        name: The name that it has in tables and figures.
        n_features: The number of features.

    Examples:
        >>> import aucplan as ap
        >>> X, y = ap.populations.equal_covariance(3).sample(50)
        >>> X.shape, int(y.sum())
        ((100, 3), 50)
    """

    name: str
    n_features: int
    classes: tuple[Distribution, Distribution] = field(repr=False)
    _find_optimum: Callable[[], float] = field(repr=False)

    @cached_property
    def optimal_auc(self) -> float:
        """The AUC of the likelihood ratio, which no classifier exceeds."""
        return float(self._find_optimum())

    def sample(self, n: int, seed: int = 0) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """Draws cases.

        Args:
            n: The number of cases of each class.
            seed: Fixes the cases.

        Returns:
            The features `X` and the labels `y`, with the negative cases first.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.xor().sample(2)
            >>> X.shape, y.tolist()
            ((4, 2), [False, False, True, True])
        """
        n = checks.whole_number("n", n)
        require_drawable(self, 2 * n)
        source = _core.Source.population(self.classes, (n, n), 0, checks.seed(seed))
        return source.pool(0), np.repeat([False, True], n)


def require_drawable(population: Population, cases: int) -> None:
    limits.require_pool(cases * population.n_features, "Draw fewer cases.")


def feature_count(k: int) -> int:
    return checks.whole_number("k", k, 1, limits.FEATURES)
