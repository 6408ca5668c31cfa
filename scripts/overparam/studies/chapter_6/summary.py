"""Chapter 6's exhibits, with the printed values beside ours."""

import numpy as np
import pandas as pd

from overparam.adam.filters import energies, log_flatness, without_start
from overparam.studies.chapter_6 import published

ALEXNET_FILTERS = (64, 3, 11, 11)
WHOLE = {"epochs": int, "train_images": int, "test_images": int, "by_user": bool}


def table_6_1(rows: pd.DataFrame) -> pd.DataFrame:
    """One row per network, optimiser and seed."""
    cells = zip(rows["model"], rows["optimizer"], strict=True)
    printed = [published.ACCURACY.get(cell, np.nan) for cell in cells]
    return rows.drop(columns="filters").assign(paper_test_accuracy=printed)


def fig_6_1(rows: pd.DataFrame) -> pd.DataFrame:
    """One row per run and filter. `weights` is in the order (channel, row, column).

    `start_kept` is the coefficient of the random start in a run's filters. `learnt_energy` and
    `flatness` describe what is left of each filter without its own random start.
    """
    is_start = rows["recipe"] == "start"
    starts = rows[is_start].drop_duplicates("seed").set_index("seed")["filters"]
    rows, parts = rows[~is_start].astype(WHOLE), []
    for position, flat in enumerate(rows["filters"]):
        start = starts[rows["seed"].iloc[position]]
        filters = np.reshape(flat, ALEXNET_FILTERS)
        high, total = energies(filters)
        learnt = without_start(filters, np.reshape(start, ALEXNET_FILTERS))
        run = rows.iloc[[position] * len(filters)]
        weights = pd.Series(list(filters.reshape(len(filters), -1)), index=run.index)
        parts.append(
            run.assign(
                filter=np.arange(len(filters)),
                weights=weights,
                high_frequency_energy=high,
                energy=total,
                start_kept=np.dot(flat, start) / np.dot(start, start),
                learnt_energy=energies(learnt)[1],
                flatness=log_flatness(learnt),
            )
        )
    return pd.concat(parts).drop(columns=["filters", "correct"])


def table_6_2(rows: pd.DataFrame) -> pd.DataFrame:
    """One row per run, at its end, with the training error of its seed's untrained network."""
    is_control = rows["untrained"].notna()
    untrained, table = ends(rows[is_control]), ends(rows[~is_control])
    return (
        table.drop(columns="untrained")
        .astype({"by_user": bool})
        .assign(
            untrained_error=table["seed"].map(untrained.set_index("seed")["train_error"]),
            paper_train_error=table["optimizer"].map(published.TRAIN_ERROR),
            paper_test_error=table["optimizer"].map(published.TEST_ERROR),
        )
    )


def ends(rows: pd.DataFrame) -> pd.DataFrame:
    """One row per run, at its end."""
    return rows.drop_duplicates("run_key", keep="last")


def theory_adam_sweep(rows: pd.DataFrame) -> pd.DataFrame:
    """One row per sweep and run, at its end. Table 6.2's point is in all three sweeps."""
    return rows.drop_duplicates(["swept", "run_key"], keep="last")


def theory_seeds(rows: pd.DataFrame) -> pd.DataFrame:
    """One row per case, optimiser and seed, at the end, with the rates of Figure 6.2's curves.

    A rate is the steepest rise per step between two measurements. `rises_to_peak` is the noise's
    rise over the feature's, from the start to the feature's peak.
    """
    found = []
    for (case, _, _), run in rows.groupby(["case", "optimizer", "seed"], sort=False):
        found.append(run[-1:] if case == "linear" else run[-1:].assign(**_rates(run)))
    return pd.concat(found)


def _rates(run: pd.DataFrame) -> dict[str, float]:
    feature, noise = run["feature_learning"].to_numpy(), run["noise_memorisation"].to_numpy()
    steps, peak = np.diff(run["iteration"]), max(1, int(feature.argmax()))
    return {
        "feature_rate": (np.diff(feature) / steps).max(),
        "noise_rate": (np.diff(noise) / steps).max(),
        "rises_to_peak": (noise[peak] - noise[0]) / abs(feature[peak] - feature[0]),
    }
