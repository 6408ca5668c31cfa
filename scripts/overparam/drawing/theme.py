"""The one theme: sizes, fonts and a colour-blind-safe palette."""

from typing import Any, NamedTuple

import matplotlib as mpl
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

WIDTH = 7.0  # Inches: a page's text width.
FONT_SIZE = 8

# Okabe and Ito's palette. Markers or line styles repeat each distinction.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
BLUE, RED, GREEN, PINK, ORANGE, SKY, BLACK = COLOURS
GREY = "#666666"
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
DASHES = ("-", "--", "-.", ":")
OPTIMIZER_STYLES: dict[str, dict[str, Any]] = {
    "adam": {"color": RED, "marker": "o"},
    "adamw": {"color": ORANGE, "marker": "s"},
    "sign": {"color": PINK, "marker": "D"},
    "gd": {"color": BLUE, "marker": "^"},
}
RC: Any = {
    **sns.axes_style("ticks"),
    **dict.fromkeys(("font.size", "axes.labelsize", "axes.titlesize"), FONT_SIZE),
    **dict.fromkeys(("xtick.labelsize", "ytick.labelsize", "legend.fontsize"), FONT_SIZE - 1),
    "font.sans-serif": ["DejaVu Sans"],  # Ships with matplotlib, so every machine draws alike.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "grid.color": "#ECECEC",
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
}


class Drawing(NamedTuple):
    """A figure, and the note that explains its marks."""

    figure: Figure
    note: str


def panels(rows: int, columns: int, *, height: float = 2.3, **shared: Any) -> tuple[Figure, Any]:
    """A page-wide figure and its axes, as a (rows, columns) array. `height` is one row's."""
    figure = Figure(figsize=(WIDTH, rows * height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared)


def style(index: int) -> dict[str, Any]:
    """The colour and the marker of a series."""
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def ordered_colours(values: Any) -> dict[Any, Any]:
    """Colours that darken as the values grow."""
    levels = sorted(set(values))
    shades = [0.8 * (1 - i / max(1, len(levels) - 1)) for i in range(len(levels))]
    return dict(zip(levels, map(mpl.colormaps["viridis"], shades), strict=True))


def band(ax: Axes, frame: pd.DataFrame, x: str, y: str, *, cover: float = 1.0, **line: Any) -> None:
    """The mean of `y` at each `x`, in a band that covers that share of the rows."""
    spread = {"errorbar": ("pi", 100 * cover), "err_kws": {"alpha": 0.22, "linewidth": 0}}
    labels = {"xlabel": ax.get_xlabel(), "ylabel": ax.get_ylabel()}
    sns.lineplot(frame[[x, y]], x=x, y=y, ax=ax, legend=False, markeredgewidth=0, **spread, **line)
    ax.set(**labels)


def log_ticks(ax: Axes, values: Any, base: int = 10) -> None:
    """A logarithmic x axis, marked at `values` where they are few."""
    ax.set_xscale("log", base=base)
    ticks = sorted(set(values))
    ticks = ticks[:: 1 + (len(ticks) - 1) // 8]
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.xaxis.set_minor_locator(NullLocator())


def log_y(ax: Axes) -> None:
    """A logarithmic y axis. Over a short range it has plain numbers."""
    ax.set_yscale("log")
    low, high = ax.get_ylim()
    if low >= 1e-3 and high <= 1e5 and high / low < 150:
        ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)) if high / low > 5 else MaxNLocator(5))
        ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        ax.yaxis.set_minor_locator(NullLocator())


def seeds_note(frame: pd.DataFrame) -> str:
    """Says what the bands are."""
    seeds = frame["seed"].nunique()
    return f"Lines are means and bands are ranges over {seeds} seeds." if seeds > 1 else "One seed."


def power(symbol: str, decay: Any) -> str:
    """`symbol` = i^-decay, as mathtext."""
    return f"${symbol} = i^{{-{decay:g}}}$" if decay else f"${symbol} = 1$"


def around(ax: Axes, runs: pd.DataFrame, measured: str, predicted: str, colour: str = BLUE) -> None:
    """The runs' mean and 90% band, under the prediction."""
    band(ax, runs, "step", measured, cover=0.9, color=colour, label="Simulated: mean, 90% band")
    curve, name = runs.drop_duplicates("step"), rf"Predicted, $\{predicted.title()}$"
    ax.plot(curve["step"], curve[predicted], "--", color=BLACK, linewidth=0.9, label=name)
    ax.set_xlabel("Step")
