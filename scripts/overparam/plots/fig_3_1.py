"""Figure 3.1."""

import pandas as pd

from overparam.plots.theme import GREY, Drawing, log_ticks, log_y, panels, power, style


def draw(frame: pd.DataFrame) -> Drawing:
    figure, axes = panels(1, frame["spectrum_decay"].nunique(), height=2.8, sharey=True)
    for ax, (decay, spectrum) in zip(axes.flat, frame.groupby("spectrum_decay"), strict=True):
        for index, (target, curve) in enumerate(spectrum.groupby("target_decay")):
            n, own = curve["n_sgd"], style(index)
            ax.fill_between(
                n,
                curve["n_ridge_low"],
                curve["n_ridge_high"],
                color=own["color"],
                alpha=0.22,
                linewidth=0,
            )
            ax.plot(n, curve["n_ridge"], color=own["color"])
            ax.plot(n, curve["n_ridge_simulated"], **own, linestyle="none", markerfacecolor="white")
            ax.plot([], [], **own, markerfacecolor="white", label=power("w^*[i]", target))
        ax.plot(n, n, color=GREY, linestyle=":", label="Equal sizes")
        log_ticks(ax, n)
        ax.set(title=power(r"\lambda_i", decay), xlabel="Samples for SGD")
    log_y(axes[0, 0])
    axes[0, 0].set_ylabel("Samples for ridge to reach the same risk")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    runs, flagged = frame["runs"].iloc[0], (frame["flag"] != "").sum()
    note = (
        f"Lines use SGD's exact risk; markers use the mean of {runs} simulated runs. Bands are 95% "
        f"intervals over ridge's {runs} draws. Step sizes and penalties are tuned."
    )
    left_out = f" Left out, at the edge of a grid: {flagged} points (see Table 3.1)."
    return Drawing(figure, note + (left_out if flagged else ""))
