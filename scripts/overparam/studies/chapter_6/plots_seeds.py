"""The figure of Table 6.2's setting on more seeds."""

import numpy as np
import pandas as pd

from overparam.drawing import theme
from overparam.drawing.optimizers import optimizer_label, optimizer_styles

SPREAD = 0.3  # Of a column's markers, as a share of the distance between columns.


def theory_seeds(frame: pd.DataFrame) -> theme.Drawing:
    first = frame[frame["case"] == "mini_batch"].iloc[0]
    titles = {
        "full_batch": "CNN, full batch",
        "mini_batch": f"CNN, batches of {first['batch_size']:.0f}",
        "linear": "Linear model, full batch",
    }
    figure, panels = theme.facets(frame, "case", height=2.3, sharey=True)
    for ax, rows in panels:
        styles = optimizer_styles(rows["optimizer"])
        names = [optimizer_label({"optimizer": name}) for name in styles]
        labels = [theme.literal(name) for name in names]
        for column, (name, style) in enumerate(styles.items()):
            errors = rows.loc[rows["optimizer"] == name, "test_error"]
            x = column + np.linspace(-SPREAD, SPREAD, len(errors) + 2)[1:-1]
            ax.plot(x, errors, **style, linestyle="none", fillstyle="none", label=labels[column])
        ax.axhline(0.5, color=theme.GREY, linestyle=":", linewidth=0.8, label="Guessing")
        ax.set_xticks(range(len(names)), labels)
        ax.set(title=titles[rows["case"].iloc[0]], xlabel="Optimiser", ylabel="Test error")
        ax.set(xlim=(-0.5, len(names) - 0.5), ylim=(-0.04, 1.04))
    theme.legend(figure)
    note = (
        f"One marker for each of {frame['seed'].nunique()} seeds, after {first['iterations']:,.0f} "
        f"steps with a weight decay of {first['penalty']:g}. These are Table 6.2's steps, and "
        "the runs have not converged. The linear model is logistic regression on the sum of the "
        "two patches, with rates of its own."
    )
    return theme.Drawing(figure, note)
