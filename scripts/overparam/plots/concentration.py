"""Simulated runs around a prediction."""

import pandas as pd
from matplotlib.axes import Axes

from overparam.plots import theme


def around(
    ax: Axes, runs: pd.DataFrame, measured: str, predicted: str, colour: str = theme.BLUE
) -> None:
    """The runs' mean and 90% band, under the prediction."""
    theme.band(
        ax, runs, "step", measured, cover=0.9, color=colour, label="Simulated: mean, 90% band"
    )
    curve, name = runs.drop_duplicates("step"), rf"Predicted, $\{predicted.title()}$"
    ax.plot(curve["step"], curve[predicted], "--", color=theme.BLACK, linewidth=0.9, label=name)
    ax.set_xlabel("Step")


def settings_note(frame: pd.DataFrame) -> str:
    """The settings behind the bands."""
    s = frame.iloc[0]
    return (
        f"{frame['run'].nunique()} runs on one Gaussian problem for each n, with d/n = "
        f"{s['dimension'] / s['samples']:g}, momentum {s['momentum']:g}, step size "
        f"{s['step_size']:g} and batch fraction {s['batch_fraction']:g}."
    )
