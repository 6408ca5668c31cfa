"""Volterra Figure 2."""

import numpy as np
import pandas as pd

from overparam.plots import theme

CUT = "{percentile:g}th percentile"
SERIES = {
    "cifar": "Pixels, largest",
    "cifar_features": "Random features, largest",
    "mnist": "Pixels, largest",
    "mnist_cut": f"Pixels, {CUT}",
    "mnist_features_cut": f"Random features, {CUT}",
}


def draw(frame: pd.DataFrame) -> theme.Drawing:
    figure, axes = theme.panels(1, 2, height=3.4, sharey=True)
    for ax, (_, part) in zip(axes.flat, frame.groupby("dataset"), strict=True):
        for index, (series, rows) in enumerate(part.groupby("series")):
            first, own = rows.iloc[0], theme.style(index)
            slopes = f"{_slope(rows)} (published {first['paper_slope']:+.2f})"
            label = f"{SERIES[str(series)].format(percentile=first['percentile'])}: {slopes}"
            theme.band(ax, rows, "samples", "value", **own, label=label)
            points = rows.drop_duplicates("samples")
            ax.plot(
                points["samples"],
                points["paper_value"],
                ":",
                **own,
                markerfacecolor="white",
                linewidth=0.8,
            )
        n = points["samples"]
        ax.plot(n, n**-0.25, "--", color=theme.GREY, label="$n^{-1/4}$, the limit in Assumption 3")
        theme.log_ticks(ax, n)
        ax.set(title=first["data"], xlabel="Samples, $n$")
        ax.legend(loc="upper left", bbox_to_anchor=(-0.03, -0.2), fontsize=6.5)
    theme.log_y(axes[0, 0])
    axes[0, 0].set_ylabel("Off-diagonal entry of the resolvent")
    note = (
        f"Filled: ours, the mean and range of {frame['draw'].nunique()} draws "
        f"at z = {first['z']:g}; "
        "the legend gives log-log slopes. Hollow: the points published in Figure 2 of Paquette and "
        'Paquette, "High-dimensional Optimization".'
    )
    swapped = (
        "" if (frame["data"] == "CIFAR-5M").any() else " The paper uses CIFAR-5M, not CIFAR-10."
    )
    return theme.Drawing(figure, note + swapped)


def _slope(rows: pd.DataFrame) -> str:
    if rows["samples"].nunique() < 2:
        return "no slope"
    return f"{np.polyfit(np.log(rows['samples']), np.log(rows['value']), 1)[0]:+.2f}"
