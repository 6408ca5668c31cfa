"""Ridge's sample size against SGD's, for each theorem of Chapter 3."""

import pandas as pd

from overparam.names import THEOREMS
from overparam.plots import theme

DATA = {"one_hot": "One-hot data", "gaussian": "Gaussian data"}


def draw(frame: pd.DataFrame) -> theme.Drawing:
    frame = frame.assign(ratio=frame["sgd_risk"] / frame["ridge_risk"])
    figure, axes = theme.panels(2, 2)
    for index, (theorem, rows) in enumerate(frame.groupby("theorem")):
        top, bottom = axes[:, list(DATA).index(rows["data_model"].iloc[0])]
        own, sizes = theme.style(index), rows.drop_duplicates("size")
        theme.band(top, rows, "n_sgd", "n_ridge_matching", **own, label=THEOREMS[str(theorem)])
        top.plot(sizes["n_sgd"], sizes["n_ridge"], "--", color=own["color"], linewidth=0.8)
        theme.band(bottom, rows, "size", "ratio", **own)
    for (top, bottom), (data, title) in zip(axes.T, DATA.items(), strict=True):
        top.set(
            title=title, xscale="log", xlabel="Samples for SGD", ylabel="Samples for ridge to match"
        )
        bottom.set(xlabel="The theorem's $N$", ylabel="SGD's risk / ridge's risk")
        bottom.axhline(1, color=theme.GREY, linewidth=0.5)
        theme.log_ticks(bottom, frame.loc[frame["data_model"] == data, "size"])
        theme.log_y(top)
        theme.log_y(bottom)
    figure.legend(loc="outside upper center", ncols=4)
    note = (
        "Both methods are tuned. Top: dashed lines are each theorem's pair of sample sizes, with "
        "hidden constants at 1. Bottom: the risks at those sizes; the theorems say that the ratio "
        f"stays bounded. {theme.seeds_note(frame)}"
    )
    edge = frame["at_edge"].sum()
    return theme.Drawing(
        figure, note + (f" {edge} of {len(frame)} runs were tuned to a grid's end." if edge else "")
    )
