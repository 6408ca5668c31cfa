"""The exact risk between Chapter 2's bounds."""

import pandas as pd

from overparam.plots import theme

AVERAGING = {
    "all": "All iterates (Theorems 2.2.4, 2.2.6)",
    "tail": "Tail, s = N (Theorems 2.2.10, 2.2.11)",
}
PARTS = {"bias": "Bias (risk without label noise)", "variance": "Variance (from label noise)"}


def draw(frame: pd.DataFrame) -> theme.Drawing:
    figure, axes = theme.panels(2, 3, height=2.3)
    for row, (averaging, runs) in zip(axes, frame.groupby("averaging"), strict=True):
        for index, (decay, curves) in enumerate(runs.groupby("spectrum_decay")):
            own = theme.style(index)
            for ax, part in zip(row, PARTS, strict=False):
                c = curves[curves["part"] == part]
                ax.fill_between(
                    c["steps"], c["lower"], c["upper"], color=own["color"], alpha=0.08, linewidth=0
                )
                ax.plot(
                    c["steps"],
                    c["upper"],
                    "--",
                    c["steps"],
                    c["lower"],
                    ":",
                    color=own["color"],
                    linewidth=0.9,
                )
                ax.plot(c["steps"], c["exact"], **own, label=theme.power(r"\lambda_i", decay))
            row[2].plot(c["steps"], c["k_star"].clip(lower=0.5), **own)
        for ax, label in zip(row, [*PARTS.values(), "Effective dimension, $k^*$"], strict=True):
            theme.log_ticks(ax, c["steps"].iloc[::2])
            theme.log_y(ax)
            ax.set(xlabel="Iterates averaged, $N$", ylabel=label)
        row[1].set_title(AVERAGING[str(averaging)])
    for dash, label in (("--", "Upper bound"), (":", "Lower bound")):
        axes[0, 0].plot([], [], dash, color=theme.GREY, label=label)
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    first = frame.iloc[0]
    note = (
        f"Solid lines are exact. Gaussian data with d = {first['dimension']}, w*[i] = "
        f"i^-{first['target_decay']:g}, noise variance {first['noise_variance']:g} and the step "
        "size 1 / (6 tr H). Theorem 2.2.11 is in the form that its proof gives."
    )
    return theme.Drawing(figure, note)
