"""The paper's claims, each measured under both kinds of training."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from .problems import GAUSSIANS, UNIFORM
from .summaries import SIGNIFICANCE, winners

_SHARE, _AREA = ".1%", "+.4f"


@dataclass(frozen=True)
class Claim:
    text: str
    paper: float
    measure: Callable[[pd.DataFrame], float]
    style: str
    at_least: float | None = None
    at_most: float | None = None

    def holds(self, value: float) -> bool:
        if self.at_least is not None:
            return value >= self.at_least
        return self.at_most is not None and value <= self.at_most

    @property
    def criterion(self) -> str:
        if self.at_least is not None:
            return f"at least {self.at_least:{self.style}}"
        return f"at most {self.at_most:{self.style}}"


def _share(outcome: str, run: int = 1) -> Callable[[pd.DataFrame], float]:
    return lambda networks: winners(networks[networks.run == run], "threshold")[outcome].mean()


def _over_bayes(method: str, bayes: str, family: str) -> Callable[[pd.DataFrame], float]:
    def median(networks: pd.DataFrame) -> float:
        best = networks[(networks.run == 1) & networks.selected & (networks.family == family)]
        return (best[f"{method}_auc"] - best[f"{bayes}_bayes_auc"]).median()

    return median


def _two_layers_needed(networks: pd.DataFrame) -> float:
    deep = networks[(networks.run == 1) & (networks.layers == 2)]
    return (deep.selected & (deep.layers_p < SIGNIFICANCE)).mean()


def _gap_where_threshold_fails(method: str) -> Callable[[pd.DataFrame], float]:
    return lambda networks: networks[f"{method}_gap"][networks.threshold_gap.idxmax()]


CLAIMS = (
    Claim("Bias scaling has the greater area", 61 / 80, _share("bias_better"), _SHARE, 0.5),
    Claim("It is significantly better", 39 / 80, _share("bias_significant"), _SHARE, 0.4),
    Claim("It is significantly worse", 2 / 80, _share("rival_significant"), _SHARE, at_most=0.1),
    Claim("Rerun: it has the greater area", 60 / 80, _share("bias_better", 2), _SHARE, 0.5),
    Claim("Rerun: it is significantly better", 32 / 80, _share("bias_significant", 2), _SHARE, 0.4),
    Claim("Two layers significantly beat one", 4 / 40, _two_layers_needed, _SHARE, at_most=0.2),
    Claim(
        "Gaussians: bias scaling less linear Bayes",
        0.987727 - 0.987851,
        _over_bayes("bias", "linear", GAUSSIANS),
        _AREA,
        at_least=-0.002,
    ),
    Claim(
        "Gaussians: threshold less linear Bayes",
        0.966757 - 0.987851,
        _over_bayes("threshold", "linear", GAUSSIANS),
        _AREA,
        at_most=-0.01,
    ),
    Claim(
        "Uniform: bias scaling less quadratic Bayes",
        0.990667 - 0.987603,
        _over_bayes("bias", "quadratic", UNIFORM),
        _AREA,
        at_least=0.0,
    ),
    Claim(
        "The threshold's widest gap", 0.582, _gap_where_threshold_fails("threshold"), _SHARE, 0.25
    ),
    Claim(
        "Bias scaling's gap there", 0.03, _gap_where_threshold_fails("bias"), _SHARE, at_most=0.1
    ),
)


def checked_claims(networks: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for claim in CLAIMS:
        values = {name: claim.measure(group) for name, group in networks.groupby("training")}
        held = [name for name, value in values.items() if claim.holds(value)]
        verdict = "yes" if len(held) == len(values) else f"{held[0]} only" if held else "no"
        figures = {"paper": claim.paper} | values
        shown = {name: format(value, claim.style) for name, value in figures.items()}
        rows.append({"claim": claim.text, **shown, "criterion": claim.criterion, "holds": verdict})
    return pd.DataFrame(rows)
