"""Volterra Figure 2."""

import pandas as pd

from overparam.drawing import theme

SERIES = {
    "cifar": ("Pixels, largest", 0),
    "cifar_features": ("Random features, largest", 1),
    "mnist": ("Pixels, largest", 0),
    "mnist_cut": ("Pixels, at the percentile", 2),
    "mnist_features_cut": ("Random features, at the percentile", 3),
}


def volterra_fig_2(frame: pd.DataFrame) -> theme.Drawing:
    first = frame.iloc[0]
    readings = {"contour_value": "over the contour", "value": f"at z = {first['z']}"}
    readings = {column: text for column, text in readings.items() if frame[column].notna().any()}
    figure, axes = theme.panels(len(readings), 2, height=2.4)
    for row, (column, reading) in zip(axes, readings.items(), strict=True):
        for ax, (_, dataset) in zip(row, frame.groupby("dataset"), strict=False):
            for series, rows in dataset.groupby("series"):
                label, index = SERIES[str(series)]
                theme.band(ax, rows, "samples", column, **theme.style(index), label=label)
                points = rows.drop_duplicates("samples")
                if column == "value":
                    hollow = theme.style(index) | {"markerfacecolor": "white", "linewidth": 0.8}
                    ax.plot(points["samples"], points["paper_value"], ":", **hollow)
            n = points["samples"]
            ax.plot(n, n**-0.25, "--", color=theme.GREY, label="$n^{-1/4}$, the limit")
            theme.log_ticks(ax, n)
            theme.log_y(ax)
            ax.set(title=f"{dataset['data'].iloc[0]}, {reading}", xlabel="Samples, $n$")
            ax.set_ylabel("Off-diagonal entry")
    ax.plot([], [], ":o", color=theme.GREY, markerfacecolor="white", label="Published")
    theme.legend(figure)
    fitted = ", which we fitted to the published points," if str(first["z"]) == "1+1j" else ""
    norm = ""
    if "contour_value" in readings:
        norm = f"Over Assumption 3's contour, A has the norm {first['contour_norm']:g}. "
    note = (
        f"The mean and range of {frame['draw'].nunique()} draws; the percentile is the "
        f"{first['percentile']:g}th. {norm}The single z{fitted} is not the paper's statement. The "
        "published points were read from a sister paper: Figure 2 of Paquette and Paquette, "
        '"High-dimensional Optimization".'
    )
    return theme.Drawing(figure, note)
