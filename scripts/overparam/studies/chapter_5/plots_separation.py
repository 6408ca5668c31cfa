"""The figure of section 5.4."""

import pandas as pd
from matplotlib.axes import Axes

from overparam.drawing import theme

LINES = {
    "radius": "Stated radius",
    "logarithms": "Its logarithms alone",
    "least_radius": "Least radius",
}
SWEPT = {
    "margin": "Linear margin",
    "examples": "Points, $n$",
    "target_loss": r"Target loss, $\epsilon$",
}


def theory_separation(frame: pd.DataFrame) -> theme.Drawing:
    figure, panels = theme.facets(frame, "panel", "proposition", columns=3, height=2.3)
    for ax, rows in panels:
        swept = "target_loss"
        if rows["panel"].iloc[0] == "least radius":
            rows, swept = rows[rows["target_loss"] == rows["target_loss"].min()], "examples"
            if rows["margin"].any():
                rows, swept = rows[rows["examples"] == rows["examples"].max()], "margin"
        _radii(ax, rows, swept)
    theme.legend(figure)
    by_loss = frame[frame["panel"] != "least radius"].iloc[0]
    note = (
        f"Points of the unit sphere in {by_loss['dimension']} dimensions, with a linear margin, or "
        "with random labels for Proposition 5.4.6. Hidden constants are 1. The first three panels "
        f"are for the loss {frame['target_loss'].min():g}, and the margin is swept at the most "
        f"points. The last three have {by_loss['examples']} points, and a margin of "
        f"{by_loss['margin']:g} where there is one. {theme.seeds_note(frame)}"
    )
    return theme.Drawing(figure, note)


def _radii(ax: Axes, rows: pd.DataFrame, swept: str) -> None:
    for index, (column, label) in enumerate(LINES.items()):
        theme.band(ax, rows, swept, column, **theme.style(index), label=label)
    theme.log_ticks(ax, rows[swept])
    theme.log_y(ax)
    title = f"Proposition {rows['proposition'].iloc[0]}"
    ax.set(title=title, xlabel=SWEPT[swept], ylabel="Radius, $R$")
