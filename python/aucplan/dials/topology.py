"""The choice of a network's hidden layers by trial (Woods and Bowyer, section IV-B)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from ..basics import checks
from ..basics.errors import InputError, InputTypeError
from ..basics.labels import binary_labels
from ..basics.per_case import check_aligned
from ..classifiers.mlp import MLP
from ..parallel import scheduler

if TYPE_CHECKING:
    import pandas as pd

Shape = tuple[int, ...]

_ONE_LAYER = (*range(1, 31), *range(32, 51, 2), 60, 70, 80, 100)
_FIRST_OF_TWO = (2, 3, 4, 6, 8, 10, 12, 16, 20, 24, 32)
_SECOND_OF_TWO = (2, 3, 4, 6, 8, 12, 16, 24)
SHAPES: tuple[Shape, ...] = (
    *((nodes,) for nodes in _ONE_LAYER),
    *((first, second) for first in _FIRST_OF_TWO for second in _SECOND_OF_TWO if second <= first),
)
"""The paper tried about 100 and does not list them. These 100 cover the sizes that it chose."""


@dataclass(frozen=True, repr=False)
class TopologySearch:
    """The fitted `networks`, one of each shape, all judged on the same validation cases.

    Examples:
        >>> import aucplan as ap
        >>> X, y = ap.populations.xor().sample(100)
        >>> network = ap.MLP(epochs=100, learning_rate=0.5, validation_fraction=0.25)
        >>> search = ap.search_topology(X, y, network, shapes=[1, 6])
        >>> search.table()["hidden"].tolist()
        [(6,), (1,)]
    """

    networks: tuple[MLP, ...]

    def best(self, layers: int | None = None) -> MLP:
        """The network with the least validation error.

        Args:
            layers: Chooses only among the networks with this many hidden layers.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.xor().sample(100)
            >>> network = ap.MLP(epochs=100, learning_rate=0.5, validation_fraction=0.25)
            >>> search = ap.search_topology(X, y, network, shapes=[1, 6])
            >>> search.best(layers=1).hidden
            (6,)
        """
        eligible = [it for it in self.networks if layers in (None, len(it.coefs_) - 1)]
        if not eligible:
            raise InputError(f"No shape in the search has {layers!r} hidden layers.")
        return min(eligible, key=attrgetter("validation_error_"))

    def table(self) -> pd.DataFrame:
        """A row for each shape, the best first.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.xor().sample(100)
            >>> network = ap.MLP(epochs=100, learning_rate=0.5, validation_fraction=0.25)
            >>> search = ap.search_topology(X, y, network, shapes=[1, 6])
            >>> search.table().columns.tolist()
            ['hidden', 'validation_error', 'best_epoch']
        """
        import pandas as pd

        rows = [(it.hidden, it.validation_error_, it.best_epoch_) for it in self.networks]
        table = pd.DataFrame(rows, columns=["hidden", "validation_error", "best_epoch"])
        return table.sort_values("validation_error", kind="stable", ignore_index=True)

    def __repr__(self) -> str:
        best = self.best()
        return (
            f"TopologySearch({len(self.networks)} shapes; the best is hidden={best.hidden}, with "
            f"validation error {best.validation_error_:.4g})"
        )


def search_topology(
    X: Any,
    y: ArrayLike,
    network: MLP | None = None,
    shapes: Iterable[int | Sequence[int]] = SHAPES,
    *,
    positive: object = None,
    groups: ArrayLike | None = None,
    n_jobs: int = -1,
) -> TopologySearch:
    """Trains a network of each shape, and ranks them by their error on the same validation cases.

    The winner's error is too low, because it was chosen for it. Judge the winner on other cases.

    Args:
        X: The features.
        y: The labels.
        network: An `MLP` with a `validation_fraction`, which gives every other setting. By default
            it follows the protocol of Woods and Bowyer.
        shapes: The hidden layers to try, as in `[2, 8, (8, 4)]`. By default there are 100.
        positive: The positive label. The networks then learn True and False in place of the labels.
        groups: Each case's patient, whose cases stay on one side of the validation split.
        n_jobs: Cores to use; -1 is all.

    Returns:
        A `TopologySearch`, with every fitted network.

    Examples:
        >>> import aucplan as ap
        >>> X, y = ap.populations.xor().sample(100)
        >>> network = ap.MLP(epochs=100, learning_rate=0.5, validation_fraction=0.25)
        >>> search = ap.search_topology(X, y, network, shapes=[1, 6])
        >>> search.best().hidden
        (6,)
    """
    network = protocol() if network is None else network
    if not isinstance(network, MLP):
        raise InputTypeError(f"network must be an aucplan.MLP, not {network!r:.60}.")
    if network.validation_fraction is None:
        raise InputError("Shapes are judged on validation cases. Give MLP a validation_fraction.")
    if not isinstance(shapes, Iterable) or not (listed := [_shape(shape) for shape in shapes]):
        raise InputError("shapes must list hidden layers to try, as in [2, 8, (8, 4)].")
    check_aligned(X=X, y=y, groups=groups)
    if network.random_state is None:  # one draw, so that all shapes meet the same validation cases
        network = clone(network).set_params(random_state=np.random.RandomState())
    labels = y if positive is None else binary_labels(y, positive)
    tasks = [partial(fit_shape, network, shape, X, labels, groups) for shape in listed]
    return TopologySearch(tuple(scheduler.run(tasks, n_jobs=n_jobs, description="Topologies")))


def protocol(**changes: Any) -> MLP:
    """The paper's training: the best of five starts, each stopped after 500 epochs without gain."""
    return MLP(epochs=2000, validation_fraction=0.25, patience=500, restarts=5).set_params(
        **changes
    )


def fit_shape(
    network: MLP, shape: int | Sequence[int], X: Any, y: ArrayLike, groups: ArrayLike | None
) -> MLP:
    return clone(network).set_params(hidden=shape).fit(X, y, groups)


def _shape(shape: object) -> Shape:
    layers = shape if isinstance(shape, Iterable) else [shape]
    return tuple(checks.whole_number("A hidden layer's size", nodes) for nodes in layers)
