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
    figure, panels = theme.facets(frame, "dataset", height=2.6, sharey=True)
    for ax, dataset in panels:
        for series, rows in dataset.groupby("series"):
            label, index = SERIES[str(series)]
            look, means = (
                theme.style(index),
                rows.groupby("samples")[["value", "paper_value"]].mean(),
            )
            n = means.index
            ax.plot(n, means["value"], color=look["color"], linewidth=1.5)
            ax.plot(n, means["paper_value"], **look, linestyle="none", markerfacecolor="white")
            ax.plot([], [], **look, markerfacecolor="white", label=label)
        ax.plot(n, n**-0.25, "--", color=theme.GREY, linewidth=0.9, label="$n^{-1/4}$, the limit")
        theme.log_ticks(ax, n)
        ax.set(title=dataset["data"].iloc[0], xlabel="Samples, $n$", ylabel="Off-diagonal entry")
    theme.log_y(ax)
    theme.legend(figure)
    first = frame.iloc[0]
    z = complex(first["z"])
    fitted = ", and we fitted this one to the markers" if z == 1 + 1j else ""
    note = (
        f"Lines are our means over {frame['draw'].nunique()} draws, at z = {_written(z)}. The "
        f"paper gives no z{fitted}. Markers are the published points, read from Figure 2 of "
        'Paquette and Paquette, "High-dimensional Optimization". The percentile is the '
        f"{first['percentile']:g}th."
    )
    return theme.Drawing(figure, note)


def _written(z: complex) -> str:
    """As in mathematics: 1 + i, and not Python's 1+1j."""
    if not z.imag:
        return f"{z.real:g}"
    size = "" if abs(z.imag) == 1 else f"{abs(z.imag):g}"
    return f"{z.real:g} {'+' if z.imag > 0 else '-'} {size}i"
