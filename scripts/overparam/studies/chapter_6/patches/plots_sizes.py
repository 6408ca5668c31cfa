"""Our figures of the feature-and-noise model at other sizes than Table 6.2's."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from overparam.drawing import theme
from overparam.drawing.optimizers import optimizer_styles
from overparam.studies.chapter_6.patches.plots import SWEEPS, legend_label, stopping

NORMS = "in the Frobenius norm for GD and the l1 norm for the others"


def theory_overlap(frame: pd.DataFrame) -> theme.Drawing:
    """A map for each n and optimiser, and below them the theorem's point and the mini-batches."""
    maps = [
        runs
        for _, of_one_n in frame[frame["swept"] == "map"].groupby("examples")
        for _, runs in of_one_n.groupby("optimizer", sort=False)
    ]
    figure, [cells, curves] = theme.packed([len(maps), 2], columns=3, least_ems=14, height=1.9)
    for ax, runs in zip(cells, maps, strict=True):
        _map(ax, runs)
    theorem, batches = (frame[frame["swept"] == name] for name in ("theorem", "batches"))
    if len(theorem):
        _errors(curves[0], theorem, "sparsity", "Entries of a noise patch, $s$")
        curves[0].set_title(f"$d = n^4$, $n$ = {theorem['examples'].iloc[0]}")
    if len(batches):
        _errors(curves[1], batches, "dimension", "Dimension, $d$")
        curves[1].set_title("Batches of {batch_size} of {examples}".format(**batches.iloc[0]))
    theme.legend(figure, *curves)
    note = (
        f"A cell is the mean test error of {frame['seed'].nunique()} seeds. The overlap is the "
        "number of examples whose noise is on a coordinate, on average. Lines are means and bands "
        f"are ranges. {stopping(frame[frame['swept'] != 'batches'], NORMS)} In batches, s is "
        "d / 10 and the number of steps is fixed."
    )
    return theme.Drawing(figure, note)


def at_table_6_2s_n_and_s(frame: pd.DataFrame) -> theme.Drawing:
    """The test error over d alone, which moves both axes of the map, and over the feature noise."""
    figure, [[by_dimension, by_noise]] = theme.panels(1, 2, height=2.5)
    dimensions, noises = (frame[frame["swept"] == name] for name in ("dimension", "feature_noise"))
    _errors(by_dimension, dimensions, "dimension", "Dimension, $d$")
    by_dimension.set_title(rf"$\alpha$ = {dimensions['feature_noise'].max():g}")
    _errors(by_noise, noises, "feature_noise", SWEEPS["feature_noise"], log=False)
    by_noise.set_title(f"$d$ = {noises['dimension'].max():,}")
    theme.legend(figure)
    note = f"Table 6.2's n and s. {stopping(pd.concat([dimensions, noises]), NORMS)}"
    return theme.Drawing(figure, f"{note} {theme.seeds_note(frame)}")


def theory_decay(frame: pd.DataFrame) -> theme.Drawing:
    figure, panels = theme.facets(frame, "examples", "dimension", height=2.3, sharey=True)
    for ax, rows in panels:
        fitted = rows["train_error"] == 0
        _errors(ax, rows[fitted], "penalty", SWEEPS["penalty"])
        if len(unfitted := rows[~fitted]):
            cross = {"color": theme.BLACK, "label": "Did not fit its examples"}
            ax.plot(unfitted["penalty"], unfitted["test_error"], "x", **cross)
        theme.log_ticks(ax, rows["penalty"])
        sizes = "$n$ = {examples}, $d$ = {dimension:,}, $s$ = {sparsity}"
        ax.set_title(sizes.format(**rows.iloc[0]))
    theme.legend(figure)
    note = f"GD has Table 6.2's decay alone. {stopping(frame, 'in the Frobenius norm')}"
    return theme.Drawing(figure, f"{note} {theme.seeds_note(frame)}")


def _map(ax: Axes, runs: pd.DataFrame) -> None:
    errors = runs.pivot_table("test_error", "overlap", "ratio")
    ax.pcolormesh(errors, cmap="Oranges", vmin=0, vmax=1.6, edgecolors="white", linewidth=1)
    for row, values in enumerate(errors.to_numpy()):
        for column, error in enumerate(values):
            if not pd.isna(error):
                ax.text(column + 0.5, row + 0.5, f"{error:.2f}", ha="center", va="center")
    for axis, values in ((ax.xaxis, errors.columns), (ax.yaxis, errors.index)):
        axis.set_ticks([0.5 + i for i in range(len(values))], [f"{v:.3g}" for v in values])
    title = f"{legend_label(runs)}, $n$ = {runs['examples'].iloc[0]}"
    ax.set(title=title, xlabel="$d / n$", ylabel="Overlap, $ns / d$", frame_on=False)
    ax.tick_params(length=0)
    ax.grid(False)


def _errors(ax: Axes, rows: pd.DataFrame, x: str, label: str, *, log: bool = True) -> None:
    """Each optimiser's test error against the column `x`."""
    for name, appearance in optimizer_styles(rows["optimizer"]).items():
        runs, index = rows[rows["optimizer"] == name], ("adam", "sign", "gd").index(name)
        line: dict[str, Any] = {"linestyle": theme.DASHES[index], "markersize": 5.5 - index}
        theme.band(ax, runs, x, "test_error", **appearance, **line, label=legend_label(runs))
    ax.axhline(0.5, color=theme.GREY, linestyle=":", linewidth=0.8, label="Guessing")
    ax.set(xlabel=label, ylabel="Test error", ylim=(-0.04, 1.04))
    if log:
        theme.log_ticks(ax, rows[x])
