"""The names of a report's files, and the check that writing them would lose nothing."""

from collections.abc import Iterable

from ...basics.figure_files import FIGURE
from ...basics.files import PAGE, FilePath, check_folder, check_output, columns_sign, is_page

# The common start of the names lets a validation share the folder of its pilot.
PAGE_NAME = "validation.html"
PREFIX = "validation-"
FIGURE_TYPES = ("svg", "pdf", "png")
DECISIONS = columns_sign("row", "log_odds", "positive")

_FIGURES = ("roc", "calibration", "net-benefit", "subgroups-[0-9]", "subgroups-[0-9][0-9]")
_TABLES = {
    "measures": columns_sign("measure", "value", "low", "high"),
    "two-by-two": columns_sign("called", "positive_cases"),
    "roc": columns_sign("threshold", "sensitivity", "specificity"),
    "calibration": columns_sign("risk", "observed", "low", "high"),
    "net-benefit": columns_sign("threshold", "net_benefit", "treat_all"),
    "subgroups": columns_sign("by", "subgroup", "auc"),
    "subgroup-tests": columns_sign("by", "a", "b", "p_holm"),
    "features": columns_sign("feature", "pilot_mean"),
    "predictions": DECISIONS,
}
SIGNS = {
    PAGE_NAME: PAGE,
    **{f"{PREFIX}{name}.{kind}": FIGURE for name in _FIGURES for kind in FIGURE_TYPES},
    **{f"{PREFIX}{name}.csv": sign for name, sign in _TABLES.items()},
}


def check_report(path: FilePath, inputs: Iterable[FilePath]) -> None:
    if is_page(path):
        check_output(path, PAGE, inputs)
    else:
        check_folder(path, SIGNS, inputs)
