"""Figures 4.1 to 4.3, and the lemmas behind them."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from overparam.drawing import theme
from overparam.studies.chapter_4.rises import size_of_the_rises

# A curve is drawn at the iterations of `train.MEASURED`, each this many times the one before.
SPACING = 1.2
DRAWN = np.unique(np.round(SPACING ** np.arange(100)))
READINGS = {
    "at_common_iteration": "At equal iterations ({common_iteration:,.0f})",
    "at_common_loss": "At equal loss ({common_loss:.2f})",
}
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
    note = _note(frame)
    if rises := size_of_the_rises(frame):
        note += f" The iterations drawn are {SPACING - 1:.0%} apart, and so miss short spikes."
        note += f" {rises}"
    return theme.Drawing(figure, note)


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
        to_target = part[part["for_equal_loss"]]
        if len(to_target):  # They may all have diverged.
            _trajectories(top, to_target, measure, theme.ordered_colours(frame["width"]))
        for index, (column, reading) in enumerate(READINGS.items()):
            runs = part.dropna(subset=column).drop_duplicates("run_key")
            if len(runs):
                name = reading.format(**runs.iloc[0])
                if part["examples"].nunique() > 1:
                    name += f", n = {runs['examples'].iloc[0]:,}"
                theme.band(bottom, runs, "width", column, **theme.style(index), label=name)
        theme.log_ticks(bottom, part["width"])
        top.set(ylabel=label)
        bottom.set(title=_title(part), xlabel="Width", ylabel=label)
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
    ax.set(title=_title(part), xlabel="Iteration", xscale="log")


def _title(part: pd.DataFrame) -> str:
    """The data set, and its size if all runs have the same."""
    first = part.iloc[0]
    if part["examples"].nunique() > 1:
        return str(first["data"])
    return f"{first['data']}, n = {first['examples']:,}"


def _note(frame: pd.DataFrame) -> str:
    return (
        f"{theme.seeds_note(frame)} A line ends when the first of its runs does. "
        "Dots mark where the runs first reach a common loss, on average. "
        f"Every run ends at a loss of {frame['final_loss'].max():.2g} or less."
    )
