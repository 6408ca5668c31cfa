"""The specification curve: each claim's statistic under each choice."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from overparam.drawing import theme
from overparam.review.claims import INCONCLUSIVE, NOT_REPRODUCED, NOT_TESTED, REPRODUCED

MARKS = {
    REPRODUCED: (theme.GREEN, "o"),
    INCONCLUSIVE: (theme.BLUE, "s"),
    NOT_REPRODUCED: (theme.RED, "X"),
}
ROW_INCHES = 0.19


def specification_curve(frame: pd.DataFrame) -> theme.Drawing:
    """One strip for each claim, on its own scale."""
    tested = frame[(frame["verdict"] != NOT_TESTED) & np.isfinite(frame["value"])]
    claims = [rows for _, rows in tested.groupby("claim", sort=False)]
    half = math.ceil(len(claims) / 2)
    figure, axes = theme.panels(1, 2)
    figure.set_figheight(ROW_INCHES * half * axes[0, 0].get_gridspec().nrows)
    for ax, own in zip(axes.flat, (claims[:half], claims[half:]), strict=True):
        ranges = [_strip(ax, row, rows) for row, rows in enumerate(own)]
        ax.set_yticks(range(len(own)), [rows["claim"].iloc[0] for rows in own], size="x-small")
        ax.set(xticks=[], xlim=(-0.08, 1.08), ylim=(half - 0.5, -0.5), frame_on=False)
        right = ax.secondary_yaxis("right")
        right.set_yticks(range(len(own)), ranges, size="x-small", color=theme.GREY)
        right.spines["right"].set_visible(False)
        for side in (ax, right):
            side.tick_params(length=0)
    for verdict, (colour, marker) in MARKS.items():
        ax.plot([], [], marker, color=colour, label=verdict.capitalize())
    ax.fill_between([], [], color=theme.GREEN, alpha=0.15, linewidth=0, label="Meets the criterion")
    theme.legend(figure)
    note = (
        "Each strip has one claim's statistic, with its 95% interval, under each choice: our "
        "defaults on top, then those of workflow/config/robustness.yaml. That file also gives each "
        "study's size; several are reduced. A strip has its own scale, and its range on the right."
    )
    return theme.Drawing(figure, note)


def _strip(ax: Axes, row: int, rows: pd.DataFrame) -> str:
    least, most = rows[["least", "most"]].iloc[0]
    ends = np.array([least, most, *rows["value"], *rows["low"], *rows["high"]])
    left, right = ends[np.isfinite(ends)].min(), ends[np.isfinite(ends)].max()

    def placed(values: object) -> np.ndarray:
        return ((np.asarray(values) - left) / ((right - left) or 1)).clip(-0.06, 1.06)

    ax.fill_between(
        placed([least, most]), row - 0.44, row + 0.44, color=theme.GREEN, alpha=0.15, lw=0
    )
    heights = row + np.linspace(-0.44, 0.44, len(rows) + 2)[1:-1]
    for height, (_, own) in zip(heights, rows.iterrows(), strict=True):
        colour, marker = MARKS[own["verdict"]]
        ax.plot(placed([own["low"], own["high"]]), [height] * 2, color=colour, linewidth=0.5)
        ax.plot(placed(own["value"]), height, marker, color=colour, markersize=2.2)
    return " to ".join(
        dict.fromkeys(f"{v + 0:.2g}" for v in (rows["value"].min(), rows["value"].max()))
    )
