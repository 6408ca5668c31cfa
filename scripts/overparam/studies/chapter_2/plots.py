"""Chapter 2's figures."""

import pandas as pd

from overparam.drawing import theme
from overparam.studies.chapter_2.names import SPECTRA

AVERAGING = {
    "all": "All iterates (Theorems 2.2.4, 2.2.6)",
    "tail": "Tail, s = N (Theorems 2.2.10, 2.2.11)",
}
PARTS = {"bias": "Bias (risk without label noise)", "variance": "Variance (from label noise)"}
FORMULAS = {  # The spectrum, and the stated rate.
    "two_level": (r"$s = N^{1/2}$, $d = N^{3/2}$", "$N^{-1/2}$"),
    "polynomial": (r"$\lambda_k = k^{-3/2}$", "$N^{-1/3}$"),
    "logarithmic": (r"$\lambda_k = k^{-1} \log^{-2}(k+1)$", r"$\log^{-2} N$"),
    "exponential": (r"$\lambda_k = e^{-k}$", r"$\log N \,/\, N$"),
}


def theory_bounds(frame: pd.DataFrame) -> theme.Drawing:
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


def theory_rates(frame: pd.DataFrame) -> theme.Drawing:
    figure, axes = theme.panels(2, 2, height=2.1)
    for ax, (case, (spectrum, rate)) in zip(axes.flat, FORMULAS.items(), strict=True):
        c = frame[frame["case"] == case]
        ax.plot(c["steps"], c["risk"], **theme.style(0), label="Exact risk")
        if case != "two_level":
            ax.plot(
                c["steps"],
                c["risk_longer"],
                "s",
                color=theme.RED,
                markersize=6,
                fillstyle="none",
                label="At 4 times d",
            )
        scaled = c["rate"] * (c["risk"] / c["rate"]).max()
        ax.plot(c["steps"], scaled, "--", color=theme.GREY, label=f"Stated rate, {rate}")
        theme.log_ticks(ax, c["steps"])
        theme.log_y(ax)
        ax.set(title=f"{SPECTRA[case]}: {spectrum}", xlabel="Samples, $N$", ylabel="Excess risk")
        ax.legend(loc="lower left")
    first = frame.iloc[0]
    note = (
        f"The average of all iterates, at the step size {first['step_size']:g}, with w*[k] = 1/k. "
        f"Infinite spectra are cut at d = {first['dimension']:,}. Each rate is scaled to touch the "
        "risk from above. The rates are upper bounds, so a faster decay agrees with them."
    )
    return theme.Drawing(figure, note)
