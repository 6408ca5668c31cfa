"""Theorem 6.3.2."""

import pandas as pd

from overparam.names import OPTIMIZERS
from overparam.plots import theme

MODELS = {"linear": "Linear model", "cnn": "CNN"}


def draw(frame: pd.DataFrame) -> theme.Drawing:
    figure, [[gradient, distance, errors]] = theme.panels(1, 3, height=2.5)
    for offset, (optimizer, runs) in zip((-0.14, 0.14), frame.groupby("optimizer"), strict=False):
        own, linear = theme.OPTIMIZER_STYLES[str(optimizer)], runs[runs["model"] == "linear"]
        line = {
            "color": own["color"],
            "linestyle": "-" if optimizer == "gd" else "--",
            "linewidth": 0.8,
        }
        for _, run in linear.groupby("seed"):
            gradient.plot(run["iteration"], run["gradient_norm"], **line)
            distance.plot(run["iteration"], run["distance"], **line)
        ends = runs.drop_duplicates(["model", "seed"])
        positions = ends["model"].map(list(MODELS).index) + offset
        errors.plot(
            positions, ends["test_error"], **own, linestyle="none", fillstyle="none", markersize=5
        )
        errors.plot([], [], **own | line, fillstyle="none", label=OPTIMIZERS[str(optimizer)])
    for ax, label in (
        (gradient, "Gradient norm"),
        (distance, "Relative distance to the other's end"),
    ):
        ax.set(title="Linear model", xlabel="Iteration", ylabel=label, xscale="log", yscale="log")
    errors.set_xticks([0, 1], MODELS.values())
    errors.set(
        title="At the end", xlabel="Model", ylabel="Test error", xlim=(-0.5, 1.5), ylim=(-0.04, 1)
    )
    figure.legend(loc="outside upper center", ncols=2)
    note = (
        f"One line or marker for each of {frame['seed'].nunique()} seeds. The linear model is "
        "penalised logistic regression on the sum of the two patches. "
        "The CNN's runs are Table 6.2's."
    )
    return theme.Drawing(figure, note)
