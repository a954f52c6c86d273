"""The `aucplan` command. Its modules only parse options and show results."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from .. import _core
from ..basics.errors import InputError, InputTypeError

# Each is the function of its name in the module of its name, imported only when it is run.
_COMMANDS = {
    "estimate": "Estimate a classifier's AUC by cross-validation, the bootstrap and more.",
    "pilot": "Plan a study from a pilot table.",
    "predict": "Apply a saved model to new cases or, with --label, validate it.",
    "reproduce": "Rerun the studies of Chan et al. or of Woods and Bowyer.",
    "risk": "Judge predicted risks by their calibration and net benefit.",
    "roc": "Give the AUC of one score or several, with intervals and tests.",
    "size": "Work out the cases needed to validate, develop or compare classifiers.",
    "sweep": "Measure AUC against training size, as a study file describes.",
}


def main(arguments: Sequence[str] | None = None) -> None:
    if arguments is None:  # the process is the command's own
        _collect_garbage_seldom()
        # OpenBLAS's threads would spin between products, on the cores that the fits need.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a column's name may not fit the locale
    app = App(
        name="aucplan",
        help="Find out how good a classifier really is when cases are few. To start, try:\n\n"
        "aucplan pilot cases.csv --label diagnosis --positive malignant -o results",
        version=_core.__version__,
        help_format="plaintext",
        default_parameter=Parameter(negative=()),  # no --no-json or --empty-by
        result_action="return_value",
    )
    for name, summary in _COMMANDS.items():
        app.command(f"{__name__}.{name}:{name}", name=name, help=summary)
    try:
        app(arguments, exit_on_error=False, print_error=False)
    except (CycloptsError, InputError, InputTypeError, OSError) as error:
        print(f"aucplan: {_in_words(error)}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        print(
            f"aucplan: This is a bug in aucplan, not a fault in your input: {error!r}. To see "
            "where it arose, run the command as `python -X dev -m aucplan ...`.",
            file=sys.stderr,
        )
        sys.exit(70)  # EX_SOFTWARE


def _in_words(error: Exception) -> str:
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    return f"{error.filename}: {error.strerror}." if error.filename else error.strerror


def _collect_garbage_seldom() -> None:
    """Imports make many objects that last, which Python would search through again and again."""
    gc.set_threshold(1_000_000)  # more than any command's imports make
    gc.callbacks.append(lambda *_: gc.set_threshold(50_000))
    atexit.register(gc.freeze)  # spares the searches as the process ends
