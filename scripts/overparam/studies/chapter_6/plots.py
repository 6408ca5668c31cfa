"""Figures 6.1 and 6.2."""

from typing import Any

import numpy as np
import pandas as pd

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
RECIPES = {
    "table_6_1": "Table 6.1's recipe",
    "second_recipe": "second recipe",
    "fresh_seed": "fresh seed",
}


def fig_6_1(frame: pd.DataFrame) -> theme.Drawing:
    runs = [run for _, run in frame.groupby(["recipe", "optimizer"], sort=False)]
    figure, axes = theme.pictures(len(runs))
    for ax, run in zip(axes, runs, strict=True):
        first, filters = run.iloc[0], np.stack(list(run["weights"])).reshape(8, 8, 3, 11, 11)
        shades = np.clip(0.5 + filters / (2 * np.percentile(np.abs(filters), SATURATED)), 0, 1)
        tiles = np.pad(shades, [(0, 0)] * 3 + [(0, 1)] * 2, constant_values=1)
        ax.imshow(tiles.transpose(0, 3, 1, 4, 2).reshape(96, 96, 3)[:-1, :-1], interpolation="none")
        share = run["high_frequency_energy"].sum() / run["energy"].sum()
        ax.set_title(f"{theme.literal(optimizer_label(first))}, {RECIPES[first['recipe']]}")
        flatness = np.average(run["flatness"], weights=run["learnt_energy"])
        ax.set_xlabel(
            f"High frequencies {share:.1%}\nStart kept {first['start_kept']:.0%}\n"
            f"Flatness {flatness:.2f}"
        )
        ax.set(xticks=[], yticks=[], frame_on=False)
    fresh = ""
    if "fresh_seed" in set(frame["recipe"]):
        fresh = " The fresh seed has Table 6.1's rates, and only its pair tests the claim."
    note = (
        f"AlexNet's 64 first-layer filters after {first['epochs']} epochs. Data: {first['data']}. "
        f"Table 6.1's recipe: {_rates(frame, 'table_6_1')}. "
        f"The second recipe: {_rates(frame, 'second_recipe')}.{fresh} Each panel has one scale, "
        "with grey at zero. High frequencies are the share of energy above 1/4 cycle per pixel; "
        "white noise has about 80% there. Start kept is the coefficient of the random start in the "
        "filters. Flatness is the log spectral flatness without that start; white noise is near 0."
    )
    return theme.Drawing(figure, note)


def _rates(frame: pd.DataFrame, recipe: str) -> str:
    """SGD's and Adam's learning rates and weight decays under one recipe, in words."""
    ours = frame[(frame["recipe"] == recipe) & frame["optimizer"].isin(["sgd", "adam"])]
    runs = ours.groupby("optimizer")[["lr", "weight_decay"]].first().dropna()
    rates = (
        f"{NAMES[str(name)]} at {run['lr']:g} with a decay of {run['weight_decay']:g}"
        for name, run in runs.iterrows()
    )
    return "; ".join(rates) or "not shown"


def fig_6_2(frame: pd.DataFrame) -> theme.Drawing:
    colours = palette(frame["optimizer"])
    figure, [axes] = theme.packed([len(colours)], columns=3, least_ems=11, height=2.3)
    for ax, (name, colour) in zip(axes, colours.items(), strict=True):
        runs = frame[frame["optimizer"] == name]
        ax.axhline(0, color=theme.GREY, linewidth=0.5)
        for column, (_, line) in CURVES.items():
            curves = runs.pivot(index="iteration", columns="seed", values=column)
            ax.plot(curves, color=colour, alpha=0.85, **line)
        ax.set_title(theme.literal(optimizer_label(runs.iloc[0])))
    for label, line in CURVES.values():
        ax.plot([], [], color=theme.BLACK, label=label, **line)
    theme.label_edges(figure, x="Iteration", y="Inner product")
    theme.legend(figure)
    seeds = frame["seed"].nunique()
    return theme.Drawing(
        figure, f"One line for each of {seeds} seeds." if seeds > 1 else "One seed."
    )
