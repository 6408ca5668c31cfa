"""Chapter 3's figures."""

import pandas as pd

from overparam.drawing import theme
from overparam.studies.chapter_3.names import THEOREMS

DATA = {"one_hot": "One-hot data", "gaussian": "Gaussian data"}


def fig_3_1(frame: pd.DataFrame) -> theme.Drawing:
    figure, panels = theme.facets(frame, "spectrum_decay", height=2.7, sharey=True)
    for ax, spectrum in panels:
        decay = spectrum["spectrum_decay"].iloc[0]
        for index, (target, curve) in enumerate(spectrum.groupby("target_decay")):
            n, appearance = curve["n_sgd"], theme.style(index)
            ax.fill_between(
                n,
                curve["n_ridge_low"],
                curve["n_ridge_high"],
                color=appearance["color"],
                alpha=0.22,
                linewidth=0,
            )
            ax.plot(n, curve["n_ridge"], color=appearance["color"])
            ax.plot(
                n,
                curve["n_ridge_simulated"],
                **appearance,
                linestyle="none",
                markerfacecolor="white",
            )
            ax.plot(
                [], [], **appearance, markerfacecolor="white", label=theme.power("w^*[i]", target)
            )
        ax.plot(n, n, color=theme.GREY, linestyle=":", label="Equal sizes")
        theme.log_ticks(ax, n)
        ax.set(title=theme.power(r"\lambda_i", decay), xlabel="Samples for SGD")
        ax.set_ylabel("Samples for ridge to match")
    theme.log_y(ax)
    theme.legend(figure)
    runs, flagged = frame["runs"].iloc[0], (frame["flag"] != "").sum()
    note = (
        f"Lines use SGD's exact risk; markers use the mean of {runs} simulated runs. Bands are 95% "
        f"intervals over ridge's {runs} draws. Step sizes and penalties are tuned."
    )
    left_out = f" Left out, at the edge of a grid: {flagged} points (see Table 3.1)."
    return theme.Drawing(figure, note + (left_out if flagged else ""))


def theory_inflation(frame: pd.DataFrame) -> theme.Drawing:
    frame = frame.assign(ratio=frame["sgd_risk"] / frame["ridge_risk"])
    figure, axes = theme.panels(2, 2)
    for index, (theorem, rows) in enumerate(frame.groupby("theorem")):
        top, bottom = axes[:, list(DATA).index(rows["data_model"].iloc[0])]
        appearance, sizes = theme.style(index), rows.drop_duplicates("size")
        theme.band(
            top, rows, "n_sgd", "n_ridge_matching", **appearance, label=THEOREMS[str(theorem)]
        )
        top.plot(sizes["n_sgd"], sizes["n_ridge"], "--", color=appearance["color"], linewidth=0.8)
        theme.band(bottom, rows, "size", "ratio", **appearance)
    for (top, bottom), (data, title) in zip(axes.T, DATA.items(), strict=True):
        top.set(
            title=title, xscale="log", xlabel="Samples for SGD", ylabel="Samples for ridge to match"
        )
        bottom.set(title=title, xlabel="The theorem's $N$", ylabel="SGD's risk / ridge's risk")
        bottom.axhline(1, color=theme.GREY, linewidth=0.5)
        theme.log_ticks(bottom, frame.loc[frame["data_model"] == data, "size"])
        theme.log_y(top)
        theme.log_y(bottom)
    theme.legend(figure)
    note = (
        "Both methods are tuned. Top: dashed lines are each theorem's pair of sample sizes, with "
        "hidden constants at 1. Bottom: the risks at those sizes; the theorems say that the ratio "
        f"stays bounded. {theme.seeds_note(frame)}"
    )
    edge = frame["at_edge"].sum()
    return theme.Drawing(
        figure, note + (f" {edge} of {len(frame)} runs were tuned to a grid's end." if edge else "")
    )
