"""What a model holds, and its passage to and from a file."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from .. import _core
from ..basics.files import FilePath
from ..basics.wording import counted
from ..classifiers.engine import Floats
from ..classifiers.kinds import saved_scorer
from ..classifiers.scorers import Scorer
from ..data.encoding import Encoding
from ..scores.risks import Recalibration, prevalence_shift
from . import file
from .keys import Key
from .ranges import Ranges
from .setting import Setting

_SAVED_AS_THEY_ARE = (
    *("classifier", "features", "threshold", "sensitivity", "specificity", "confidence"),
    *("positive", "negative", "origin", "ranges", "fingerprints", "prevalence", "expected"),
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Contents:
    classifier: str
    encoding: Encoding
    features: tuple[str, ...]
    fill: Floats  # for missing values: the pilot's means or, before normal scores, its medians
    scorer: Scorer
    threshold: float  # a case is positive when its score is at least this
    sensitivity: float | None  # the threshold aims for this or for `specificity`
    specificity: float | None = None
    confidence: float | None
    positive: tuple[str, ...]
    negative: tuple[str, ...]  # empty unless the pilot named them
    origin: file.Origin
    dial: Setting | None  # it decides in the threshold's place
    ranges: Ranges | None
    fingerprints: tuple[Key, ...]
    calibration: Recalibration | None = None  # from scores to risks at the pilot's prevalence
    prevalence: float | None = None  # one that the user stated, to which risks are moved
    expected: file.Expected | None = None

    def __repr__(self) -> str:
        rule = f"positive from a score of {self.threshold:.4g}" if self.dial is None else "a dial"
        sure = "" if self.confidence is None else f" with confidence {self.confidence:g}"
        features, (name, aim) = counted(len(self.features), "feature"), self._aim
        return f"Model({self.classifier} on {features}; {rule}, for {name} {aim:g}{sure})"

    def save(self, path: FilePath) -> Path:
        """Writes the model as JSON, for `load_model`. It replaces no file but an earlier model.

        Args:
            path: The file to write.

        Returns:
            Its path.

        Examples:
            >>> import aucplan as ap
            >>> X, y = ap.populations.equal_covariance(3).sample(30)
            >>> model = ap.pilot(ap.Dataset(X, y), ap.LDA()).model()
            >>> model.save("model.json").name
            'model.json'
        """
        saved = file.Version2(
            format=file.FORMAT,
            version=file.VERSION,
            written_by=f"aucplan {_core.__version__}",
            table=file.SavedTable.of(self.encoding),
            fill=self.fill.tolist(),
            weights=self.scorer.to_json(),
            dial=None if self.dial is None else file.SavedSetting.of(self.dial),
            calibration=file.SavedCalibration(*self.calibration) if self.calibration else None,
            **{name: getattr(self, name) for name in _SAVED_AS_THEY_ARE},
        )
        return file.write_model_file(path, saved)

    @classmethod
    def _load(cls, path: FilePath) -> Self:
        saved = file.read_model_file(path)
        try:
            scorer = saved_scorer(saved.weights, len(saved.features))
            dial = None if saved.dial is None else saved.dial.setting()
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise file.damaged(path, error) from None
        return cls(
            encoding=saved.table.encoding(),
            fill=np.array(saved.fill),
            scorer=scorer,
            dial=dial,
            calibration=None if saved.calibration is None else saved.calibration.recalibration(),
            **{name: getattr(saved, name) for name in _SAVED_AS_THEY_ARE},
        )

    @property
    def _aim(self) -> tuple[str, float]:
        name = "specificity" if self.sensitivity is None else "sensitivity"
        return name, getattr(self, name)

    def _calibration_at(self, prevalence: float) -> Recalibration:
        assert self.calibration is not None
        intercept, slope = self.calibration
        shift = prevalence_shift(self.origin.prevalence, prevalence)
        return Recalibration(intercept + shift, slope)
