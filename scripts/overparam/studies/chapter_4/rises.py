"""How far the loss rose in Figure 4.1's runs, where the step was not "small enough"."""

import numpy as np
import pandas as pd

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
        f"At worst, the loss went from {low:.3g} back up to {high:.3g} "
        f"({run['data']}, width {run['width']})."
    )
