"""Figures 6.1 and 6.2."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from overparam.drawing import theme
from overparam.drawing.optimizers import NAMES, optimizer_label, palette

SATURATED = 99.5  # The percentile of |weight| that is drawn at full intensity.
CURVES: dict[str, tuple[str, dict[str, Any]]] = {  # Each column's label and line.
    "feature_learning": (
        r"Feature learning, $\mathrm{max}_r \langle w_{1,r}, v \rangle$",
        {"linestyle": "-", "linewidth": 0.9},
    ),
    "noise_memorisation": (
        r"Noise memorisation, $\mathrm{min}_i\, \mathrm{max}_r \langle w_{1,r}, \xi_i \rangle$",
        {"linestyle": (0, (1, 1.5)), "linewidth": 1.1},
    ),
}


def fig_6_1(frame: pd.DataFrame) -> theme.Drawing:
    """The paper's two panels, from the first seed, and one for each optimiser of the user's."""
    first = frame.iloc[0]
    shown = frame[(frame["recipe"] == first["recipe"]) & (frame["seed"] == first["seed"])]
    runs = [run for _, run in shown.groupby("optimizer", sort=False)]
    figure, axes = theme.pictures(len(runs), across=2, lines=2)
    for ax, run in zip(axes, runs, strict=True):
        _filters(ax, run)
        ax.set_title(theme.literal(optimizer_label(run.iloc[0])))
    note = (
        f"AlexNet's 64 first-layer filters after {first['epochs']} epochs on {first['data']}, from "
        f"seed {first['seed']}. Each panel has its own scale; grey is zero."
    )
    return theme.Drawing(figure, note)


def every_pair(frame: pd.DataFrame) -> theme.Drawing:
    """All the AlexNets behind Figure 6.1's claims, with our measures of their noise."""
    runs = [run for _, run in frame.groupby(["recipe", "seed", "optimizer"], sort=False)]
    figure, axes = theme.pictures(len(runs), across=4, lines=6.5)
    for ax, run in zip(axes, runs, strict=True):
        _filters(ax, run)
        first = run.iloc[0]
        which = "second recipe" if first["recipe"] == "second_recipe" else f"seed {first['seed']}"
        ax.set_title(f"{theme.literal(optimizer_label(first))}, {which}")
        share = run["high_frequency_energy"].sum() / run["energy"].sum()
        flatness = np.average(run["flatness"], weights=run["learnt_energy"])
        ax.set_xlabel(
            f"High frequencies {share:.1%}\nStart kept {first['start_kept']:.0%}\n"
            f"Flatness {flatness:.2f}"
        )
    second = frame["recipe"] == "second_recipe"
    note = f"Table 6.1's recipe has {_rates(frame[~second])}. "
    if second.any():
        note += f"The second recipe has {_rates(frame[second])}. "
    note += (
        "High frequencies are the share of energy above 1/4 cycle per pixel; white noise has about "
        "80% there. Start kept is the coefficient of the random start in the filters. Flatness is "
        "the log spectral flatness without that start; white noise is near 0."
    )
    return theme.Drawing(figure, note)


def _filters(ax: Axes, run: pd.DataFrame) -> None:
    filters = np.stack(list(run["weights"])).reshape(8, 8, 3, 11, 11)
    shades = np.clip(0.5 + filters / (2 * np.percentile(np.abs(filters), SATURATED)), 0, 1)
    tiles = np.pad(shades, [(0, 0)] * 3 + [(0, 1)] * 2, constant_values=1)
    ax.imshow(tiles.transpose(0, 3, 1, 4, 2).reshape(96, 96, 3)[:-1, :-1], interpolation="none")
    ax.set(xticks=[], yticks=[], frame_on=False)


def _rates(frame: pd.DataFrame) -> str:
    """SGD's and Adam's learning rates and weight decays under one recipe, in words."""
    ours = frame[frame["optimizer"].isin(["sgd", "adam"])]
    runs = ours.groupby("optimizer")[["lr", "weight_decay"]].first().dropna()
    rates = (
        f"{NAMES[str(name)]} at {run['lr']:g} with a decay of {run['weight_decay']:g}"
        for name, run in runs.iterrows()
    )
    return ", and ".join(rates) or "rates that are not shown"


@theme.shows_diverged
def fig_6_2(frame: pd.DataFrame) -> theme.Drawing:
    colours = palette(frame["optimizer"])
    figure, [axes] = theme.packed([len(colours)], columns=3, least_ems=11, height=2.3)
    for ax, (name, colour) in zip(axes, colours.items(), strict=True):
        runs = frame[frame["optimizer"] == name]
        ax.axhline(0, color=theme.GREY, linewidth=0.5)
        for column, (_, line) in CURVES.items():
            for _, run in runs[~runs["diverged"]].groupby("seed"):
                ax.plot(run["iteration"], run[column], color=colour, alpha=0.85, **line)
            theme.until_diverged(ax, runs, "iteration", column, theme.BLACK)
        ax.set_title(theme.literal(optimizer_label(runs.iloc[0])))
    for label, line in CURVES.values():
        ax.plot([], [], color=theme.BLACK, label=label, **line)
    theme.label_edges(figure, x="Iteration", y="Inner product")
    theme.legend(figure)
    seeds = frame["seed"].nunique()
    return theme.Drawing(
        figure, f"One line for each of {seeds} seeds." if seeds > 1 else "One seed."
    )
