"""Theorems 4 and 7 in use."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm

from overparam.names import METHODS
from overparam.plots import theme
from overparam.plots.concentration import around


def draw(frame: pd.DataFrame) -> theme.Drawing:
    figure, [[errors, distance], [digits, tuning]] = theme.panels(2, 2, height=2.5)
    gaussian, images, grid = (frame[frame["panel"] == p] for p in ("gaussian", "digits", "tuning"))

    gaps = gaussian.assign(gap=(gaussian["loss"] / gaussian["psi"] - 1).abs())
    worst = gaps.groupby(["series", "samples", "run"], as_index=False)[["gap"]].max()
    for index, (series, label) in enumerate(METHODS.items()):
        runs = worst[worst["series"] == series]
        theme.band(errors, runs, "samples", "gap", cover=0.5, **theme.style(index), label=label)
    theme.log_ticks(errors, worst["samples"])
    theme.log_y(errors)
    errors.set(
        title="Theorem 7: the error falls with n",
        xlabel="Samples, $n$",
        ylabel=r"$\mathrm{max}_t\, |L(x_t) / \Psi(t) - 1|$",
    )
    figure.legend(
        *errors.get_legend_handles_labels(), loc="outside upper center", ncols=5, columnspacing=1
    )

    n = gaussian["samples"].max()
    around(
        distance,
        gaussian[(gaussian["samples"] == n) & (gaussian["series"] == "momentum")],
        "statistic",
        "omega",
        theme.RED,
    )
    distance.set(
        title=f"Theorem 4: distance to the signal, n = {n:,}", ylabel=r"$\|x - \beta\|^2 / 2$"
    )

    around(digits, images, "loss", "psi", theme.RED)
    digits.set(title=f"MNIST parity, n = {images['samples'].max():,}", ylabel="Loss")
    distance.legend()
    digits.legend()

    _grid(tuning, grid)
    note = (
        f"{frame['run'].nunique()} runs each. Top left: means, and the middle half of the runs. "
        "The other panels use heavy-ball momentum. In the grid, blank cells diverge."
    )
    return theme.Drawing(figure, note)


def _grid(ax: Axes, runs: pd.DataFrame) -> None:
    cells = runs.groupby(["momentum", "step_size"])[["psi", "loss"]].mean()
    stable = ~runs.groupby(["momentum", "step_size"])["unstable"].any()
    table = cells["psi"].where(stable).unstack()
    if stable.any():
        bar = {"label": r"Final $\Psi$"}
        sns.heatmap(table, ax=ax, norm=LogNorm(), cmap="cividis", cbar_kws=bar)
    picks = {"psi": (r"Best by $\Psi$", "o", 11), "loss": ("Best simulated", "X", 6)}
    for column, (label, marker, size) in picks.items():
        row, position = divmod(int(cells[column].fillna(float("inf")).argmin()), table.shape[1])
        ax.plot(
            position + 0.5,
            row + 0.5,
            marker,
            markersize=size,
            color="white",
            markeredgecolor="black",
            label=label,
        )
    ax.grid(False)
    ax.tick_params(axis="y", rotation=0)
    ax.set(xlabel=r"Step size, $\gamma$", ylabel=r"Momentum, $\Delta$")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 0.98), ncols=2, markerscale=0.8)
