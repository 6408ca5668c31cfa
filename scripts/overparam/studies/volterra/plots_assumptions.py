"""The figure of the conditions that Volterra Figure 2 does not plot."""

import numpy as np
import pandas as pd

from overparam.drawing import theme

CONDITIONS = {
    "target": "Assumption 3, item 1: the labels",
    "diagonal": "Assumption 3, item 3: the diagonal",
    "start": "Assumption 4: the start",
    "statistic": "Assumption 5: the distance",
}
DATASETS = {"cifar10": "CIFAR", "mnist": "MNIST"}


def theory_assumptions(frame: pd.DataFrame) -> theme.Drawing:
    figure, axes = theme.panels(2, 2, height=2.1)
    sizes = np.unique(frame["samples"])
    series = frame.groupby(["dataset", "random_features"])
    for ax, (condition, title) in zip(axes.flat, CONDITIONS.items(), strict=True):
        for index, ((dataset, features), rows) in enumerate(series):
            label = f"{DATASETS[str(dataset)]}, {'random features' if features else 'pixels'}"
            theme.band(ax, rows, "samples", condition, **theme.style(index), label=label)
        ax.plot(sizes, sizes**-0.25, "--", color=theme.GREY, label="The limit, $n^{-1/4}$")
        theme.log_ticks(ax, sizes)
        theme.log_y(ax)
        ax.set(title=title, xlabel="Images, $n$", ylabel="Largest value")
    theme.legend(figure)
    note = (
        "Each condition's left side, at its largest over the contour, must fall faster than the "
        "limit. A, b and the random start have the norm 1; b tells even classes from odd, and the "
        f"statistic has S = I. Lines are means and bands are ranges over "
        f"{frame['draw'].nunique()} random subsets."
    )
    return theme.Drawing(figure, note)
