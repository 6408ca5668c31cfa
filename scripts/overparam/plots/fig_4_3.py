"""Figure 4.3."""

import pandas as pd

from overparam.plots.descent import two_readings
from overparam.plots.theme import Drawing


def draw(frame: pd.DataFrame) -> Drawing:
    return two_readings(frame, "activations_changed", "Share of activations changed")
