"""Our figures on Chapter 6's theorems, and on other optimisers."""

import numpy as np
import pandas as pd

from overparam.drawing import theme
from overparam.drawing.optimizers import optimizer_label, optimizer_styles

MODELS = {"linear": "Linear model", "cnn": "CNN"}
SWEEPS = {
    "batch_size": "Batch size",
    "feature_noise": r"Feature noise, $\alpha$",
    "penalty": r"Weight decay, $\lambda$",
}


def theory_convex(frame: pd.DataFrame) -> theme.Drawing:
    figure, [[gradient, distance, errors]] = theme.panels(1, 3, height=2.5)
    styles = optimizer_styles(frame["optimizer"])
    for offset, (optimizer, runs) in zip((-0.14, 0.14), frame.groupby("optimizer"), strict=False):
        appearance, linear = styles[str(optimizer)], runs[runs["model"] == "linear"]
        line = {
            "color": appearance["color"],
            "linestyle": "-" if optimizer == "gd" else "--",
            "linewidth": 0.8,
        }
        for _, run in linear.groupby("seed"):
            gradient.plot(run["iteration"], run["gradient_norm"], **line)
            distance.plot(run["iteration"], run["distance"], **line)
        ends = runs.drop_duplicates(["model", "seed"])
        positions = ends["model"].map(list(MODELS).index) + offset
        errors.plot(
            positions,
            ends["test_error"],
            **appearance,
            linestyle="none",
            fillstyle="none",
            markersize=5,
        )
        errors.plot([], [], **appearance | line, fillstyle="none", label=_label(runs))
    for ax, label in (
        (gradient, "Gradient norm"),
        (distance, "Relative distance to the other's end"),
    ):
        ax.set(title="Linear model", xlabel="Iteration", ylabel=label, xscale="log", yscale="log")
    errors.set_xticks([0, 1], MODELS.values())
    errors.set(
        title="At the end", xlabel="Model", ylabel="Test error", xlim=(-0.5, 1.5), ylim=(-0.04, 1)
    )
    theme.legend(figure)
    penalties = "; ".join(
        f"{MODELS[str(model)]} {penalty:g}"
        for model, penalty in frame.groupby("model", sort=False)["penalty"].first().items()
    )
    note = (
        f"One line or marker for each of {frame['seed'].nunique()} seeds. The linear model is "
        "logistic regression on the sum of the two patches. The CNN's runs are Table 6.2's. "
        f"The penalties: {penalties}."
    )
    return theme.Drawing(figure, note)


def theory_adam_sweep(frame: pd.DataFrame) -> theme.Drawing:
    figure, axes = theme.panels(1, 3)
    styles = optimizer_styles(frame["optimizer"])
    for ax, (swept, label) in zip(axes.flat, SWEEPS.items(), strict=True):
        sweep = frame[frame["swept"] == swept]
        values = sorted(sweep["value"].unique())
        for index, (optimizer, appearance) in enumerate(styles.items()):
            runs = sweep[sweep["optimizer"] == optimizer]
            runs = runs.assign(position=runs["value"].map(values.index) + 0.05 * (index - 1.5))
            if len(runs):
                theme.band(ax, runs, "position", "test_error", **appearance, label=_label(runs))
        ax.axhline(0.5, color=theme.GREY, linestyle=":", linewidth=0.8, label="Guessing")
        ax.set_xticks(range(len(values)), [f"{value:g}" for value in values])
        ax.set(xlabel=label, ylabel="Test error", ylim=(-0.04, 1.04))
    theme.legend(figure)
    note = (
        f"Each panel varies one setting of Table 6.2, over {frame['iterations'].iloc[0]:,} "
        "iterations. Values are evenly spaced, and optimisers are set slightly apart. "
        f"{theme.seeds_note(frame)}"
    )
    return theme.Drawing(figure, note)


def theory_overlap(frame: pd.DataFrame) -> theme.Drawing:
    figure, [[by_dimension, by_noise]] = theme.panels(1, 2, height=2.5)
    for ax, swept in ((by_dimension, "dimension"), (by_noise, "feature_noise")):
        rows = frame[frame["swept"] == swept]
        for index, (name, appearance) in enumerate(optimizer_styles(frame["optimizer"]).items()):
            if len(runs := rows[rows["optimizer"] == name]):
                appearance.update(linestyle=theme.DASHES[index], markersize=5.5 - index)
                theme.band(ax, runs, swept, "test_error", **appearance, label=_label(runs))
        ax.axhline(0.5, color=theme.GREY, linestyle=":", linewidth=0.8, label="Guessing")
        ax.set(ylabel="Test error", ylim=(-0.04, 1.04))
    first, last = frame.iloc[0], frame.iloc[-1]
    doublings = np.floor(np.log2(frame["dimension"] / frame["dimension"].min()))
    theme.log_ticks(by_dimension, frame["dimension"].groupby(doublings).min())
    by_dimension.set(xlabel="Dimension, $d$", title=rf"$\alpha$ = {first['feature_noise']:g}")
    by_noise.set(xlabel=SWEEPS["feature_noise"], title=f"$d$ = {last['dimension']:,}")
    theme.legend(figure)
    note = (
        f"Table 6.2's setting, in which the noise of {first['examples'] * first['sparsity']:,} / d "
        "examples is on a coordinate on average. The proof assumes at most one. "
        f"{_stopping(frame, 'in the Frobenius norm for GD and the l1 norm for the others')} "
        f"{theme.seeds_note(frame)}"
    )
    return theme.Drawing(figure, note)


def theory_optimizers(frame: pd.DataFrame) -> theme.Drawing:
    figure, [[memorised, rates]] = theme.panels(1, 2, height=2.8)
    for name, appearance in optimizer_styles(frame["optimizer"]).items():
        runs = frame[frame["optimizer"] == name]
        for converged, ends in runs.groupby("converged"):
            memorised.plot(
                ends["noise_memorisation"],
                ends["test_error"],
                **appearance,
                linestyle="none",
                fillstyle="full" if converged else "none",
                markeredgewidth=0.5,
            )
        if len(compared := runs[runs["converged"] & (runs["step_size"] > 0)]):
            theme.band(rates, compared, "step_size", "test_error", **appearance, label=_label(runs))
        else:  # It never converged, or is a user's that was given no rate.
            rates.plot([], [], **appearance, linestyle="none", label=_label(runs))
    memorised.set_xscale("symlog", linthresh=0.01, linscale=0.5)
    memorised.set_xlabel("Noise memorisation at the end")
    rates.set(xlabel="Learning rate", xscale="log")
    for ax in (memorised, rates):
        ax.axhline(0.5, color=theme.GREY, linestyle=":", linewidth=0.8, label="Guessing")
        ax.set(ylabel="Test error", ylim=(-0.04, 1.04))
    theme.legend(figure, rates)
    note = (
        f"Table 6.2's setting. {_stopping(frame, 'in the Frobenius norm')} An unfinished run is "
        "hollow on the left, and left out on the right. Adam and GD have the paper's rates. No "
        f"verdict rests on this. {theme.seeds_note(frame)}"
    )
    return theme.Drawing(figure, note)


def _stopping(frame: pd.DataFrame, norm: str) -> str:
    runs = frame.drop_duplicates("run_key")
    if runs["tolerance"].isna().any():
        return f"Every run took {runs['iterations'].iloc[0]:,} steps."
    unfinished = (~runs["converged"]).sum()
    return (
        f"A run stops once it has fitted and its gradient is {runs['tolerance'].iloc[0]:g} or "
        f"less, {norm}. {unfinished or 'None'} of the {len(runs)} runs ran out of steps first."
    )


def _label(runs: pd.DataFrame) -> str:
    return theme.literal(optimizer_label(runs.iloc[0]))
