"""One run of a user's study."""

import copy
import random
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import torch

from overparam.lab.blame import blaming
from overparam.lab.columns import RESERVED
from overparam.lab.loading import load
from overparam.numerics.seeding import seed_from
from overparam.store.code import digest


def run(*, study: str, function: str, source: str, arguments: dict[str, Any]) -> pd.DataFrame:
    """The rows that the user's function returns. `source` digests its code, for the run's key."""
    loaded = load(study)
    _seed_everything(seed_from(digest(arguments)))
    called = getattr(loaded.module, function)
    given = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
    with blaming(called, f"in {function}({given})"):
        return _as_rows(called(**copy.deepcopy(arguments)))


def _seed_everything(seed: int) -> None:
    """A function that seeds nothing still gives the same rows in any job."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    torch.manual_seed(seed)


def _as_rows(result: Any) -> pd.DataFrame:
    if isinstance(result, pd.Series | Mapping):
        row = _plain(dict(result))
        is_table = row and all(isinstance(value, list) for value in row.values())
        result = pd.DataFrame(row if is_table else [row])
    elif isinstance(result, list) and all(isinstance(row, Mapping) for row in result):
        result = pd.DataFrame(map(_plain, result))
    if not isinstance(result, pd.DataFrame) or result.empty:
        raise TypeError("a run must return a dict, a list of dicts or a DataFrame, with a value")
    rows = result.reset_index(drop=not any(result.index.names)).rename(columns=str)
    if taken := sorted(RESERVED.intersection(rows)):
        raise ValueError(f"overparam adds the column {taken[0]} itself; give yours another name")
    pa.Table.from_pandas(rows)  # Fails here, and not in the store, on what parquet cannot hold.
    return rows.astype({"diverged": bool}) if "diverged" in rows else rows


def _plain(row: Mapping[str, Any]) -> dict[str, Any]:
    """The row with Python's numbers and lists for arrays and tensors."""
    return {name: v.tolist() if hasattr(v, "tolist") else v for name, v in row.items()}
