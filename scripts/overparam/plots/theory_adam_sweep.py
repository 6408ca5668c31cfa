"""Where Table 6.2's gap comes and goes."""

import pandas as pd

from overparam.names import OPTIMIZERS
from overparam.plots import theme

SWEEPS = {
    "batch_size": "Batch size",
    "feature_noise": r"Feature noise, $\alpha$",
    "penalty": r"Weight decay, $\lambda$",
}


def draw(frame: pd.DataFrame) -> theme.Drawing:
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
