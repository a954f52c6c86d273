"""The answers that a report gives, gathered once for the page, the terminal and the files."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ..basics.errors import InputError
from ..scores.calibration import Calibration
from ..scores.intervals import Estimate
from ..scores.net_benefit import NetBenefit
from ..scores.operating_point import OperatingPoint
from ..scores.subgroups import Subgroups
from .aims import Aims
from .assessment import Assessment
from .grant import GrantSizes, grant_sizes
from .permutation import PermutationTest
from .sizes import CANNOT_TELL, CasesNeeded

_MULTIPLES = (1, 2, 4, 8)  # of the pilot
_TARGET_STEP = 0.05


@dataclass(frozen=True)
class Forecast:
    n_cases: int
    auc: Estimate
    gain: Estimate


@dataclass(frozen=True, eq=False)
class Use:
    """How the model would be used. A pilot that does not beat chance offers none of this."""

    expected: OperatingPoint
    conservative: OperatingPoint | None
    why_no_conservative: str | None
    calibration: Calibration
    net_benefit: NetBenefit


@dataclass(frozen=True, eq=False)
class Plan:
    study: Assessment
    aims: Aims
    auc: Estimate
    comparison: pd.DataFrame
    control: PermutationTest
    sites: Subgroups | None
    site_auc: Estimate | None  # with each site left out in turn
    subgroups: dict[str, Subgroups]
    forecasts: list[Forecast]
    target: CasesNeeded | None
    second_pilot: int | None
    round_targets: list[CasesNeeded]
    grant: GrantSizes
    use: Use | None

    @property
    def shows_signal(self) -> bool:
        return self.use is not None

    @property
    def larger(self) -> Forecast:
        """That for four times the pilot."""
        return next(it for it in self.forecasts if it.n_cases == 4 * self.study.n_cases)

    # No figure needs these two, so their fits wait until they can run beside the drawing.
    @cached_property
    def features(self) -> pd.DataFrame:
        return self.study.features()

    @cached_property
    def feature_sets(self) -> pd.DataFrame | None:
        return self.study.feature_sets() if self.study._settings.feature_sets else None


def plan(study: Assessment, aims: Aims) -> Plan:
    subgroups = {name: study.subgroups(by) for name, by in aims.by.items()}  # may refuse, so first
    auc, shows_signal, target = study.auc(), study._beats_chance, aims.target_auc
    sizes = sorted({*(times * study.n_cases for times in _MULTIPLES), *aims.cases})
    first = math.floor(max(auc.value, 0.5) / _TARGET_STEP) + 1
    round_targets = [round(step * _TARGET_STEP, 2) for step in range(first, first + 3)]
    sites = None if study.data.sites is None else study.by_site()
    pooled = sites.pooled() if sites is not None and len(sites.testable) > 1 else None
    needed = None if target is None else study.cases_needed(target, assurance=aims.assurance)
    return Plan(
        study,
        aims,
        auc,
        study.compare(),
        study._control,
        sites,
        None
        if pooled is None
        else Estimate(pooled.auc, pooled.interval.low, pooled.interval.high, 0.95),
        subgroups,
        [Forecast(size, study.forecast(size), study.gain(size)) for size in sizes],
        needed,
        study.second_pilot(needed.target) if needed and needed.verdict == CANNOT_TELL else None,
        [study.cases_needed(it, assurance=aims.assurance) for it in round_targets if it < 1],
        grant_sizes(study, aims, shows_signal),
        _use(study, aims) if shows_signal else None,
    )


def _use(study: Assessment, aims: Aims) -> Use:
    def point(confidence: float | None) -> OperatingPoint:
        return study.operating_point(
            aims.sensitivity, confidence, specificity=aims.specificity, prevalence=aims.prevalence
        )

    conservative, why_not = None, None
    try:
        conservative = point(aims.confidence)
    except InputError as too_few:
        why_not = str(too_few)
    risks = study.calibration(), study.net_benefit(prevalence=aims.prevalence)
    return Use(point(None), conservative, why_not, *risks)
