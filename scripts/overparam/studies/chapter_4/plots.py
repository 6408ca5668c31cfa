"""Figures 4.1 to 4.3, and the lemmas behind them."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from overparam.drawing import theme

DRAWN = np.unique(np.round(1.2 ** np.arange(100)))  # The iterations at which a curve is drawn.
LEMMAS = {
    "loss": ("Lemma 4.5.1", "Loss"),
    "last_ratio": ("Lemma 4.5.2, lower", "Last layer's gradient / order"),
    "largest_ratio": ("Lemma 4.5.2, upper", "Largest gradient / order"),
}


def fig_4_1(frame: pd.DataFrame) -> theme.Drawing:
    figure, panels = theme.facets(frame.sort_values("dataset", ascending=False), "dataset")
    for ax, part in panels:
        _trajectories(ax, part, "loss", theme.ordered_colours(frame["width"]))
        ax.axhline(part["common_loss"].iloc[0], color=theme.GREY, linewidth=0.5)
        ax.set(ylabel="Training loss", ylim=(0, None))
    theme.legend(figure)
    return theme.Drawing(figure, _note(frame))


def fig_4_2(frame: pd.DataFrame) -> theme.Drawing:
    return _two_readings(frame, "distance", r"Distance, $\mathrm{max}_l\, \|W_l - W_l^{(0)}\|_2$")


def fig_4_3(frame: pd.DataFrame) -> theme.Drawing:
    return _two_readings(frame, "activations_changed", "Share of activations changed")


def theory_gradients(frame: pd.DataFrame) -> theme.Drawing:
    figure, axes = theme.panels(1, 3)
    for ax, (column, (title, label)) in zip(axes.flat, LEMMAS.items(), strict=True):
        theme.band(ax, frame, "width", column, **theme.style(0))
        theme.log_ticks(ax, frame["width"])
        ax.set(title=title, xlabel="Width, $m$", ylabel=label, ylim=(0, None))
    first = frame.iloc[0]
    note = (
        f"At the start, with {first['depth']} hidden layers and {first['examples']} digits. "
        "Gradients are in the Frobenius norm, and their order is sqrt(m) times the mean of -l'. "
        f"The lemmas say that no curve tends to zero or grows with m. {theme.seeds_note(frame)}"
    )
    return theme.Drawing(figure, note)


def _two_readings(frame: pd.DataFrame, measure: str, label: str) -> theme.Drawing:
    """`measure` over time, and against the width at equal iterations and at equal loss."""
    parts = [part for _, part in frame.groupby("dataset")][::-1]
    figure, axes = theme.panels(2, len(parts))
    for (top, bottom), part in zip(axes.T, parts, strict=True):
        _trajectories(top, part, measure, theme.ordered_colours(frame["width"]))
        runs = part.drop_duplicates("run_key")
        readings = {
            "at_common_iteration": f"At equal iterations ({runs['common_iteration'].iloc[0]:,.0f})",
            "at_common_loss": f"At equal loss ({runs['common_loss'].iloc[0]:.2f})",
        }
        for index, (column, reading) in enumerate(readings.items()):
            theme.band(bottom, runs, "width", column, **theme.style(index), label=reading)
        theme.log_ticks(bottom, runs["width"])
        top.set(ylabel=label)
        bottom.set(title=top.get_title(), xlabel="Width", ylabel=label)
        bottom.set_ylim(0, 1.35 * bottom.get_ylim()[1])
        bottom.legend(loc="upper right", borderaxespad=0)
    theme.legend(figure, *axes[0])
    return theme.Drawing(figure, _note(frame))


def _trajectories(ax: Axes, part: pd.DataFrame, measure: str, colours: dict[Any, Any]) -> None:
    """`measure` against the iteration, for each width, as far as all its seeds ran."""
    for index, (width, runs) in enumerate(part.groupby("width")):
        seeds = runs.groupby("iteration")["seed"].transform("size")
        shared = runs[seeds == runs["seed"].nunique()]
        shared = shared[shared["iteration"].isin([*DRAWN, shared["iteration"].max()])]
        line = {"color": colours[width], "linestyle": theme.DASHES[index % 4]}
        theme.band(ax, shared, "iteration", measure, **line, label=f"Width {width}")
        point = runs.drop_duplicates("run_key")[["iterations_to_common_loss", "at_common_loss"]]
        ax.plot(*point.mean(), "o", color=line["color"], markeredgecolor="black", zorder=3)
    first = part.iloc[0]
    ax.set(title=f"{first['data']}, n = {first['examples']:,}", xlabel="Iteration", xscale="log")


def _note(frame: pd.DataFrame) -> str:
    return (
        f"{theme.seeds_note(frame)} Dots mark where the runs first reach a common loss. "
        f"Every run ends at a loss of {frame['final_loss'].max():.2g} or less."
    )
