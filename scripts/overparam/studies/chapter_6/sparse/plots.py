"""The figure of Theorem 6.3.1 at the sizes that it requires."""

from typing import Any

import pandas as pd

from overparam.drawing import theme
from overparam.drawing.optimizers import optimizer_label, optimizer_styles
from overparam.studies.chapter_6.conditions import FITTED_LOSS

APART = 1.35  # The factor by which the optimisers are set apart on the horizontal axis.
STALLED = -0.16  # The height of the row of runs that collapsed to the origin.
STALLED_LOSS = 0.69  # The loss at the origin is log 2.


def theory_sparse(frame: pd.DataFrame) -> theme.Drawing:
    figure, panels = theme.facets(frame, "examples", sharey=True)
    for ax, rows in panels:
        for index, (name, appearance) in enumerate(optimizer_styles(rows["optimizer"]).items()):
            runs = rows[rows["optimizer"] == name]
            runs = runs.assign(x=runs["relative_penalty"] * APART ** (index - 1))
            moved = runs["loss"] < STALLED_LOSS
            label = theme.literal(optimizer_label(runs.iloc[0]))
            hollow: dict[str, Any] = appearance | {"linestyle": "none", "fillstyle": "none"}
            heights = runs["test_error"].where(moved, STALLED)
            ax.plot(runs["x"], heights, **hollow, markersize=4.5, label=label)
            means = runs[moved].groupby("x")["test_error"].mean()
            ax.plot(means, color=appearance["color"], linestyle=theme.DASHES[index], linewidth=0.9)
        ax.set(xscale="log", xlabel=r"Weight decay over its limit, $\lambda / \lambda_0$")
        ax.set_xlim(ax.get_xlim())
        ax.axvspan(0, 1, color=theme.GREY, alpha=0.15, linewidth=0, label="The theorem's range")
        ax.axhline(STALLED / 2, color=theme.BLACK, linewidth=0.4)
        ax.set_yticks([STALLED, 0, 0.5, 1], ["Stalled", "0", "0.5", "1"])
        mantissa, exponent = f"{rows['dimension'].iloc[0]:.1e}".split("e")
        n, s = rows[["examples", "sparsity"]].iloc[0]
        ax.set_title(rf"$n$ = {n}, $s$ = {s:,}, $d = {mantissa} \times 10^{{{int(exponent)}}}$")
    panels[0][0].set(ylabel="Test error", ylim=(1.5 * STALLED, 1.05))
    theme.legend(figure)
    unfitted = frame["loss"].between(FITTED_LOSS, STALLED_LOSS)
    note = (
        "A marker is one run, and a line is a mean. The optimisers are set slightly apart. A "
        "stalled run collapsed to the origin. The limit of the weight decay is 1 / (n sqrt(d)), "
        "with the paper's hidden constant set to 1."
    )
    if unfitted.any():
        least = frame.loc[unfitted, "relative_penalty"].min()
        note += (
            f" From {least:,g} times that limit, {unfitted.sum()} of the runs left the origin but "
            f"ended with a training loss above {FITTED_LOSS}."
        )
    if short := (~frame["converged"] & (frame["loss"] < STALLED_LOSS)).sum():
        note += f" The gradient ended above the theorem's bound in {short} of the runs."
    return theme.Drawing(figure, note)
