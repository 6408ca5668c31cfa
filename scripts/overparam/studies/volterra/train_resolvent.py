"""Volterra Figure 2: the resolvent's off-diagonal entries on random subsets of images."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from overparam.datasets.images import Images
from overparam.datasets.npz import leading_rows
from overparam.numerics.seeding import generator
from overparam.store.tracker import Tracker
from overparam.volterra.resolvent import off_diagonal, resolvent, standardised

POOL = 60_000  # Subsets are drawn from this many leading images.


def resolvent_entries(
    *,
    data: Images | Path,
    tracker: Tracker,
    samples: int,
    random_features: int,
    z: float,
    percentile: float,
    draws: int,
    seed: int,
) -> pd.DataFrame:
    """One row per draw: the largest entry and a percentile. 0 features means raw pixels."""
    images = leading_rows(data, "X", POOL) if isinstance(data, Path) else data.train_images
    state: dict[str, Any] = tracker.resume() or {"rows": []}
    for draw in range(len(state["rows"]), draws):
        source = generator("resolvent", samples, draw, seed)
        chosen = torch.randperm(len(images), generator=source)[:samples].numpy()
        A = standardised(torch.from_numpy(images[chosen]).flatten(1).double())
        if random_features:
            W = torch.randn(A.shape[1], random_features, generator=source).double()
            A = standardised((A @ W).relu())
        entries = off_diagonal(resolvent(A, z)).numpy()
        state["rows"].append(
            (draw, entries.max().item(), np.percentile(entries, percentile).item())
        )
        tracker.update(draw + 1, draws, state)
    return pd.DataFrame(state["rows"], columns=["draw", "largest", "at_percentile"])
