"""Volterra Figure 1."""

import pandas as pd

from overparam.names import METHODS
from overparam.plots import theme
from overparam.plots.concentration import around, settings_note


def draw(frame: pd.DataFrame) -> theme.Drawing:
    methods, sizes = sorted(frame["method"].unique()), sorted(frame["samples"].unique())
    figure, axes = theme.panels(len(methods), len(sizes), height=2.0, sharey="row")
    for (method, n), runs in frame.groupby(["method", "samples"]):
        ax = axes[methods.index(method), sizes.index(n)]
        around(ax, runs, "loss", "psi")
        ax.set_title(f"{METHODS[str(method)]}, n = {n:,}")
    for first in axes[:, 0]:
        first.set_ylabel(r"Loss, $\|Ax - b\|^2 / 2$")
        theme.log_y(first)
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return theme.Drawing(figure, settings_note(frame))
