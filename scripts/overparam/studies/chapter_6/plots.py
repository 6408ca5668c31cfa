"""Chapter 6's figures."""

import numpy as np
import pandas as pd

from overparam.drawing import theme
from overparam.drawing.theme import Drawing, panels
from overparam.studies.chapter_6.names import OPTIMIZERS

SATURATED = 99.5  # The percentile of |weight| that is drawn at full intensity.
CURVES = {
    "feature_learning": r"Feature learning, $\mathrm{max}_r \langle w_{1,r}, v \rangle$",
    "noise_memorisation": r"Noise memorisation, "
    r"$\mathrm{min}_i\, \mathrm{max}_r \langle w_{1,r}, \xi_i \rangle$",
}
MODELS = {"linear": "Linear model", "cnn": "CNN"}
SWEEPS = {
    "batch_size": "Batch size",
    "feature_noise": r"Feature noise, $\alpha$",
    "penalty": r"Weight decay, $\lambda$",
}


def fig_6_1(frame: pd.DataFrame) -> Drawing:
    figure, axes = panels(1, frame["optimizer"].nunique(), height=3.8)
    for ax, (optimizer, run) in zip(axes.flat, frame.groupby("optimizer"), strict=True):
        filters = np.stack(list(run["weights"])).reshape(8, 8, 3, 11, 11)
        shades = np.clip(0.5 + filters / (2 * np.percentile(np.abs(filters), SATURATED)), 0, 1)
        tiles = np.pad(shades, [(0, 0)] * 3 + [(0, 1)] * 2, constant_values=1)
        ax.imshow(tiles.transpose(0, 3, 1, 4, 2).reshape(96, 96, 3)[:-1, :-1], interpolation="none")
        share = run["high_frequency_energy"].sum() / run["energy"].sum()
        ax.set_title(f"{OPTIMIZERS[str(optimizer)]}: {share:.1%} of the energy at high frequencies")
        ax.set_axis_off()
    first = frame.iloc[0]
    note = (
        f"AlexNet's 64 first-layer filters after {first['epochs']} epochs. "
        f"Data: {first['data']}. Each "
        "panel has one scale, with grey at zero. High means above 1/4 cycle per pixel; white noise "
        "has about 80% there."
    )
    return Drawing(figure, note)


def fig_6_2(frame: pd.DataFrame) -> theme.Drawing:
    figure, axes = theme.panels(1, frame["optimizer"].nunique(), height=2.7)
    for ax, (optimizer, runs) in zip(axes.flat, frame.groupby("optimizer"), strict=True):
        ax.axhline(0, color=theme.GREY, linewidth=0.5)
        for (column, label), colour, dash in zip(
            CURVES.items(), theme.COLOURS, theme.DASHES, strict=False
        ):
            theme.band(ax, runs, "iteration", column, color=colour, linestyle=dash, label=label)
        ax.set(title=OPTIMIZERS[str(optimizer)], xlabel="Iteration", ylabel="Inner product")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return theme.Drawing(figure, theme.seeds_note(frame))


def theory_convex(frame: pd.DataFrame) -> theme.Drawing:
    figure, [[gradient, distance, errors]] = theme.panels(1, 3, height=2.5)
    for offset, (optimizer, runs) in zip((-0.14, 0.14), frame.groupby("optimizer"), strict=False):
        own, linear = theme.OPTIMIZER_STYLES[str(optimizer)], runs[runs["model"] == "linear"]
        line = {
            "color": own["color"],
            "linestyle": "-" if optimizer == "gd" else "--",
            "linewidth": 0.8,
        }
        for _, run in linear.groupby("seed"):
            gradient.plot(run["iteration"], run["gradient_norm"], **line)
            distance.plot(run["iteration"], run["distance"], **line)
        ends = runs.drop_duplicates(["model", "seed"])
        positions = ends["model"].map(list(MODELS).index) + offset
        errors.plot(
            positions, ends["test_error"], **own, linestyle="none", fillstyle="none", markersize=5
        )
        errors.plot([], [], **own | line, fillstyle="none", label=OPTIMIZERS[str(optimizer)])
    for ax, label in (
        (gradient, "Gradient norm"),
        (distance, "Relative distance to the other's end"),
    ):
        ax.set(title="Linear model", xlabel="Iteration", ylabel=label, xscale="log", yscale="log")
    errors.set_xticks([0, 1], MODELS.values())
    errors.set(
        title="At the end", xlabel="Model", ylabel="Test error", xlim=(-0.5, 1.5), ylim=(-0.04, 1)
    )
    figure.legend(loc="outside upper center", ncols=2)
    note = (
        f"One line or marker for each of {frame['seed'].nunique()} seeds. The linear model is "
        "penalised logistic regression on the sum of the two patches. "
        "The CNN's runs are Table 6.2's."
    )
    return theme.Drawing(figure, note)


def theory_adam_sweep(frame: pd.DataFrame) -> theme.Drawing:
    figure, axes = theme.panels(1, 3, height=2.6, sharey=True)
    for ax, (swept, label) in zip(axes.flat, SWEEPS.items(), strict=True):
        sweep = frame[frame["swept"] == swept]
        values = sorted(sweep["value"].unique())
        for index, (optimizer, own) in enumerate(theme.OPTIMIZER_STYLES.items()):
            runs = sweep[sweep["optimizer"] == optimizer]
            runs = runs.assign(position=runs["value"].map(values.index) + 0.05 * (index - 1.5))
            theme.band(ax, runs, "position", "test_error", **own, label=OPTIMIZERS[optimizer])
        ax.axhline(0.5, color=theme.GREY, linestyle=":", linewidth=0.8, label="Guessing")
        ax.set_xticks(range(len(values)), [f"{value:g}" for value in values])
        ax.set(xlabel=label, ylim=(-0.04, 1.04))
    axes[0, 0].set_ylabel("Test error")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=5)
    note = (
        f"Each panel varies one setting of Table 6.2, over {frame['iterations'].iloc[0]:,} "
        "iterations. Values are evenly spaced, and optimisers are set slightly apart. "
        f"{theme.seeds_note(frame)}"
    )
    return theme.Drawing(figure, note)
