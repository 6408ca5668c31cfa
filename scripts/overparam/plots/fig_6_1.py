"""Figure 6.1."""

import numpy as np
import pandas as pd

from overparam.names import OPTIMIZERS
from overparam.plots.theme import Drawing, panels

SATURATED = 99.5  # The percentile of |weight| that is drawn at full intensity.


def draw(frame: pd.DataFrame) -> Drawing:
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
