"""How good a classifier really is when cases are few.

The names here are the whole public interface. Each loads on first use, so the import is quick.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "Dataset": "tables.dataset",
    "read_table": "tables.read",
    "LDA": "classifiers.discriminants",
    "QDA": "classifiers.discriminants",
    "Logistic": "classifiers.logistic",
    "MLP": "classifiers.mlp",
    "sweep": "curves.sweep",
    "load_sweep": "curves.resume",
    "auc": "scores.auc",
    "roc": "scores.roc",
    "compare": "scores.compare",
    "validation_size": "scores.validation_size",
    "bias_scaling": "dials.bias_scaling",
    "output_threshold": "dials.output_threshold",
    "search_topology": "dials.topology",
    "pilot": "planning.pilot",
    "load_model": "planning.model",
}
__all__ = ["populations", *_HOMES]


def __getattr__(name: str) -> Any:
    if name == "populations":
        return import_module(".populations", __name__)
    if name == "__version__":
        return import_module("._core", __name__).__version__
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
