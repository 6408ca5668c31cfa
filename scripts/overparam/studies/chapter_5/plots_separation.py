"""The figure of section 5.4."""

import pandas as pd
from matplotlib.axes import Axes

from overparam.drawing import theme


def theory_separation(frame: pd.DataFrame) -> theme.Drawing:
    figure, panels = theme.facets(frame, "panel", "proposition", columns=3, height=2.3)
    for ax, rows in panels:
        draw = _least_radius if rows["panel"].iloc[0] == "least radius" else _loss_at_radius
        draw(ax, rows)
        ax.set_title(f"Proposition {rows['proposition'].iloc[0]}")
    theme.legend(figure)
    stated = frame[frame["panel"] == "stated radius"].iloc[0]
    note = (
        f"Points of the unit sphere in {stated['dimension']} dimensions, with a linear margin, or "
        "with random labels for Proposition 5.4.6. Hidden constants are 1. Radii are for the "
        f"loss {frame['target_loss'].min():g}, and against the margin for the most points. Losses "
        f"are for {stated['examples']} points and a margin of {stated['margin']:g}; their solver "
        f"stops early, so they are upper bounds. {theme.seeds_note(frame)}"
    )
    return theme.Drawing(figure, note)


def _least_radius(ax: Axes, rows: pd.DataFrame) -> None:
    rows = rows[rows["target_loss"] == rows["target_loss"].min()]
    swept, label = "examples", "Points, $n$"
    if rows["margin"].any():
        rows = rows[rows["examples"] == rows["examples"].max()]
        swept, label = "margin", "Linear margin"
    theme.band(ax, rows, swept, "radius", **theme.style(0), label="Stated radius")
    theme.band(ax, rows, swept, "logarithms", **theme.style(1), label="Its logarithms alone")
    theme.band(ax, rows, swept, "least_radius", **theme.style(2), label="Least radius")
    theme.log_ticks(ax, rows[swept])
    theme.log_y(ax)
    ax.set(xlabel=label, ylabel="Radius, $R$")


def _loss_at_radius(ax: Axes, rows: pd.DataFrame) -> None:
    theme.band(ax, rows, "target_loss", "ntrf_loss", **theme.style(0), label="Stated radius")
    theme.band(
        ax, rows, "target_loss", "wrong_ntrf_loss", **theme.style(1), label="Its logarithms alone"
    )
    targets = rows["target_loss"].unique()
    ax.plot(targets, targets, "--", color=theme.GREY, label="The target")
    theme.log_ticks(ax, targets)
    ax.set(xlabel=r"Target loss, $\epsilon$", ylabel="Loss at that radius", yscale="log")
