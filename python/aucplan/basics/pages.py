"""Renders templates and figures."""

from __future__ import annotations

import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from .. import _core
from .files import PAGE, FilePath, check_output, write_text
from .plotting import FIGURE_SIZE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TEMPLATES = Environment(
    loader=PackageLoader("aucplan"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def new_figure(size: tuple[float, float] = FIGURE_SIZE) -> Figure:
    """A figure that pyplot does not track, so it needs no display and no closing."""
    from matplotlib.figure import Figure

    return Figure(figsize=size, layout="constrained")


def svg(figure: Figure) -> Markup:
    """The figure as an <svg> element, fit for a page or a file. Matplotlib escapes its text."""
    import matplotlib

    text = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "aucplan"}):
        figure.savefig(text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Type"]))
    return Markup(text.getvalue()[text.getvalue().index("<svg") :])


def write_page(path: FilePath, template: str, **context: Any) -> Path:
    check_output(path, PAGE)
    page = _TEMPLATES.get_template(template).render(version=_core.__version__, **context)
    return write_text(path, page)
