"""Which steps of Figure 4.1's long runs the recorded parquet keeps."""

import pandas as pd

from overparam.studies.chapter_4.rises import DRAWN, highest_rises, worst_rise

ALL_STEPS_UNTIL = 1000
THEN_EVERY = 10


def fewer_steps(rows: pd.DataFrame) -> pd.DataFrame:
    """Keeps the early steps, every tenth later one, those drawn, and the rises that are shown.

    The claims read the columns that describe a whole run, which come from all of its steps.
    """
    return pd.concat(_fewer(seeds) for _, seeds in rows.groupby(["dataset", "width"], sort=False))


def _fewer(seeds: pd.DataFrame) -> pd.DataFrame:
    step = seeds["iteration"]
    ends = seeds.groupby("run_key")["iteration"].max()  # A curve ends where its first seed stops.
    rises = [at for _, run in seeds.groupby("run_key") for at in worst_rise(run)["iteration"]]
    peaks = highest_rises(seeds)
    needed = step.isin([*DRAWN, *ends, *rises, *peaks["iteration"]])
    needed |= seeds["loss"].isin(peaks["low"])
    return seeds[(step <= ALL_STEPS_UNTIL) | (step % THEN_EVERY == 0) | needed]
