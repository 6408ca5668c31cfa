"""Chapter 6's exhibits, with the printed values beside ours."""

import numpy as np
import pandas as pd

from overparam.adam.filters import energies
from overparam.studies.chapter_6 import published

ALEXNET_FILTERS = (64, 3, 11, 11)


def table_6_1(rows: pd.DataFrame) -> pd.DataFrame:
    """One row per network and optimiser."""
    cells = zip(rows["model"], rows["optimizer"], strict=True)
    printed = [published.ACCURACY[cell] for cell in cells]
    return rows.drop(columns="filters").assign(paper_test_accuracy=printed)


def fig_6_1(rows: pd.DataFrame) -> pd.DataFrame:
    """One row per optimiser and filter. `weights` is in the order (channel, row, column)."""
    parts = []
    for position, flat in enumerate(rows["filters"]):
        filters = np.reshape(flat, ALEXNET_FILTERS)
        high, total = energies(filters)
        run = rows.iloc[[position] * len(filters)]
        weights = pd.Series(list(filters.reshape(len(filters), -1)), index=run.index)
        parts.append(
            run.assign(
                filter=np.arange(len(filters)),
                weights=weights,
                high_frequency_energy=high,
                energy=total,
            )
        )
    return pd.concat(parts).drop(columns=["filters", "correct", "accuracy_by_epoch"])


def table_6_2(rows: pd.DataFrame) -> pd.DataFrame:
    """One row per run, at its end."""
    ends = rows.drop_duplicates("run_key", keep="last")
    return ends.assign(
        paper_train_error=ends["optimizer"].map(published.TRAIN_ERROR),
        paper_test_error=ends["optimizer"].map(published.TEST_ERROR),
    )


def theory_adam_sweep(rows: pd.DataFrame) -> pd.DataFrame:
    """One row per sweep and run, at its end. Table 6.2's point is in all three sweeps."""
    return rows.drop_duplicates(["swept", "run_key"], keep="last")
