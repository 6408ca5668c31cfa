"""Figures 4.1 to 4.3: each run at the iteration, and at the loss, that every run reached."""

import numpy as np
import pandas as pd

MEASURES = ["distance", "activations_changed"]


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
    sound = frame[~frame["diverged"]].groupby("dataset")
    since = {name: _ordered_from(part, measure) for name, part in sound}
    frame = frame.assign(ordered_from=frame["dataset"].map(since))
    return frame.drop(columns=[name for name in MEASURES if name != measure])


def _compared(rows: pd.DataFrame, measure: str) -> pd.DataFrame:
    points = []
    for _, dataset in rows[~rows["diverged"]].groupby("dataset"):
        runs = dataset.groupby("run_key")
        loss = max(runs["loss"].min().max(), dataset["target_loss"].iloc[0])
        iteration = runs["iteration"].max().min()
        for key, run in runs:
            reached, known = (
                _first_passage(run["loss"].to_numpy(), loss),
                run.dropna(subset=measure),
            )
            values = np.interp([reached, iteration], known["iteration"], known[measure])
            points.append((key, run["loss"].iloc[-1], loss, iteration, reached, *values))
    names = ["final_loss", "common_loss", "common_iteration", "iterations_to_common_loss"]
    names += ["at_common_loss", "at_common_iteration"]
    table = pd.DataFrame(points, columns=["run_key", *names]).set_index("run_key").astype(float)
    return rows.join(table, on="run_key")


def _ordered_from(rows: pd.DataFrame, measure: str) -> float:
    """The measured iteration from which the seeds' mean falls with each width, to the end."""
    shared = rows[rows["iteration"] <= rows["common_iteration"]]
    means = shared.pivot_table(measure, "iteration", "width").dropna()
    ordered = (means.diff(axis=1).iloc[:, 1:] < 0).all(axis=1)
    return float(means.index[ordered[::-1].cummin()[::-1]].min())


def _first_passage(losses: np.ndarray, level: float) -> float:
    """The iteration, interpolated, at which the loss first falls to `level`."""
    k = int(np.argmax(losses <= level))
    return k - (level - losses[k]) / (losses[k - 1] - losses[k]) if k else 0.0


def lemma_ratios(rows: pd.DataFrame) -> pd.DataFrame:
    """Each side of Lemma 4.5.2 over its order in the width, sqrt(m) times the mean of -l'."""
    order = rows["width"] ** 0.5 * rows["mean_slope"]
    return rows.assign(
        last_ratio=rows["last_gradient"] / order, largest_ratio=rows["largest_gradient"] / order
    )
