"""Figures 4.1 to 4.3: each run where the widths are compared, and how far its loss rose."""

import numpy as np
import pandas as pd

from overparam.store.runs import Run

MEASURES = ["distance", "activations_changed"]
PER_RUN = [
    *("final_loss", "share_of_rises", "common_loss", "common_iteration"),
    *("iterations_to_common_loss", "at_common_loss", "at_common_iteration"),
]


def fig_4_1(rows: pd.DataFrame) -> pd.DataFrame:
    """One row per run and iteration."""
    return _compared(rows, "loss").drop(columns=MEASURES)


def fig_4_2(rows: pd.DataFrame) -> pd.DataFrame:
    """One row per run and measurement."""
    return _measured(rows, "distance")


def fig_4_3(rows: pd.DataFrame) -> pd.DataFrame:
    """One row per run and measurement."""
    return _measured(rows, "activations_changed")


def _measured(rows: pd.DataFrame, measure: str) -> pd.DataFrame:
    frame = _compared(rows, measure).dropna(subset=measure)
    sound = frame[frame["for_equal_iterations"] & ~frame["diverged"]].groupby("dataset")
    since = {name: _ordered_from(part, measure) for name, part in sound}
    ordered_from = frame["dataset"].map(since).where(frame["for_equal_iterations"])
    others = [name for name in MEASURES if name != measure]
    return frame.assign(ordered_from=ordered_from).drop(columns=others)


def _compared(rows: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Adds each run's `measure` at the common loss and at the common iteration.

    The common loss is the target, unless some run never gets there. A run that is made for one
    of the two comparisons has no value for the other.
    """
    points = {}
    for _, widths in rows[~rows["diverged"]].groupby(["dataset", "reading"]):
        runs = widths.groupby("run_key")
        common_loss = max(runs["loss"].min().max(), widths["target_loss"].iloc[0])
        common_iteration = runs["iteration"].max().min()
        for key, run in runs:
            known, reached = run.dropna(subset=measure), _first_passage(run, common_loss)
            at_loss, at_iteration = np.interp(
                [reached, common_iteration], known["iteration"], known[measure]
            )
            points[key] = {
                "final_loss": run["loss"].iloc[-1],
                "share_of_rises": _share_of_rises(run),
                "common_loss": common_loss,
                "common_iteration": common_iteration,
                "iterations_to_common_loss": reached,
                "at_common_loss": at_loss,
                "at_common_iteration": at_iteration,
            }
    table = pd.DataFrame(list(points.values()), list(points), PER_RUN, dtype=float)
    frame = rows.assign(**{name: rows["run_key"].map(table[name]) for name in PER_RUN})
    return frame.drop(columns=OF_EVERY_STEP, errors="ignore").assign(
        thinned=rows["thinned"].eq(True) if "thinned" in rows else False,
        at_common_loss=frame["at_common_loss"].where(rows["for_equal_loss"]),
        at_common_iteration=frame["at_common_iteration"].where(rows["for_equal_iterations"]),
    )


def _ordered_from(rows: pd.DataFrame, measure: str) -> float:
    """The measured iteration from which the seeds' mean falls with each width, to the end."""
    shared = rows[rows["iteration"] <= rows["common_iteration"]]
    means = shared.pivot_table(measure, "iteration", "width").dropna()
    ordered = (means.diff(axis=1).iloc[:, 1:] < 0).all(axis=1)
    return float(means.index[ordered[::-1].cummin()[::-1]].min())


def _first_passage(run: pd.DataFrame, level: float) -> float:
    """The iteration, interpolated, at which the loss first falls to `level`, or NaN."""
    if (first := run.iloc[0]).get("whole_target") == level:
        return float(first["whole_steps_to_target"])
    losses, steps = run["loss"].to_numpy(), run["iteration"].to_numpy()
    if not (k := int(np.argmax(losses <= level))):
        return 0.0 if losses[0] <= level else np.nan
    return float(np.interp(level, losses[[k, k - 1]], steps[[k, k - 1]]))


def _share_of_rises(run: pd.DataFrame) -> float:
    """The share of the steps at which the loss rose."""
    if pd.notna(whole := run.iloc[0].get("whole_share_of_rises", np.nan)):
        return float(whole)
    return float(np.sum(np.diff(run["loss"]) > 0) / max(1, len(run) - 1))


def theory_gradients(rows: pd.DataFrame) -> pd.DataFrame:
    """Each side of Lemma 4.5.2 over its order in the width, sqrt(m) times the mean of -l'."""
    order = rows["width"] ** 0.5 * rows["mean_slope"]
    return rows.assign(
        last_ratio=rows["last_gradient"] / order, largest_ratio=rows["largest_gradient"] / order
    )


# A curve is drawn at the iterations of `train.MEASURED`, each a fifth above the one before.
DRAWN = np.unique(np.round(1.2 ** np.arange(100)))


def highest_rises(runs: pd.DataFrame) -> pd.DataFrame:
    """The envelope of one width's spikes: between two drawn iterations, the highest risen loss.

    Each row's `low` is the least loss that its run had had until then.
    """
    runs = runs.assign(low=runs.groupby("run_key")["loss"].cummin()).reset_index(drop=True)
    risen = runs[runs["loss"] > runs["low"]]
    return runs.loc[risen["loss"].groupby(np.searchsorted(DRAWN, risen["iteration"])).idxmax()]


def worst_rise(run: pd.DataFrame) -> pd.DataFrame:
    """Two rows of a run: a lowest loss so far, and the later loss that is most times as large.

    There are none if the loss never rose.
    """
    finite = run[np.isfinite(run["loss"])]
    factors = finite["loss"] / finite["loss"].cummin()
    if not factors.max() > 1:
        return finite.iloc[:0]
    top = int(factors.argmax())
    return finite.iloc[[int(finite["loss"].iloc[:top].argmin()), top]]


def size_of_the_rises(rows: pd.DataFrame) -> str:
    """The worst rise of all runs, as a sentence. It is empty if the loss never rose."""
    rises = [rise for _, run in rows.groupby("run_key") if len(rise := worst_rise(run))]
    if not rises:
        return ""
    worst = max(rises, key=lambda rise: rise["loss"].iloc[1] / rise["loss"].iloc[0])
    (low, high), run = worst["loss"], worst.iloc[0]
    return (
        f"The loss's largest rise, as a ratio, was from {low:.3g} to {high:.3g} "
        f"({run['data']}, width {run['width']})."
    )


ALL_STEPS_UNTIL = 1000
THEN_EVERY = 10
OF_EVERY_STEP = ["whole_share_of_rises", "whole_target", "whole_steps_to_target"]


def for_record(rows: pd.DataFrame, run: Run) -> pd.DataFrame:
    return thinned(rows, run.columns["target_loss"])


def thinned(run: pd.DataFrame, target_loss: float) -> pd.DataFrame:
    """One run's early steps, every tenth later one, those measured, and the rises that are drawn.

    The columns `OF_EVERY_STEP` keep the statistics that the other steps were needed for.
    """
    step, peaks = run["iteration"], highest_rises(run)
    kept = (step <= ALL_STEPS_UNTIL) | (step % THEN_EVERY == 0) | run["distance"].notna()
    kept |= step.isin([step.max(), *worst_rise(run)["iteration"], *peaks["iteration"]])
    kept |= run["loss"].isin([*peaks["low"], run["loss"].min()])
    whole = _share_of_rises(run), target_loss, _first_passage(run, target_loss)
    return run[kept].assign(thinned=True, **dict(zip(OF_EVERY_STEP, whole, strict=True)))
