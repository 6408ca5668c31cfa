"""The four spectra of Corollary 2.2.9."""

import pandas as pd

from overparam.names import SPECTRA
from overparam.plots import theme

FORMULAS = {  # The spectrum, and the stated rate.
    "two_level": (r"$s = N^{1/2}$, $d = N^{3/2}$", "$N^{-1/2}$"),
    "polynomial": (r"$\lambda_k = k^{-3/2}$", "$N^{-1/3}$"),
    "logarithmic": (r"$\lambda_k = k^{-1} \log^{-2}(k+1)$", r"$\log^{-2} N$"),
    "exponential": (r"$\lambda_k = e^{-k}$", r"$\log N \,/\, N$"),
}


def draw(frame: pd.DataFrame) -> theme.Drawing:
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
