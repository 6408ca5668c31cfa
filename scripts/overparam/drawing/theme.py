"""The one theme: fonts, a colour-blind-safe palette, and panels that rearrange to fit the width."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib as mpl
import matplotlib.pyplot as plt
import matplotlib.style
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import ft2font
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patheffects import Normal
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from overparam.drawing.caveats import added_to_the_record
from overparam.drawing.style import Look, using
from overparam.drawing.text import FORMULA, Label

# Okabe and Ito's palette. Markers or line styles repeat each distinction.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
BLUE, RED, GREEN, *_, BLACK = COLOURS
GREY = "#666666"
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">")
DASHES = ("-", "--", "-.", ":")
STACK_INCHES = 5.8  # Rows of panels shrink to this in all, to leave a page room for a caption,
LEAST_ROW_INCHES = 1.5  # but none shrinks below this.
MARGIN_EMS = 4  # The room for a y label and its ticks, in font sizes.
PANEL_EMS = 19  # A panel narrower than this many font sizes moves to the next row,
MOST_ROWS = 4  # unless that would make more rows than a page holds.


class Drawing(NamedTuple):
    """A figure, and the note that explains its lines and markers.

    A figure that draws only some of its exhibit's rows names them, and gets only their labels.
    """

    figure: Figure
    note: str
    rows: pd.DataFrame | None = None


@contextmanager
def themed(look: Look) -> Iterator[None]:
    """Whatever is drawn inside has our theme and the user's style."""
    with using(look), matplotlib.style.context(parameters(look), after_reset=True):
        yield


def drawn_by() -> str:
    """The libraries that decide a picture's pixels."""
    return f"Matplotlib {mpl.__version__}, FreeType {ft2font.__freetype_version__}"


def parameters(look: Look) -> Any:
    """matplotlib's settings."""
    small = ("xtick.labelsize", "ytick.labelsize", "legend.fontsize")
    return {
        **sns.axes_style("ticks"),
        **dict.fromkeys(("font.size", "axes.labelsize", "axes.titlesize"), look.font_size),
        **dict.fromkeys(small, look.smaller(1)),
        "figure.figsize": (look.width, 1),
        "font.sans-serif": ["DejaVu Sans"],  # Ships with matplotlib, so every machine draws alike.
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.6,
        "axes.grid": True,
        "grid.color": "#ECECEC",
        "grid.linewidth": 0.5,
        "legend.frameon": False,
        "legend.columnspacing": 1.2,
        "legend.handletextpad": 0.5,
        "legend.labelspacing": 0.3,
        "lines.linewidth": 1.2,
        "lines.markersize": 3.5,
        "pdf.fonttype": 42,
        # matplotlib embeds a font as Identity-H or as Type 3, and AAAI forbids both. With a path
        # effect, even one that changes nothing, it draws the letters' outlines and embeds no font.
        "path.effects": [Normal()] if look.aaai_rules else [],
        "savefig.dpi": 200,
        "svg.hashsalt": "overparam",
    }


def width_and_em() -> tuple[float, float]:
    """The figure's width and the font's size, in inches."""
    return mpl.rcParams["figure.figsize"][0], mpl.rcParams["font.size"] / 72


def panels(rows: int, columns: int, *, height: float = 2.3) -> tuple[Figure, Any]:
    """A figure and its axes, as a (rows, columns) array. `height` is one row's, at full width."""
    across, size = _grid(rows * columns, columns, height)
    figure = Figure(figsize=size, layout="constrained")
    down = math.ceil(rows * columns / across)
    axes = [figure.add_subplot(down, across, 1 + index) for index in range(rows * columns)]
    return figure, np.reshape(np.array(axes), (rows, columns))


def pictures(count: int, *, across: int, lines: float) -> tuple[Figure, list[Axes]]:
    """A figure of square panels, each with room for that many `lines` of text.

    A row has `across` panels, or two where the figure is too narrow for more.
    """
    width, em = width_and_em()
    across = min(count, across if width >= 3 * PANEL_EMS * em else 2)
    down = math.ceil(count / across)
    figure = Figure(figsize=(width, down * (width / across + lines * em)), layout="constrained")
    grid = figure.add_gridspec(down, across, wspace=0.07)
    return figure, [figure.add_subplot(grid[index]) for index in range(count)]


def facets(
    frame: pd.DataFrame, *by: str, columns: int = 4, height: float = 2.6, sharey: bool = False
) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    """A figure with one panel for each value of the columns `by`, in the order of the rows."""
    frame = frame.assign(facet=frame.groupby(list(by), sort=False).ngroup() if by else 0)
    count = frame["facet"].nunique()
    across, size = _grid(count, min(count, columns), height)
    plt.switch_backend("agg")
    grid = sns.FacetGrid(frame, col="facet", col_wrap=across, sharex=False, sharey=sharey)
    plt.close(figure := grid.figure)
    figure.set(size_inches=size, layout_engine="constrained")
    return figure, [(grid.axes[index], rows) for (_, index, _), rows in grid.facet_data()]


def packed(
    counts: Sequence[int], *, columns: int, least_ems: float, height: float
) -> tuple[Figure, list[list[Axes]]]:
    """Groups of small panels that share their axis labels; see `label_edges`.

    Each group starts a new row. A row has at most `columns` panels, each at least `least_ems` font
    sizes wide. `height` is one row's, in inches at full width.
    """
    width, em = width_and_em()
    across = max(1, min(columns, int((width / em - MARGIN_EMS) / least_ems)))
    across = math.ceil(max(counts) / math.ceil(max(counts) / across))  # Four lie 2 + 2.
    rows = [math.ceil(count / across) for count in counts]
    tall = min(9 * em * height, max(12 * em, 0.8 * width / across))
    figure = Figure(figsize=(width, sum(rows) * tall + 1.5 * em), layout="constrained")
    grid = figure.add_gridspec(sum(rows), across)
    return figure, [
        [figure.add_subplot(grid[sum(rows[:group]) * across + index]) for index in range(count)]
        for group, count in enumerate(counts)
    ]


def label_edges(figure: Figure, *, x: str, y: str) -> None:
    """Labels x under the lowest panel of each column, and y beside the first of each row."""
    lowest = {}
    for ax in figure.axes:
        place = ax.get_subplotspec()
        assert place is not None
        ax.set(xlabel="", ylabel=y if place.is_first_col() else "")
        lowest[place.colspan.start] = ax
    for ax in lowest.values():
        ax.set_xlabel(x)


def legend(figure: Figure, *axes: Axes) -> None:
    """The labels of `axes`, or of all, once, above the panels, in as many columns as fit."""
    entries = {
        label: handle
        for ax in axes or figure.axes
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    for rows in range(1, len(entries) + 1):
        columns = math.ceil(len(entries) / rows)
        made = figure.legend(entries.values(), entries, loc="outside upper center", ncols=columns)
        box = made.get_window_extent()
        if box.width <= 0.96 * figure.bbox.width or columns == 1:
            figure.set_figheight(figure.get_figheight() + box.height / figure.dpi)
            return
        made.remove()


def style(index: int, **others: Any) -> dict[str, Any]:
    """The colour and the marker of a series, with `others` of a line's properties."""
    others["marker"] = MARKERS[index % len(MARKERS)]
    return {"color": COLOURS[index % len(COLOURS)], **others}


def ordered_colours(values: Any) -> dict[Any, Any]:
    """Colours that darken as the values grow."""
    levels = sorted(set(values))
    shades = [0.8 * (1 - i / max(1, len(levels) - 1)) for i in range(len(levels))]
    return dict(zip(levels, map(mpl.colormaps["viridis"], shades), strict=True))


def band(ax: Axes, frame: pd.DataFrame, x: str, y: str, *, cover: float = 1.0, **line: Any) -> None:
    """The mean of `y` at each `x`, in a band that covers that share of the rows."""
    line |= {"errorbar": ("pi", 100 * cover), "err_kws": {"alpha": 0.22, "linewidth": 0}}
    xs, ys = frame[x].to_numpy(float), frame[y].to_numpy(float)
    sns.lineplot(x=xs, y=ys, ax=ax, legend=False, markeredgewidth=0, **line)
    own_seeds(ax, frame, x, y, line.get("linestyle", "-"))


def own_seeds(ax: Axes, frame: pd.DataFrame, x: str, y: str, dashes: Any = "-") -> None:
    """Picks out each seed that the user has added to recorded runs."""
    if len(added := added_to_the_record(frame)):
        for _, run in added.groupby("seed"):
            means = run.groupby(x)[y].mean()
            every = max(1, len(means) // 8)
            ax.plot(means, color=BLACK, linewidth=0.6, ls=dashes, marker="x", markevery=every)
        ax.plot([], [], "x", color=BLACK, label="Your seeds")


def shade(ax: Axes, rows: pd.DataFrame, x: str, ends: tuple[str, str], **fill: Any) -> None:
    """A band between the two columns `ends`."""
    fill = {"alpha": 0.22, "linewidth": 0} | fill
    ax.fill_between(rows[x], rows[ends[0]], rows[ends[1]], **fill)


def shows_diverged(draw: Callable[[pd.DataFrame], Drawing]) -> Callable[[pd.DataFrame], Drawing]:
    """Marks a figure that takes the diverged runs too, and keeps them out of its means itself."""
    vars(draw)["shows_diverged"] = True
    return draw


def until_diverged(ax: Axes, runs: pd.DataFrame, x: str, y: str, colour: Any = RED) -> None:
    """Each diverged run by itself, up to a cross at its last finite value."""
    lost = runs[runs["diverged"] & np.isfinite(runs[y])]
    for _, run in lost.groupby([name for name in ("run_key", "run") if name in lost]):
        ax.plot(run[x], run[y], "x-", color=colour, linewidth=0.5, markevery=[-1], label="Diverged")


def around(ax: Axes, runs: pd.DataFrame, measured: str, predicted: str, colour: str = BLUE) -> None:
    """The runs' mean and 90% band, under the prediction."""
    band(ax, runs, "step", measured, cover=0.9, color=colour, label="Simulated: mean, 90% band")
    curve, name = runs.drop_duplicates("step"), rf"Predicted, $\{predicted.title()}$"
    ax.plot(curve["step"], curve[predicted], "--", color=BLACK, linewidth=0.9, label=name)
    ax.set_xlabel("Step")


def log_ticks(ax: Axes, values: Any) -> None:
    """A logarithmic x axis, marked at `values` where they are few."""
    ax.set_xscale("log")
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


def log_axes(ax: Axes, values: Any, **labels: Any) -> None:
    """`log_ticks` and `log_y`, with the labels that `Axes.set` takes."""
    log_ticks(ax, values)
    log_y(ax)
    ax.set(**labels)


def seeds_note(frame: pd.DataFrame) -> str:
    """Says what the bands are."""
    seeds = frame["seed"].nunique()
    return f"Lines are means and bands are ranges over {seeds} seeds." if seeds > 1 else "One seed."


def power(symbol: str, decay: Any) -> str:
    """`symbol` = i^-decay, as mathtext."""
    return f"${symbol} = i^{{-{decay:g}}}$" if decay else f"${symbol} = 1$"


def literal(text: str) -> str:
    """A user's text, which matplotlib then does not take for mathematics or for a hidden label."""
    if isinstance(text, Label):  # Its formulas stay formulas.
        pieces = FORMULA.split(text)
        pieces[::2] = [piece.replace(r"\$", "$").replace("$", r"\$") for piece in pieces[::2]]
        text = "$".join(pieces)
    else:
        text = text.replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text


def _grid(count: int, columns: int, height: float) -> tuple[int, tuple[float, float]]:
    """The panels in a row, and the figure's size."""
    width, em = width_and_em()
    across = min(columns, max(int(width / (PANEL_EMS * em)), math.ceil(count / MOST_ROWS)))
    across = math.ceil(count / (down := math.ceil(count / across)))  # Four lie 2 + 2, not 3 + 1.
    tall = min(9 * em * height, max(16 * em, 0.8 * width / across))
    most = max(STACK_INCHES / down, LEAST_ROW_INCHES, 12 * em)
    return across, (width, down * min(tall, most))
