"""The paper's Figs. 7-15, from our curves."""

from collections.abc import Iterator
from dataclasses import replace

from matplotlib.figure import Figure

from ...basics.pages import new_figure
from ...curves.curve import Curve
from ...curves.plot import plot_curves
from .study import (
    BOARD,
    BOARD_NODES,
    CENTRED,
    DIMENSIONS,
    EQUAL,
    FIG_10_NODES,
    FIG_13_NODES,
    NETWORKS_LINEAR_FROM,
    UNEQUAL,
    Model,
    PaperCurves,
)

Panel = tuple[str, list[Curve]]  # a title, and what is drawn under it


def draw(results: PaperCurves) -> Iterator[tuple[int, str, Figure]]:
    """Each figure's number in the paper, its caption and the figure."""

    def by_dimension(family: str, model: str) -> list[Curve]:
        nodes = {"k-2-1": (0, 2), "k-k-1": (1, 0), "k-2k-1": (2, 0)}.get(model)
        models = [nodes[0] * k + nodes[1] if nodes else model for k in DIMENSIONS]
        return [results.curve(family, *pair) for pair in zip(DIMENSIONS, models, strict=True)]

    def each_k(family: str, *models: str) -> list[Panel]:
        return [(m if m.isalpha() else f"ANN({m})", by_dimension(family, m)) for m in models]

    def each_model(family: str, k: int, *models: Model) -> Panel:
        return "", [results.curve(family, k, model) for model in models]

    by_epoch = results.as_training_goes_on()
    by_epoch = by_epoch[::-2][::-1] if len(by_epoch) > 6 else by_epoch
    unequal = "Unequal covariances and means"
    figures: dict[int, tuple[str, list[Panel]]] = {
        7: ("Equal covariances.", each_k(EQUAL, "LDA", "k-2-1", "QDA")),
        8: (f"{unequal}.", each_k(UNEQUAL, "LDA", "k-k-1")),
        9: (f"{unequal}: one network as training goes on.", _with_detail(by_epoch)),
        10: (f"{unequal}: more hidden nodes.", [each_model(UNEQUAL, 9, *FIG_10_NODES)]),
        11: (f"{unequal}: the classifiers compared.", [each_model(UNEQUAL, 9, "LDA", "QDA", 2, 9)]),
        12: ("Equal means.", each_k(CENTRED, "LDA", "k-2k-1")),
        13: (
            "Equal means: more hidden nodes.",
            _with_detail(each_model(CENTRED, 9, *FIG_13_NODES)[1]),
        ),
        14: ("A 2 x 3 checkerboard.", [each_model(BOARD, 2, "LDA", "QDA", *BOARD_NODES)]),
        15: ("A 2 x 2 x 2 checkerboard.", [each_model(BOARD, 3, "LDA", "QDA", *BOARD_NODES)]),
    }
    for number, (caption, panels) in figures.items():
        yield number, caption, _figure(panels)


def _with_detail(curves: list[Curve]) -> list[Panel]:
    def large_sizes(curve: Curve) -> Curve:
        kept = curve.n_positive >= NETWORKS_LINEAR_FROM
        sizes = curve.n_positive[kept]
        return replace(curve, n_positive=sizes, n_negative=sizes, aucs=curve.aucs[kept])

    detail = [large_sizes(curve) for curve in curves]
    return [("All sizes", curves), (f"From {NETWORKS_LINEAR_FROM} cases per class", detail)]


def _figure(panels: list[Panel]) -> Figure:
    figure = new_figure((8, 3.7 * len(panels)))
    figure.set_layout_engine("constrained", hspace=0.08)
    for letter, ax, (title, curves) in zip(
        "abc", figure.subplots(len(panels), squeeze=False)[:, 0], panels, strict=False
    ):
        one_source = len({curve.source for curve in curves}) == 1
        plot_curves(curves, ax, labels=[_label(curve, one_source) for curve in curves])
        if title:
            ax.set_title(f"({letter}) {title}", fontsize="medium")
    return figure


def _label(curve: Curve, one_source: bool) -> str:
    if curve.epochs:
        return f"{curve.classifier}, {curve.epochs:,} epochs"
    if one_source or curve.population is None:
        return curve.classifier
    return f"{curve.classifier}, {curve.population.n_features} features"
