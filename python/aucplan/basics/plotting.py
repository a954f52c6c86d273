"""What every plot shares."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .errors import InputTypeError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FIGURE_SIZE = (6.4, 4.4)
_LONGEST_LABEL = 36


def axes(ax: Axes | None, size: tuple[float, float] = FIGURE_SIZE) -> Axes:
    """The given Axes, or those of a new pyplot figure."""
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.subplots(figsize=size, layout="constrained")[1]
    elif not hasattr(ax, "spines"):
        raise InputTypeError(
            f"`ax` must be Matplotlib Axes, not {ax!r:.60}. To save the plot, write "
            '.plot().figure.savefig("plot.pdf").'
        )
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def diagonal(ax: Axes) -> None:
    """Makes the Axes a unit square with one dotted diagonal, however many curves they get."""
    if not any(line.get_gid() == "diagonal" for line in ax.lines):
        ax.plot([0, 1], [0, 1], ":", color="0.6", linewidth=1, gid="diagonal")
    ax.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01), aspect="equal")


def label(name: object) -> str:
    """A user's name for something, as plain text on one line that leaves room for the plot."""
    text = " ".join(str(name).split())
    if len(text) > _LONGEST_LABEL:  # features' names often differ only at their ends
        text = f"{text[: _LONGEST_LABEL // 3]}...{text[-2 * _LONGEST_LABEL // 3 :]}"
    return plain(text)


def plain(text: str) -> str:
    """Users' text, safe from Matplotlib's mathematics and from its hiding of `_labels`."""
    escaped = text.replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped
