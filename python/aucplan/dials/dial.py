"""A network that can be run at any sensitivity."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct, structs
from numpy.typing import ArrayLike, NDArray

from .. import _core
from ..basics import checks
from ..basics.errors import InputError, InputTypeError
from ..basics.labels import positive_among
from ..basics.per_case import check_aligned
from ..basics.schema import checked
from ..scores.difference import Comparison
from .evaluation import Evaluation, evaluation
from .lookup import Lookup, SavedLookup, output_scores
from .network import Floats, Network, case_labels

if TYPE_CHECKING:
    import pandas as pd

SETTINGS = np.arange(101) / 100
_METHODS = {"shift": "bias shifting", "scale": "bias scaling", "threshold": "log-odds threshold"}


@dataclass(frozen=True, eq=False, repr=False)
class Dial:
    """Runs one trained network at any sensitivity. It keeps its own copy of the network.

    `bias_scaling` and `output_threshold` make one, and its `method` says which did.

    Examples:
        >>> import aucplan as ap
        >>> X, y = ap.populations.overlapping_gaussians(2).sample(100)
        >>> network = ap.MLP(hidden=3).fit(X, y)
        >>> len(ap.output_threshold(network, X, y).settings())
        101
    """

    network: Network
    lookup: Lookup
    method: str
    digits: int | None
    positive: tuple[Any, ...]
    n_negative: int

    @property
    def n_positive(self) -> int:
        """The positive training cases."""
        return int(self.lookup.true_positives[-1])

    @property
    def name(self) -> str:
        """What the dial moves, as figures name it."""
        return f"{self.digits}-digit threshold" if self.digits else _METHODS[self.method]

    def __repr__(self) -> str:
        return (
            f"Dial({self.name}; {self.network.topology} network; "
            f"{len(self.lookup.thresholds):,} operating points from {self.n_positive:,} positive "
            f"and {self.n_negative:,} negative cases)"
        )

    def table(self) -> pd.DataFrame:
        """The lookup table: a row for each operating point on the training cases.

        `shift_j` is added to the bias of first-layer node j, or `factor_j` multiplies it. A case is
        positive when its log-odds (with `digits`, its rounded output) reach `threshold`.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.overlapping_gaussians(2).sample(100)
            >>> network = ap.MLP(hidden=3).fit(X, y)
            >>> dial = ap.output_threshold(network, X, y)
            >>> dial.table().columns[:2].tolist()
            ['sensitivity', 'specificity']
        """
        lookup = self.lookup
        return self._frame(
            lookup.shifts,
            lookup.thresholds,
            sensitivity=lookup.true_positives / self.n_positive,
            specificity=1 - lookup.false_positives / self.n_negative,
            true_positives=lookup.true_positives,
            false_positives=lookup.false_positives,
        )

    def settings(self) -> pd.DataFrame:
        """The table interpolated to the 101 sensitivities 0%, 1%, ..., 100%.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.overlapping_gaussians(2).sample(100)
            >>> network = ap.MLP(hidden=3).fit(X, y)
            >>> dial = ap.output_threshold(network, X, y)
            >>> dial.settings()["sensitivity"].tolist()[:3]
            [0.0, 0.01, 0.02]
        """
        return self._frame(*self.lookup.interpolate(SETTINGS), sensitivity=SETTINGS)

    def predict(self, X: Any, sensitivity: float = 0.9) -> NDArray[np.bool_]:
        """Decides cases at one setting of the dial.

        Args:
            X: The cases' features.
            sensitivity: The sensitivity that the setting has on the training cases.

        Returns:
            True for each case that is called positive.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.overlapping_gaussians(2).sample(100)
            >>> network = ap.MLP(hidden=3).fit(X, y)
            >>> dial = ap.output_threshold(network, X, y)
            >>> int(dial.predict(X, sensitivity=0.8)[y].sum())
            80
        """
        sensitivity = checks.number("sensitivity", sensitivity, 0, 1, "[]")
        return next(self._calls(self.network.on(X), [sensitivity]))

    def evaluate(self, X: Any, y: ArrayLike, *, positive: object = None) -> Evaluation:
        """Tries the 101 settings on test cases.

        Args:
            X: The cases' features.
            y: Their labels.
            positive: The positive label. By default it is the dial's.

        Returns:
            An `Evaluation`, which is the ROC curve through those settings.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.overlapping_gaussians(2).sample(100)
            >>> network = ap.MLP(hidden=3).fit(X, y)
            >>> dial = ap.output_threshold(network, X, y)
            >>> X_new, y_new = ap.populations.overlapping_gaussians(2).sample(100, seed=1)
            >>> dial.evaluate(X_new, y_new).auc > 0.9
            True
        """
        positive = positive_among(y, self.positive) if positive is None else positive
        is_positive = case_labels(X, y, positive)
        calls = self._calls(self.network.on(X, len(is_positive)), SETTINGS)
        return evaluation(self.name, is_positive, calls)

    def compare(
        self,
        other: Dial,
        X: Any,
        y: ArrayLike,
        method: str = "hanley-mcneil",
        *,
        positive: object = None,
        groups: ArrayLike | None = None,
        **options: Any,
    ) -> Comparison:
        """Tests the difference between two dials' areas on test cases.

        Args:
            other: The other dial.
            X: The test cases' features.
            y: Their labels.
            method: "hanley-mcneil", as in the paper, "bootstrap" or "delong".
            positive: The positive label. By default it is the dial's.
            groups: Each case's patient, if some have several cases.
            **options: Further options of `aucplan.compare`.

        Returns:
            The `difference`, which is this dial's area less the other's, with its `p_value`.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.overlapping_gaussians(2).sample(100)
            >>> network = ap.MLP(hidden=3).fit(X, y)
            >>> dial = ap.output_threshold(network, X, y)
            >>> X_new, y_new = ap.populations.overlapping_gaussians(2).sample(100, seed=1)
            >>> test = dial.compare(ap.bias_scaling(network, X, y), X_new, y_new)
            >>> abs(test.difference) < 0.05
            True
        """
        if not isinstance(other, Dial):
            raise InputTypeError(f"A dial is compared with another dial, not {other!r:.60}.")
        check_aligned(y=y, groups=groups)
        ours, theirs = (dial.evaluate(X, y, positive=positive) for dial in (self, other))
        return ours.compare(theirs, method, groups=groups, **options)

    def to_dict(self) -> dict[str, Any]:
        """Plain data that JSON can hold, and from which `from_dict` makes the same dial.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.overlapping_gaussians(2).sample(100)
            >>> network = ap.MLP(hidden=3).fit(X, y)
            >>> dial = ap.output_threshold(network, X, y)
            >>> dial.to_dict()["method"]
            'threshold'
        """
        return {
            "network": self.network.to_dict(),
            "lookup": {name: column.tolist() for name, column in asdict(self.lookup).items()},
            "method": self.method,
            "digits": self.digits,
            "positive": list(self.positive),
            "n_negative": self.n_negative,
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Dial:
        """The dial that `to_dict` saved.

        Args:
            saved: What `to_dict` gave.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.overlapping_gaussians(2).sample(100)
            >>> network = ap.MLP(hidden=3).fit(X, y)
            >>> dial = ap.output_threshold(network, X, y)
            >>> dial.from_dict(dial.to_dict()).table().equals(dial.table())
            True
        """
        try:
            return checked(saved, SavedDial).dial()
        except InputError as error:
            raise InputError(f"This is not a dial as `to_dict` saved it. {error}") from None

    def _calls(
        self, cases: _core.ShiftedNetwork, sensitivities: ArrayLike
    ) -> Iterator[NDArray[np.bool_]]:
        unmoved, scored = np.zeros_like(self.network.biases[0]), None
        for shifts, threshold in zip(*self.lookup.interpolate(sensitivities), strict=True):
            if scored is None or (shifts != scored).any():
                log_odds = cases.log_odds(shifts if shifts.size else unmoved)
                scores, scored = output_scores(log_odds, self.digits), shifts
            yield scores >= threshold

    def _frame(self, shifts: Floats, thresholds: Floats, **first: ArrayLike) -> pd.DataFrame:
        import pandas as pd

        prefix = "shift"
        if self.method == "scale":
            biases = self.network.biases[0]
            prefix, shifts = "factor", 1 + shifts / np.where(biases == 0, 1, biases)
        nodes = {f"{prefix}_{node}": column for node, column in enumerate(shifts.T, start=1)}
        return pd.DataFrame({**first, "threshold": thresholds, **nodes})


class SavedNetwork(Struct):
    weights: list[list[list[float]]]
    biases: list[list[float]]
    mean: list[float]
    scale: list[float]
    feature_names: list[str] | None = None

    def __post_init__(self) -> None:
        if any(len(set(map(len, layer))) > 1 for layer in self.weights):
            raise ValueError("A layer's rows differ in length")

    def network(self) -> Network:
        return Network.of(*structs.astuple(self))


class SavedDial(Struct):
    """What `Dial.to_dict` gives."""

    network: SavedNetwork
    lookup: SavedLookup
    method: Literal["shift", "scale", "threshold"]
    digits: Annotated[int, Meta(ge=1, le=15)] | None
    positive: list[Any]
    n_negative: Annotated[int, Meta(ge=1)]

    def dial(self) -> Dial:
        network = self.network.network()
        nodes = 0 if self.method == "threshold" else len(network.biases[0])
        if any(len(row) != nodes for row in self.lookup.shifts):
            raise InputError("The lookup table does not fit the network.")
        lookup = Lookup(*map(np.array, structs.astuple(self.lookup)))
        return Dial(
            network, lookup, self.method, self.digits, tuple(self.positive), self.n_negative
        )
