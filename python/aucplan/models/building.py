"""Makes a Model from a classifier that was trained on a Dataset."""

from collections.abc import Sequence

from msgspec.structs import astuple

from ..basics import checks
from ..classifiers.engine import Floats
from ..classifiers.scorers import Scorer
from ..data.dataset import Dataset
from ..dials.dial import Dial
from ..scores.risks import Recalibration
from .file import Expected, Origin
from .fingerprints import keys_of
from .model import Model
from .ranges import ranges_of
from .setting import Setting


def build_model(
    data: Dataset,
    columns: Sequence[int],
    fill: Floats,
    scorer: Scorer,
    *,
    classifier: str,
    seed: int,
    threshold: float,
    sensitivity: float | None = None,
    specificity: float | None = None,
    confidence: float | None,
    calibration: Recalibration | None = None,
    prevalence: float | None = None,
    expected: Expected | None = None,
    dial: tuple[Dial, float] | None = None,
) -> Model:
    """`scorer` takes the features at `columns` of `data`, with `fill` in their gaps.

    The threshold aims for one of `sensitivity` and `specificity`. `calibration` gives risks at the
    prevalence of `data`, and the model moves them to `prevalence` if one is stated.
    """
    assert (sensitivity is None) != (specificity is None)
    n_positive = int(data.y.sum())
    return Model(
        classifier=classifier,
        encoding=data.encoding,
        features=tuple(data.feature_names[column] for column in columns),
        fill=fill,
        scorer=scorer,
        threshold=float(threshold),
        sensitivity=None if sensitivity is None else float(sensitivity),
        specificity=None if specificity is None else float(specificity),
        calibration=None if calibration is None else Recalibration(*map(float, calibration)),
        prevalence=None if prevalence is None else checks.number("prevalence", prevalence, 0, 1),
        expected=None if expected is None else Expected(*map(float, astuple(expected))),
        confidence=None if confidence is None else float(confidence),
        positive=data.positive_values,
        negative=data.negative_values,
        origin=Origin(
            data.name,
            data.label,
            n_positive,
            len(data.y) - n_positive,
            seed,
            None if data.groups_column is None else str(data.groups_column),
        ),
        dial=None if dial is None else Setting.of(*dial).rounded(),
        ranges=ranges_of(data.X.take(columns, axis=1), data.n_patients),
        fingerprints=tuple(keys_of(data.X, data.feature_names, columns)),
    )
