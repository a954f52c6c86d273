"""The model file: each version's schema, and the checksum. See docs/reference/model-format.md."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct

from ..basics.errors import InputError
from ..basics.files import MODEL, FilePath, check_output, expanded, write_text
from ..basics.schema import Count, Finite, checked
from ..data.encoding import Encoding, SourceColumn
from ..dials.dial import SavedDial, SavedNetwork
from ..scores.risks import Recalibration
from .keys import Key
from .ranges import Ranges
from .setting import Setting

FORMAT = "aucplan model"
_CURE = "Restore it from a copy, or run the pilot again."

_Share = Annotated[float, Meta(ge=0, le=1)]
_Aim = Annotated[float, Meta(gt=0, le=1)]
_Inside = Annotated[float, Meta(gt=0, lt=1)]


class SavedColumn(Struct, omit_defaults=True):
    name: str
    position: Count
    categories: tuple[str, ...] = ()
    indicators: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        is_subset = set(self.indicators) <= set(self.categories)
        if not is_subset or bool(self.indicators) != bool(self.categories):
            raise ValueError("The indicators must be some of the categories")


class SavedTable(Struct):
    columns: Annotated[list[SavedColumn], Meta(min_length=1)]
    width: Count
    has_header: bool
    label_position: Count | None
    missing: tuple[str, ...]

    def __post_init__(self) -> None:
        names = {column.name for column in self.columns}
        if len(names) < len(self.columns) or max(it.position for it in self.columns) >= self.width:
            raise ValueError("Each column needs its own name, and a position within the width")
        if not {code.rpartition(":")[0] for code in self.missing} <= {"", *names}:
            raise ValueError("A code for no value names no column")

    @classmethod
    def of(cls, it: Encoding) -> SavedTable:
        columns = [SavedColumn(*source) for source in it.sources]
        return cls(columns, it.width, it.has_header, it.label_position, it.missing)

    def encoding(self) -> Encoding:
        sources = tuple(SourceColumn(*msgspec.structs.astuple(column)) for column in self.columns)
        return Encoding(sources, self.width, self.has_header, self.label_position, self.missing)


class Origin(Struct, frozen=True, omit_defaults=True):
    table: str
    label: str | None
    n_positive: Count
    n_negative: Count
    seed: int
    groups: str | None = None
    sha256: str | None = None  # version 1 only: a hash of the labels too could confirm a guess

    @property
    def prevalence(self) -> float:
        return self.n_positive / (self.n_positive + self.n_negative)


class Expected(Struct, frozen=True):
    """What the pilot expected on new cases. `low` and `high` are the AUC's 95% limits."""

    auc: _Share
    low: _Share
    high: _Share
    sensitivity: _Share
    specificity: _Share


class SavedCalibration(Struct):
    intercept: Finite
    slope: Finite

    def recalibration(self) -> Recalibration:
        return Recalibration(self.intercept, self.slope)


class _Common(Struct):
    format: str
    version: int
    written_by: str
    classifier: str
    positive: tuple[str, ...]
    origin: Origin
    table: SavedTable
    features: Annotated[tuple[str, ...], Meta(min_length=1)]
    fill: list[Finite]
    weights: dict[str, Any]  # classifiers/scorers.py reads it
    threshold: Finite
    sensitivity: _Aim | None
    confidence: _Inside | None

    def __post_init__(self) -> None:
        if not set(self.features) <= set(self.table.encoding().feature_names):
            raise ValueError("Its features are not among its columns")
        if len(self.fill) != len(self.features):
            raise ValueError("`fill` must have a number for each feature")


class SavedSetting(Struct):
    network: SavedNetwork
    shifts: list[Finite]
    threshold: Finite

    @classmethod
    def of(cls, it: Setting) -> SavedSetting:
        return cls(SavedNetwork(**it.network.to_dict()), it.shifts.tolist(), it.threshold)

    def setting(self) -> Setting:
        return Setting(self.network.network(), np.array(self.shifts), self.threshold)


class Version2(_Common):
    dial: SavedSetting | None
    negative: tuple[str, ...]
    ranges: Ranges | None  # None in a model that was first saved as version 1
    fingerprints: tuple[Key, ...]
    specificity: _Aim | None = None
    calibration: SavedCalibration | None = None
    prevalence: _Inside | None = None
    expected: Expected | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.sensitivity is None) == (self.specificity is None):
            raise ValueError("Its threshold must aim for either a sensitivity or a specificity")
        if self.calibration is not None and not self.origin.n_positive * self.origin.n_negative:
            raise ValueError("Its risks need a pilot with cases of both classes")
        if self.ranges is not None and len(self.ranges.limits) != len(self.features):
            raise ValueError("`ranges` must have a row for each feature")
        known = set(self.table.encoding().feature_names)
        if not all(known.issuperset(key.features) for key in self.fingerprints):
            raise ValueError("The features of its fingerprints are not among its columns")

    def upgraded(self) -> Version2:
        return self


class _WholeDial(SavedDial):
    setting: _Share


class Version1(_Common):
    sensitivity: _Aim
    dial: _WholeDial | None

    def upgraded(self) -> Version2:
        dial = None
        if self.dial is not None:
            dial = SavedSetting.of(Setting.of(self.dial.dial(), self.dial.setting))
        common = {name: getattr(self, name) for name in _Common.__struct_fields__}
        return Version2(**common, dial=dial, negative=(), ranges=None, fingerprints=())


_SCHEMAS: dict[int, type[Version1 | Version2]] = {1: Version1, 2: Version2}
VERSION = max(_SCHEMAS)


class _Envelope(Struct):
    version: Annotated[int, Meta(ge=1)]


def write_model_file(path: FilePath, saved: Version2) -> Path:
    check_output(path, MODEL)
    content = msgspec.to_builtins(saved)
    content["checksum"] = checksum(content)
    return write_text(path, json.dumps(content, indent=1, allow_nan=False) + "\n")


def read_model_file(path: FilePath) -> Version2:
    """A file of any version, in the form of the latest."""
    try:
        content = json.loads(expanded(path).read_bytes())
    except (ValueError, RecursionError):
        raise InputError(
            f'"{path}" is damaged or is not a model file: it is not complete JSON. {_CURE}'
        ) from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f'"{path}" is not a model file. Give the model.json that a pilot wrote.')
    try:
        version = checked(content, _Envelope).version
        if version <= VERSION:
            saved = checked(content, _SCHEMAS[version])
            if content.pop("checksum", None) != checksum(content):
                raise InputError("Its content has changed since it was saved.")
            return saved.upgraded()
    except (InputError, RecursionError) as error:
        raise damaged(path, error) from None
    raise InputError(
        f'"{path}" is a model file of version {version}, newer than this aucplan reads '
        f"({VERSION}). Upgrade aucplan."
    )


def damaged(path: FilePath, error: Exception) -> InputError:
    cause = f"It lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
    return InputError(f'The model file "{path}" is damaged. {cause}. {_CURE}')


def checksum(content: dict[str, Any]) -> str:
    """Of the values alone, so that a tool which reorders keys or writes 1.0 as 1 does no harm."""
    values = json.loads(json.dumps(content), parse_int=float)
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()
