"""The figure of Theorems 3.7.1 and 3.7.2."""

import pandas as pd

from overparam.drawing import theme


def theory_orders(frame: pd.DataFrame) -> theme.Drawing:
    figure, axes = theme.panels(1, 2, height=2.5)
    sgd, ridge = axes[0]
    frame = frame.assign(ratio=frame["ridge_order"] / frame["ridge_risk"])
    worst_of = "every w* and noise"
    if frame["worst_ratio"].isna().all():  # An earlier release stored only these problems.
        worst_of = "Figure 3.1's three w*"
        frame["worst_ratio"] = frame["sgd_risk"] / frame["sgd_order"]
    for index, (decay, rows) in enumerate(frame.groupby("spectrum_decay")):
        look, exact = theme.style(index), rows.groupby("size").max(numeric_only=True)
        sgd.plot(exact.index, exact["worst_ratio"], **look, label=theme.power(r"\lambda_i", decay))
        sgd.plot(exact.index, exact["worst_ratio_without_bias"], "--", color=look["color"])
        worst = rows.groupby(["size", "seed"], as_index=False)[["ratio"]].max()
        theme.band(ridge, worst, "size", "ratio", **look)
    sgd.plot([], [], "--", color=theme.GREY, label="Control: the order without its bias term")
    sgd.set(title="Theorem 3.7.1: SGD", ylabel="Risk / its upper order, at worst")
    ridge.set(title="Theorem 3.7.2: ridge", ylabel="Its lower order / risk, at worst")
    for ax in (sgd, ridge):
        theme.log_ticks(ax, frame["size"])
        theme.log_y(ax)
        ax.set_xlabel("Samples, $N$")
    theme.legend(figure)
    note = (
        "The theorems say that the solid lines stay bounded. Gaussian data with d = "
        f"{frame['dimension'].iloc[0]}. SGD averages iterates N to 2N - 1 at the step size "
        "1 / (3 tr H), a third of the largest that the theorem allows; "
        f"its risk is exact, and the worst is over {worst_of}. Ridge's worst "
        f"is over Figure 3.1's three w* and the penalties 1 and sqrt(N). {theme.seeds_note(frame)}"
    )
    return theme.Drawing(figure, note)
