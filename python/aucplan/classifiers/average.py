"""The mean of several classifiers' log-odds."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from ..basics.errors import InputError, InputTypeError
from ..basics.wording import joined
from .base import EngineClassifier, is_built_in
from .engine import Arrays, FitSize, Floats, LabelledCases, Spec
from .forest import Forest
from .lasso import Lasso
from .ridge import Ridge
from .scorers import Scorer, finite_numbers

_MOST_MEMBERS = 16


@dataclass(frozen=True, eq=False)
class AverageScorer(Scorer):
    kind = "average"
    shares: Floats
    models: list[Scorer]

    def log_odds(self, cases: Floats) -> Floats:
        pairs = zip(self.shares, self.models, strict=True)
        return np.sum([share * model.log_odds(cases) for share, model in pairs], axis=0)

    def about(self, mean: Floats) -> Scorer:
        return AverageScorer(self.shares, [model.about(mean) for model in self.models])

    def to_json(self) -> dict[str, Any]:
        models = [model.to_json() for model in self.models]
        return {"kind": self.kind, "shares": self.shares.tolist(), "models": models}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any], n_features: int) -> Self:
        if not (models := saved["models"]):
            raise InputError("An average needs at least one model.")
        return cls(finite_numbers("shares", saved["shares"], len(models)), models)


class Average(EngineClassifier):
    """The mean of several built-in classifiers' log-odds.

    With few cases it is hard to tell which classifier suits a table. Their average is seldom much
    worse than the best of them, and is usually better than one that was picked on those cases.

    Args:
        classifiers: The members. By default, `Ridge()`, `Lasso()` and `Forest()`.

    Attributes:
        classifiers_: The fitted members.

    Examples:
        >>> import aucplan as ap
        >>> ap.Average().fit(*ap.populations.equal_covariance(50).sample(40)).classifiers_
        [Ridge(), Lasso(), Forest()]
    """

    kind = "average"

    def __init__(self, classifiers: Sequence[EngineClassifier] | None = None) -> None:
        self.classifiers = classifiers

    @property
    def title(self) -> str:  # type: ignore[override]
        return f"the average of {joined([member.title for member in self._members()])}"

    @property
    def is_sparse(self) -> bool:  # type: ignore[override]
        return any(member.is_sparse for member in self._members())

    @property
    def learns(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(dict.fromkeys(way for member in self._members() for way in member.learns))

    def _members(self) -> Sequence[EngineClassifier]:
        given = (Ridge(), Lasso(), Forest()) if self.classifiers is None else self.classifiers
        if not isinstance(given, list | tuple) or not all(
            is_built_in(it) and not isinstance(it, Average) for it in given
        ):
            raise InputTypeError(f"Average takes a list of built-in classifiers, not {given!r}.")
        if not 0 < len(given) <= _MOST_MEMBERS:
            raise InputError(f"Average takes 1 to {_MOST_MEMBERS} classifiers, not {len(given)}.")
        return given

    def _shares(self) -> list[float]:
        members = self._members()
        return [member.log_odds_per_score / len(members) for member in members]

    def _spec(self, n_features: int, classes: list[Any]) -> Spec:
        specs = [member._spec(n_features, classes) for member in self._members()]
        return {"kind": self.kind, "members": list(zip(self._shares(), specs, strict=True))}

    def _check_size(self, cases: int, features: int) -> None:
        for member in self._members():
            member._check_size(cases, features)

    def _learn(self, spec: Spec, table: LabelledCases, classes: Any) -> None:
        cases, labels, groups = table
        self.classifiers_ = [
            clone(it).fit(cases, classes[labels], groups) for it in self._members()
        ]

    def _keep(self, arrays: Arrays) -> None:
        raise NotImplementedError("The members keep their own arrays.")

    def _description(self, cite: Callable[[str], str]) -> str:
        return f"the mean log-odds of {joined([it.title for it in self._members()])}"

    def _explain(self, counts: dict[Any, int], *cause: Any) -> str:
        raise NotImplementedError("The member that fails explains why.")

    def _scorer(self) -> Scorer:
        return AverageScorer(np.array(self._shares()), [it._scorer() for it in self.classifiers_])

    def _unpenalised(self, columns: Sequence[int], n_features: int) -> EngineClassifier:
        return Average([member._unpenalised(columns, n_features) for member in self._members()])

    def _weights(self) -> Floats | None:
        found = [it for member in self.classifiers_ if (it := member._weights()) is not None]
        return np.sum(found, axis=0) / len(self.classifiers_) if found else None

    def _importances(self) -> Floats | None:
        found = [it for member in self.classifiers_ if (it := member._importances()) is not None]
        return np.mean(found, axis=0) if found else None

    def _chooser(self) -> EngineClassifier:
        sparse = [member for member in self._members() if member.is_sparse]
        return sparse[0] if len(sparse) == 1 else self

    def _chosen(self) -> NDArray[np.bool_]:
        return np.logical_and.reduce([member._chosen() for member in self.classifiers_])

    def _baseline(self, log_odds: Floats) -> Floats:
        pairs = zip(self._shares(), self._members(), strict=True)
        return np.sum([share * member._baseline(log_odds) for share, member in pairs], axis=0)

    def _nanoseconds(self, spec: Spec, size: FitSize) -> float:
        pairs = zip(self._members(), spec["members"], strict=True)
        return sum(member._nanoseconds(own, size) for member, (_, own) in pairs)

    def _bytes(self, spec: Spec, size: FitSize, batch: int) -> float:
        pairs = zip(self._members(), spec["members"], strict=True)
        return sum(member._bytes(own, size, batch) for member, (_, own) in pairs)
