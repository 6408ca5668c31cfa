"""Figure 4.1."""

import pandas as pd

from overparam.plots import descent, theme


def draw(frame: pd.DataFrame) -> theme.Drawing:
    parts, colours = descent.datasets(frame), theme.ordered_colours(frame["width"])
    figure, axes = theme.panels(1, len(parts), height=2.7)
    for ax, part in zip(axes.flat, parts, strict=True):
        descent.trajectories(ax, part, "loss", colours)
        ax.axhline(part["common_loss"].iloc[0], color=theme.GREY, linewidth=0.5)
        ax.set(ylabel="Training loss", ylim=(0, None))
    descent.legend(figure)
    marks = "Dots mark the mean iteration at the lowest loss that every run reached (grey line)."
    return theme.Drawing(figure, f"{theme.seeds_note(frame)} {marks}")
