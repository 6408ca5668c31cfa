"""From the runs' rows to those of Table 6.1 and Figure 6.1, and to those that are recorded."""

import numpy as np
import pandas as pd

from overparam.adam.filters import energies, log_flatness, without_start
from overparam.studies.chapter_6.cifar10 import exhibits

ALEXNET_FILTERS = (64, 3, 11, 11)
WHOLE = {"epochs": int, "train_images": int, "test_images": int, "by_user": bool}


def table_6_1(rows: pd.DataFrame) -> pd.DataFrame:
    """One row per network, optimiser and seed."""
    cells = zip(rows["model"], rows["optimizer"], strict=True)
    printed = [exhibits.ACCURACY.get(cell, np.nan) for cell in cells]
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


def better_replaces_lesser(rows: pd.DataFrame) -> pd.DataFrame:
    """Leaves out a network's short runs once it has full ones, and shows a run only once.

    A run that several settings share goes with those that made most of its network's runs.
    AlexNet's short runs stay, as `superseded`, to show what the short recipe does. No verdict rests
    on them.
    """
    rows = rows.reset_index(drop=True)
    made_together = rows.groupby(["model", "recorded_with"])["run_key"].transform("size")
    most_first = made_together.sort_values(ascending=False, kind="stable").index
    rows = rows.loc[most_first].drop_duplicates("run_key")
    trained_in_full = rows["model"].isin(rows.loc[rows["recipe"] == "full", "model"])
    superseded = trained_in_full & (rows["recipe"] == "short")
    kept = rows.assign(superseded=superseded)[~superseded | (rows["model"] == "alexnet")]
    return kept.sort_values(["model", "recipe"], kind="stable")
