"""Reads a TOML study file into the arguments of `sweep`.

Its keys are the parameters of the functions that it calls, so the two cannot drift apart.
"""

import inspect
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from .. import populations
from ..basics import checks
from ..basics.errors import InputError, InputTypeError
from ..basics.files import expanded
from ..classifiers.kinds import CLASSIFIERS, SELECTORS, TRANSFORMS, chained
from ..data.dataset import Dataset
from ..data.read import read_table
from ..resampling.recipes import classifier_name, named
from .sweep import sweep

Entry = dict[str, Any]

_KINDS: dict[str, Mapping[str, Callable[..., Any]]] = {
    "population": populations.KINDS,
    "classifier": CLASSIFIERS,
    "select": SELECTORS,
}
_SECTIONS = ("population", "table", "classifier")
_NOT_IN_FILE = ("sources", "classifiers", "n_jobs", "store")
_SETTINGS = [name for name in inspect.signature(sweep).parameters if name not in _NOT_IN_FILE]
_CLASSES = {"negative": 0, "positive": 1}
_MOST_BYTES = 50_000_000
# tomllib's time and memory grow with the square of the parts in a dotted key.
_DEEP_KEY = re.compile(
    r"""(?m)(^|[{,])[ \t\[]*+((?:[\w-]++|"[^"\n]*"|'[^'\n]*')[ \t]*\.[ \t]*){50}"""
)


@dataclass(frozen=True)
class StudyFile:
    sources: dict[str, Any]
    classifiers: dict[str, Any]
    settings: dict[str, Any]  # for `sweep`
    min_size: int | None  # for `extrapolate`
    files: list[Path]  # the tables that were read


@dataclass(frozen=True)
class _Call:
    """One section of the file, whose keys have been checked."""

    place: str
    name: str | None
    function: Callable[..., Any]
    options: Entry

    def make(self) -> Any:
        with _blamed_on(self.place):
            return self.function(**self.options)


def read_study(path: Path) -> StudyFile:
    """Checks every key of the file before it reads a table."""
    with _blamed_on(str(path)):
        content = _parse(path)
        _check_keys(content, [*_SETTINGS, "min_size", *_SECTIONS])
        simulated, tables, models = (
            list(_calls(section, content.pop(section, []), path.parent)) for section in _SECTIONS
        )
        if not (simulated or tables):
            raise InputError("It needs a [[population]] or a [[table]] to draw cases from.")
        if not models:
            raise InputError('It needs a [[classifier]], with a line such as kind = "lda".')
        if (min_size := content.pop("min_size", None)) is not None:
            _check_min_size(min_size, content.get("sizes"))
        if isinstance(content.get("select"), str | dict):
            content["select"] = _selector(content["select"])
        classifiers = _made(models, classifier_name)
        sources = _made(simulated + tables, lambda source: source.name)
    return StudyFile(sources, classifiers, content, min_size, [t.options["path"] for t in tables])


def read_tables(path: Path) -> list[tuple[Path, Dataset]]:
    """Each table's file and cases, from a file that has only [[table]] sections."""
    with _blamed_on(str(path)):
        content = _parse(path)
        if list(content) != ["table"]:
            raise InputError("It must hold a [[table]] section for each table, and nothing else.")
        tables = []
        for call in list(_calls("table", content["table"], path.parent)):
            data = call.make()
            data.name = call.name or data.name
            tables.append((call.options["path"], data))
    return tables


def _parse(path: Path) -> Entry:
    if not path.is_file():
        raise InputError("There is no such file.")
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"A study file may hold {_MOST_BYTES:,} bytes at most.")
    try:
        text = path.read_text(encoding="utf-8-sig")
        if _DEEP_KEY.search(text):
            raise RecursionError
        return tomllib.loads(text)
    except UnicodeDecodeError:
        raise InputError("A study file is TOML text. Save it as UTF-8.") from None
    except RecursionError:
        raise InputError(
            "This is not valid TOML: its keys or lists are nested too deeply."
        ) from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'This is not valid TOML: {error}. Text goes in quotes, as in kind = "lda", a path '
            "with backslashes in single quotes, and a section that repeats in [[double brackets]]."
        ) from None


def _check_min_size(min_size: Any, sizes: Any) -> None:
    checks.whole_number("min_size", min_size)
    if isinstance(sizes, list):
        used = {size for size in sizes if checks.whole_number("Each of sizes", size) >= min_size}
        if len(used) < 2:
            raise InputError(f"A line needs two sizes, but min_size = {min_size} leaves fewer.")


def _selector(given: str | Entry) -> Any:
    """From a kind, or from a table of a kind and its options."""
    entry: Entry = {"kind": given} if isinstance(given, str) else given
    if entry.get("k") == "auto":  # TOML has no None
        entry["k"] = None
    with _blamed_on("select"):
        kind = _kind("select", entry)
        _check_keys(entry, inspect.signature(kind).parameters)
        selector = kind(**entry)
        selector._spec()
    return selector


def _calls(section: str, given: Any, folder: Path) -> Iterator[_Call]:
    for number, entry in enumerate(given if isinstance(given, list) else [given], 1):
        place = f"[[{section}]] {number}"
        with _blamed_on(place):
            if not isinstance(entry, dict):
                raise InputError(f"This must be a section of keys, not {entry!r}.")
            function = read_table if section == "table" else _kind(section, entry)
            parameters = inspect.signature(function).parameters
            if section == "classifier" and "transform" in entry:
                transform = TRANSFORMS[
                    checks.one_of("transform", entry.pop("transform"), TRANSFORMS)
                ]
                function = partial(_transformed, transform, function)
            _check_keys(entry, [*parameters, "name"])
            for key, parameter in parameters.items():
                if parameter.default is parameter.empty and key not in entry:
                    raise InputError(f'The key "{key}" is missing.')
            for key in ("name", "path"):
                if not isinstance(entry.get(key, ""), str):
                    raise InputError(f"{key} must be text in quotes, not {entry[key]!r}.")
            if "path" in entry:
                entry["path"] = folder / expanded(entry["path"])
            if isinstance(weights := entry.get("class_weight"), dict):
                _check_keys(weights, _CLASSES)
                entry["class_weight"] = {_CLASSES[label]: w for label, w in weights.items()}
            if isinstance(entry.get("hidden"), list):  # so that it is named as in Python
                entry["hidden"] = tuple(entry["hidden"])
            if isinstance(members := entry.get("classifiers"), list):  # of an average
                members = [{"kind": it} if isinstance(it, str) else it for it in members]
                entry["classifiers"] = [it.make() for it in _calls(section, members, folder)]
        yield _Call(place, entry.pop("name", None), function, entry)


def _transformed(transform: Any, classifier: Any, **options: Any) -> Any:
    return chained(transform(), classifier(**options))


def _kind(section: str, entry: Entry) -> Callable[..., Any]:
    kinds = _KINDS[section]
    kind = entry.pop("kind", None)
    if isinstance(kind, str) and kind.lower() in kinds:
        return kinds[kind.lower()]
    fault = 'The key "kind" is missing.'
    if kind is not None:
        fault = f'There is no kind "{kind}".{checks.suggestion(str(kind), kinds)}'
    raise InputError(f"{fault} The kinds are {', '.join(kinds)}.")


def _check_keys(entry: Mapping[str, Any], known: Iterable[str]) -> None:
    known = list(known)
    for key in entry:
        if key not in known:
            cure = checks.suggestion(key, known)
            if key in (*_SETTINGS, "min_size"):
                cure = " It is a setting of the whole study, so put it above the first section."
            raise InputError(f'Unknown key "{key}".{cure} The keys here are {", ".join(known)}.')


def _made(calls: list[_Call], name_of: Callable[[Any], str]) -> dict[str, Any]:
    items = [call.make() for call in calls]
    return named([c.name or name_of(item) for c, item in zip(calls, items, strict=True)], items)


@contextmanager
def _blamed_on(place: str) -> Iterator[None]:
    try:
        yield
    except (InputError, InputTypeError) as error:
        raise InputError(f"{place}: {error}") from None
