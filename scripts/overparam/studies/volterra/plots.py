"""The Volterra paper's figures."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm

from overparam.drawing import theme
from overparam.studies.volterra.names import METHODS

CUT = "{percentile:g}th percentile"
SERIES = {
    "cifar": "Pixels, largest",
    "cifar_features": "Random features, largest",
    "mnist": "Pixels, largest",
    "mnist_cut": f"Pixels, {CUT}",
    "mnist_features_cut": f"Random features, {CUT}",
}


def volterra_fig_1(frame: pd.DataFrame) -> theme.Drawing:
    methods, sizes = sorted(frame["method"].unique()), sorted(frame["samples"].unique())
    figure, axes = theme.panels(len(methods), len(sizes), height=2.0, sharey="row")
    for (method, n), runs in frame.groupby(["method", "samples"]):
        ax = axes[methods.index(method), sizes.index(n)]
        theme.around(ax, runs, "loss", "psi")
        ax.set_title(f"{METHODS[str(method)]}, n = {n:,}")
    for first in axes[:, 0]:
        first.set_ylabel(r"Loss, $\|Ax - b\|^2 / 2$")
        theme.log_y(first)
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return theme.Drawing(figure, _settings_note(frame))


def volterra_fig_2(frame: pd.DataFrame) -> theme.Drawing:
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


def volterra_fig_3(frame: pd.DataFrame) -> theme.Drawing:
    d = frame["dimension"]
    scaled = frame.assign(statistic=d * frame["statistic"], omega=d * frame["omega"])
    figure, axes = theme.panels(1, frame["samples"].nunique(), height=2.5, sharey=True)
    for ax, (n, runs) in zip(axes.flat, scaled.groupby("samples"), strict=True):
        theme.around(ax, runs, "statistic", "omega")
        ax.set_title(f"Heavy-ball momentum, n = {n:,}")
    axes[0, 0].set_ylabel(r"Population risk $\times\, d$")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return theme.Drawing(
        figure, f"{_settings_note(frame)} The risk is of order 1/d, so it is scaled."
    )


def theory_volterra(frame: pd.DataFrame) -> theme.Drawing:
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
    theme.around(
        distance,
        gaussian[(gaussian["samples"] == n) & (gaussian["series"] == "momentum")],
        "statistic",
        "omega",
        theme.RED,
    )
    distance.set(
        title=f"Theorem 4: distance to the signal, n = {n:,}", ylabel=r"$\|x - \beta\|^2 / 2$"
    )

    theme.around(digits, images, "loss", "psi", theme.RED)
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


def _settings_note(frame: pd.DataFrame) -> str:
    """The settings behind the bands, as they ran."""
    s, sizes = frame.iloc[0], frame.drop_duplicates("samples")
    ratios, fractions = (
        " or ".join(dict.fromkeys(f"{value:.4g}" for value in values))
        for values in (sizes["dimension"] / sizes["samples"], sizes["batch_fraction"])
    )
    return (
        f"{frame['run'].nunique()} runs on one Gaussian problem for each n, with d/n = {ratios}, "
        f"momentum {s['momentum']:g}, step size {s['step_size']:g} and batch fraction {fractions}."
    )
