"""Volterra Figure 3."""

import pandas as pd

from overparam.plots import theme
from overparam.plots.concentration import around, settings_note


def draw(frame: pd.DataFrame) -> theme.Drawing:
    d = frame["dimension"]
    scaled = frame.assign(statistic=d * frame["statistic"], omega=d * frame["omega"])
    figure, axes = theme.panels(1, frame["samples"].nunique(), height=2.5, sharey=True)
    for ax, (n, runs) in zip(axes.flat, scaled.groupby("samples"), strict=True):
        around(ax, runs, "statistic", "omega")
        ax.set_title(f"Heavy-ball momentum, n = {n:,}")
    axes[0, 0].set_ylabel(r"Population risk $\times\, d$")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return theme.Drawing(
        figure, f"{settings_note(frame)} The risk is of order 1/d, so it is scaled."
    )
