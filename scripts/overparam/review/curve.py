"""The figure of the test of robustness: the claims whose verdict depends on a choice."""

import math
import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from overparam.drawing import theme
from overparam.review.claims import INCONCLUSIVE, NOT_REPRODUCED, NOT_TESTED, REPRODUCED
from overparam.review.comparison import changes_the_verdict

MARKERS = {
    REPRODUCED: (theme.GREEN, "o"),
    INCONCLUSIVE: (theme.BLUE, "s"),
    NOT_REPRODUCED: (theme.RED, "X"),
}
COLUMN_EMS = 26  # The least width of a panel with its names, in font sizes.
SHOWN_IF_NONE_FLIPS = 4


def in_a_panel(frame: pd.DataFrame) -> pd.Series:
    """Whether each row is drawn: those of the claims that a choice flips, or else the first few."""
    claims = [rows for _, rows in _tested(frame).groupby("claim", sort=False)]
    flipping = [rows for rows in claims if changes_the_verdict(rows["verdict"])]
    drawn = [index for rows in flipping or claims[:SHOWN_IF_NONE_FLIPS] for index in rows.index]
    return frame.index.to_series().isin(drawn)


def _tested(frame: pd.DataFrame) -> pd.DataFrame:
    is_tested = (frame["verdict"] != NOT_TESTED) & np.isfinite(frame["value"])
    return frame[is_tested & frame.get("counted", True)]


def curves(frame: pd.DataFrame) -> theme.Drawing:
    """A specification curve for each claim that a choice flips: one named row for each choice."""
    drawn, claims = frame[in_a_panel(frame)], _tested(frame)["claim"].unique()
    shown = [rows for _, rows in drawn.groupby("claim", sort=False)]
    flipping = [rows for rows in shown if changes_the_verdict(rows["verdict"])]

    width, em = theme.width_and_em()
    across = 2 if width >= 2 * COLUMN_EMS * em else 1
    down = max(1, math.ceil(len(shown) / across))
    most_choices = max(map(len, shown), default=1)
    figure = Figure(figsize=(width, down * (1.5 * most_choices + 6) * em), layout="constrained")
    for index, rows in enumerate(shown):
        _panel(figure.add_subplot(down, across, 1 + index), rows)
    ax = figure.gca()
    for verdict, (colour, marker) in MARKERS.items():
        ax.plot([], [], marker, color=colour, label=verdict.capitalize())
    ax.fill_between([], [], color=theme.GREEN, alpha=0.15, linewidth=0, label="Meets the criterion")
    theme.legend(figure)

    which = f"The {len(flipping)} of {len(claims)} claims whose verdict changes with a choice"
    if not flipping:
        which = f"No choice changes the verdict of any of the {len(claims)} claims. The first few"
    note = (
        f"{which}: each one's statistic, with its 95% interval. One that meets the criterion is "
        "inconclusive if a control does too, or if none fails. A star marks a study at a reduced "
        "size, which workflow/config/robustness.yaml gives. The parquet has every claim. The "
        "verdicts also count our earlier choices and the full size, which are not drawn."
    )
    return theme.Drawing(figure, note, drawn if shown else None)


def _panel(ax: Axes, rows: pd.DataFrame) -> None:
    for height, (_, row) in enumerate(rows.iterrows()):
        colour, marker = MARKERS[row["verdict"]]
        ax.plot([row["low"], row["high"]], [height] * 2, color=colour, linewidth=0.9)
        ax.plot(row["value"], height, marker, color=colour)
    first = rows.iloc[0]
    limits = np.array([first["least"], first["most"]])
    ends = np.array([*ax.get_xlim(), *limits[np.isfinite(limits)]])
    left, right = ends.min() - 0.08 * np.ptp(ends), ends.max() + 0.08 * np.ptp(ends)
    ax.axvspan(*limits.clip(left, right), color=theme.GREEN, alpha=0.15, linewidth=0)
    names = [textwrap.fill(choice, 32) for choice in rows["choice"]]
    ax.set_yticks(range(len(rows)), names, size="small", linespacing=0.9)
    ax.xaxis.set_major_locator(MaxNLocator(4))
    ax.tick_params(axis="x", labelsize="small")
    ax.set(xlim=(left, right), ylim=(len(rows) - 0.4, -0.6))
    title = f"{first['place']}{'*' if first['size'] else ''}: {first['says']}"
    ax.set_title(textwrap.fill(title, 50), loc="right", size="small", weight="bold")
    is_slope = first["statistic"].startswith("log-log slope")
    ax.set_xlabel(
        "Log-log slope" if is_slope else textwrap.fill(first["statistic"], 36), size="small"
    )
