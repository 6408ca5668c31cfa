"""Figure 4.2."""

import pandas as pd

from overparam.plots.descent import two_readings
from overparam.plots.theme import Drawing


def draw(frame: pd.DataFrame) -> Drawing:
    return two_readings(frame, "distance", r"Distance, $\mathrm{max}_l\, \|W_l - W_l^{(0)}\|_2$")
