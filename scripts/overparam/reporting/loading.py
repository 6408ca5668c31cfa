"""An exhibit's rows for a notebook: `overparam.load`."""

import warnings
from pathlib import Path

import pandas as pd

from overparam.jobs.gather import read_exhibit
from overparam.review.runs import RESERVED
from overparam.store.frames import read_frame
from overparam.store.locations import RECORD


def rows_of(exhibit: str, scale: str | None, *, provenance: bool) -> pd.DataFrame:
    """See `overparam.load`."""
    folder = Path("results", scale) if scale else RECORD
    names = sorted(path.stem for path in folder.glob("*.parquet"))
    if exhibit not in names:
        has = f"It has {', '.join(names)}." if names else "Build it there first."
        raise FileNotFoundError(f"{folder.absolute()} has no exhibit {exhibit!r}. {has}")
    path = folder / f"{exhibit}.parquet"
    if exhibit in ("claims", "robustness"):
        return read_frame(path)
    rows = read_exhibit(path)
    if provenance:
        return rows
    for note in rows.loc[rows["stand_in"], "stand_in_note"].unique():  # Its column is left out.
        warnings.warn(f"{exhibit} has stand-in data. {note}", stacklevel=3)
    return rows.drop(columns=rows.columns.intersection(list(RESERVED - {"by_user"})))
