"""Saves figures as journals want them: PDF, SVG or 300 dpi PNG, with names in any script."""

from __future__ import annotations

import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from .errors import InputError
from .files import FilePath, check_output, write_bytes

if TYPE_CHECKING:
    from markupsafe import Markup
    from matplotlib.figure import Figure

_MAKER = "Figure made by aucplan"
FIGURE = _MAKER  # the sign of these files, for `check_output`
_OPTIONS: dict[str, dict[str, Any]] = {
    "png": {"metadata": {"Software": _MAKER}, "pil_kwargs": {"compress_level": 3}},
    "svg": {"metadata": {"Creator": _MAKER, "Date": None}},
    "pdf": {"metadata": {"Creator": _MAKER, "CreationDate": None}},
}
_NO_LAYOUT: Any = {"figure.autolayout": False, "figure.constrained_layout.use": False}


def check_figure(path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
    """Refuses, before the work, a figure that cannot be written or would replace a user's file."""
    if Path(path).suffix.lower()[1:] not in _OPTIONS:
        raise InputError(f'A figure\'s name must end in .png, .svg or .pdf, but is "{path}".')
    check_output(path, FIGURE, inputs)


def save_figure(figure: Figure, path: FilePath) -> Path:
    """Writes the type of file that the name's ending says. Check the name with `check_figure`."""
    add_fonts(figure)
    return write_bytes(path, _content(figure, Path(path).suffix.lower()[1:]))


class Drawing(NamedTuple):
    element: Markup  # for a page
    files: dict[str, bytes]  # by type


def draw(figures: Mapping[str, Figure], kinds: Iterable[str]) -> dict[str, Drawing]:
    """Each figure for a page and as these types of file. It is laid out only once."""
    import matplotlib

    from .pages import svg  # which loads Jinja

    drawings = {}
    for name, figure in figures.items():
        element = svg(figure)
        # With any engine, even "none", Matplotlib draws each file twice.
        with matplotlib.rc_context(_NO_LAYOUT):
            figure.set_layout_engine(None)
            add_fonts(figure)
            drawings[name] = Drawing(element, {kind: _content(figure, kind) for kind in kinds})
    return drawings


def _content(figure: Figure, kind: str) -> bytes:
    import matplotlib

    content = io.BytesIO()
    # Journals refuse the Type 3 fonts that are Matplotlib's default.
    with matplotlib.rc_context({"pdf.fonttype": 42, "svg.hashsalt": "aucplan"}):
        figure.savefig(content, format=kind, dpi=300, **_OPTIONS[kind])
    return content.getvalue()


def add_fonts(figure: Figure) -> None:
    """Gives the figure's text installed fonts for the characters that its own font lacks."""
    from matplotlib import font_manager
    from matplotlib.text import Text

    def lacking(characters: set[str], font: Any) -> set[str]:
        has = font_manager.get_font(font).get_char_index
        return {it for it in characters if not has(ord(it))}

    texts = [it for it in figure.findobj(Text) if not it.get_text().isascii()]
    characters = {it for text in texts for it in text.get_text() if it.isprintable()}
    wanted = lacking(characters, font_manager.findfont(font_manager.FontProperties()))
    families: list[str] = []
    for font in sorted(font_manager.fontManager.ttflist, key=lambda it: it.name):
        # The Last Resort font has a placeholder for every character.
        is_plain = font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name
        if wanted and is_plain and (left := lacking(wanted, font.fname)) != wanted:
            wanted, families = left, [*families, font.name]
    for text in texts:
        text.set_fontfamily([*text.get_fontfamily(), *families])
