"""Figure 6.2."""

import pandas as pd

from overparam.names import OPTIMIZERS
from overparam.plots import theme

CURVES = {
    "feature_learning": r"Feature learning, $\mathrm{max}_r \langle w_{1,r}, v \rangle$",
    "noise_memorisation": r"Noise memorisation, "
    r"$\mathrm{min}_i\, \mathrm{max}_r \langle w_{1,r}, \xi_i \rangle$",
}


def draw(frame: pd.DataFrame) -> theme.Drawing:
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
