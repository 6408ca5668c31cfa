"""Figure 5.1."""

import pandas as pd

from overparam.plots import theme

REFERENCES = {"n": "$n$", "log3": r"$\log^3 n$", "log2": r"$\log^2 n$", "log1": r"$\log n$"}
DASHES = ((6, 2), (4, 1.5, 1, 1.5), (3, 1.5), (1, 1.5))


def draw(frame: pd.DataFrame) -> theme.Drawing:
    figure, [[ax]] = theme.panels(1, 1, height=3.0)
    curve, first = frame.drop_duplicates("samples"), frame.iloc[0]
    seeds = frame.groupby("samples")["least_width"]
    ax.fill_between(
        curve["samples"], seeds.min(), seeds.max(), color=theme.BLUE, alpha=0.22, linewidth=0
    )
    ax.plot(curve["samples"], curve["width"], **theme.style(0), linewidth=1.8, label="Least width")
    for (name, label), colour, dashes in zip(
        REFERENCES.items(), theme.COLOURS[1:], DASHES, strict=False
    ):
        ax.plot(
            curve["samples"], curve[f"reference_{name}"], color=colour, dashes=dashes, label=label
        )
    if len(unfitted := frame.loc[frame["least_width"].isna(), "samples"]):
        top = [first["max_width"]] * len(unfitted)
        ax.plot(unfitted, top, "^", color=theme.BLACK, label="A seed fitted at no width")
    theme.log_ticks(ax, curve["samples"])
    theme.log_y(ax)
    ax.set(title=first["data"], xlabel="Training examples, $n$", ylabel="Width")
    figure.legend(loc="outside right center")
    note = (
        f"The least width by which half of {frame['seed'].nunique()} seeds had reached zero "
        f"training error, within {first['max_iterations']:,} iterations at the step size "
        f"{first['step_scale']:g}/m. The band is the seeds' range. The references start at the "
        "curve's first point."
    )
    blown = frame["tries_diverged"].sum()
    return theme.Drawing(
        figure, note + (f" Tries that diverged, counted as failures: {blown}." if blown else "")
    )
