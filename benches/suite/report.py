"""Turns pytest-benchmark's timings into a side-by-side table and a chart."""

import json
from pathlib import Path

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure
from rich.console import Console
from rich.markdown import Markdown

from .job import OURS

OUR_COLOUR, PEER_COLOUR = "#0b6fb8", "#b9c0c7"


def publish(timings: Path) -> None:
    """Prints the table, and writes it and the chart beside the timings."""
    saved = json.loads(timings.read_text())
    times = pd.DataFrame(
        {"section": entry["group"], "seconds": entry["stats"]["min"], **entry["extra_info"]}
        for entry in saved["benchmarks"]
    )
    times["seconds"] /= times["count"]
    ours = times["seconds"].where(times["tool"] == OURS)
    times["ratio"] = times["seconds"] / ours.groupby([times.section, times.job]).transform("min")
    text = "\n".join(table(*section) for section in times.groupby("section", sort=False))
    Console().print(Markdown(text))
    written = [timings.with_suffix(".md")]
    written[0].write_text(text, encoding="utf-8")
    if times["headline"].notna().any():
        written.append(timings.with_suffix(".svg"))
        with mpl.rc_context({"svg.hashsalt": OURS}):
            chart(times).savefig(written[1], metadata={"Date": None})
    print("Wrote", *written)


def table(section: str, times: pd.DataFrame) -> str:
    tools = list(times["tool"].unique())
    rows = [["Job", *tools], ["---", *["--:"] * len(tools)]]
    for job, entries in times.groupby("job", sort=False):
        cells = {entry.tool: cell(entry) for entry in entries.itertuples()}
        rows.append([job, *(cells.get(tool, "") for tool in tools)])
    return f"### {section}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def cell(entry: pd.Series) -> str:
    """A time and, for a peer, its ratio to aucplan's. It is bold where the peer wins."""
    if entry.tool == OURS or pd.isna(entry.ratio):
        return duration(entry.seconds)
    text = f"{duration(entry.seconds)} ({rounded(entry.ratio, 2)}x)"
    return f"**{text}**" if entry.ratio < 1 else text


def duration(seconds: float) -> str:
    units = [("s", 1), ("ms", 1e-3), ("µs", 1e-6)]
    unit, size = next((unit for unit in units if seconds >= unit[1]), ("ns", 1e-9))
    return f"{rounded(seconds / size, 3)} {unit}"


def rounded(value: float, digits: int) -> str:
    return f"{float(f'{value:.{digits}g}'):,g}"


def chart(times: pd.DataFrame) -> Figure:
    """A panel for each headline job, with bars in proportion to time."""
    jobs = times.groupby("headline", sort=False)
    rows = (len(jobs) + 1) // 2
    figure = Figure(figsize=(10, 0.4 + 1.6 * rows), layout="constrained")
    figure.get_layout_engine().set(hspace=0.12, wspace=0.05, h_pad=0.08, w_pad=0.1)
    figure.supxlabel("CPU time on one core. Shorter is faster.", size=10, color="#555")
    for place, (title, entries) in enumerate(jobs, 1):
        entries = entries.sort_values("seconds")
        ax = figure.add_subplot(rows, 2, place)
        colours = [OUR_COLOUR if tool == OURS else PEER_COLOUR for tool in entries["tool"]]
        bars = ax.barh(entries["tool"], entries["seconds"], 0.7, color=colours, edgecolor=colours)
        labels = [cell(entry).strip("*") for entry in entries.itertuples()]
        texts = ax.bar_label(bars, labels, padding=5)
        for tool, *words in zip(entries["tool"], texts, ax.get_yticklabels(), strict=True):
            if tool == OURS:
                mpl.artist.setp(words, color=OUR_COLOUR, weight="bold")
        ax.set(xlim=(0, 1.5 * entries["seconds"].max()), xticks=[])
        ax.set_ylim(jobs.size().max() - 0.5, -0.5)
        ax.set_title(title, loc="left", size=11, weight="bold")
        ax.tick_params(length=0, pad=6)
        ax.spines[:].set_visible(False)
    return figure
