"""Figures 4.1 to 4.3."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from overparam.drawing import theme
from overparam.drawing.theme import Drawing


def fig_4_1(frame: pd.DataFrame) -> theme.Drawing:
    parts, colours = datasets(frame), theme.ordered_colours(frame["width"])
    figure, axes = theme.panels(1, len(parts), height=2.7)
    for ax, part in zip(axes.flat, parts, strict=True):
        trajectories(ax, part, "loss", colours)
        ax.axhline(part["common_loss"].iloc[0], color=theme.GREY, linewidth=0.5)
        ax.set(ylabel="Training loss", ylim=(0, None))
    legend(figure)
    marks = "Dots mark the mean iteration at the lowest loss that every run reached (grey line)."
    return theme.Drawing(figure, f"{theme.seeds_note(frame)} {marks}")


def fig_4_2(frame: pd.DataFrame) -> Drawing:
    return two_readings(frame, "distance", r"Distance, $\mathrm{max}_l\, \|W_l - W_l^{(0)}\|_2$")


def fig_4_3(frame: pd.DataFrame) -> Drawing:
    return two_readings(frame, "activations_changed", "Share of activations changed")


def datasets(frame: pd.DataFrame) -> list[pd.DataFrame]:
    """MNIST's rows, then CIFAR-10's."""
    return [part for _, part in frame.groupby("dataset")][::-1]


def trajectories(ax: Axes, part: pd.DataFrame, measure: str, colours: dict[int, Any]) -> None:
    """`measure` against the iteration, for each width, as far as all its seeds ran."""
    for index, (width, runs) in enumerate(part.groupby("width")):
        seeds = runs.groupby("iteration")["seed"].transform("size")
        shared = runs[(seeds == runs["seed"].nunique()) & (runs["iteration"] > 0)]
        line = {"color": colours[width], "linestyle": theme.DASHES[index % 4]}  # type: ignore[index]
        theme.band(ax, shared, "iteration", measure, **line, label=f"Width {width}")
        point = runs.drop_duplicates("run_key")[["iterations_to_common_loss", "at_common_loss"]]
        ax.plot(*point.mean(), "o", color=line["color"], markeredgecolor="black", zorder=3)
    first = part.iloc[0]
    ax.set(title=f"{first['data']}, n = {first['examples']:,}", xlabel="Iteration", xscale="log")


def legend(figure: Figure) -> None:
    """The widths, once, above the panels."""
    entries = {
        label: line
        for ax in figure.axes
        for line, label in zip(*ax.get_legend_handles_labels(), strict=True)
        if label.startswith("Width")
    }
    figure.legend(entries.values(), entries.keys(), loc="outside upper center", ncols=6)


def two_readings(frame: pd.DataFrame, measure: str, label: str) -> Drawing:
    """`measure` over time, and against the width at equal iterations and at equal loss."""
    parts, colours = datasets(frame), theme.ordered_colours(frame["width"])
    figure, axes = theme.panels(2, len(parts))
    for (top, bottom), part in zip(axes.T, parts, strict=True):
        trajectories(top, part, measure, colours)
        runs = part.drop_duplicates("run_key")
        readings = {
            "at_common_iteration": f"At equal iterations ({runs['common_iteration'].iloc[0]:.0f})",
            "at_common_loss": f"At equal loss ({runs['common_loss'].iloc[0]:.2f})",
        }
        for index, (column, reading) in enumerate(readings.items()):
            theme.band(bottom, runs, "width", column, **theme.style(index), label=reading)
        theme.log_ticks(bottom, runs["width"])
        top.set(ylabel=label)
        bottom.set(xlabel="Width", ylabel=label, ylim=(0, 1.3 * bottom.get_ylim()[1]))
        bottom.legend(loc="upper right")
    legend(figure)
    reading = 'Dots mark the lowest loss that every run reached: our reading of "converge".'
    return Drawing(figure, f"{theme.seeds_note(frame)} {reading}")
