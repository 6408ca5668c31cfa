"""Volterra Figure 2: the resolvent's off-diagonal entries on random subsets of images."""

from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F

from overparam.datasets.images import Images
from overparam.datasets.npz import leading_rows
from overparam.numerics.seeding import generator
from overparam.store.tracker import Tracker
from overparam.volterra.resolvent import contour, off_diagonal, resolvent, standardised

POOL = 60_000  # Subsets are drawn from this many leading images.
COLUMNS = ["draw", "largest", "at_percentile", "contour_largest", "contour_at_percentile"]


def resolvent_entries(
    *,
    data: Images | Path,
    tracker: Tracker,
    samples: int,
    random_features: int,
    z: float | str,
    percentile: float,
    draws: int,
    seed: int,
    scaling: str = "standardised",
    features: str = "standardised",
    contour_points: int = 0,
    contour_norm: float = 1,
) -> pd.DataFrame:
    """One row per draw: the largest entry and a percentile, at z and over the contour.

    0 features means raw pixels. On the contour, A is scaled to the norm `contour_norm`.
    """
    images = leading_rows(data, "X", POOL) if isinstance(data, Path) else data.train_images
    state: dict[str, Any] = tracker.resume() or {"rows": []}
    for draw in range(len(state["rows"]), draws):
        source = generator("resolvent", samples, draw, seed)
        chosen = torch.randperm(len(images), generator=source)[:samples].numpy()
        pixels = torch.from_numpy(images[chosen]).flatten(1).double()
        A = standardised(pixels) if scaling == "standardised" else F.normalize(pixels)
        if random_features:
            W = torch.randn(A.shape[1], random_features, generator=source).double()
            A = (A @ W).relu()
            A = standardised(A) if features == "standardised" else A / random_features**0.5
        values, vectors = map(torch.from_numpy, np.linalg.eigh((A @ A.T).numpy()))
        found = [off_diagonal(resolvent(values, vectors, complex(z)))]
        if contour_points:
            scaled = (values * contour_norm**2 / values[-1]).float(), vectors.float()
            points = contour(contour_norm, contour_points)
            largest = reduce(torch.maximum, (resolvent(*scaled, point).abs() for point in points))
            found.append(off_diagonal(largest))
        sizes = np.percentile([entries.numpy() for entries in found], [100, percentile], axis=1)
        state["rows"].append((draw, *sizes.T.ravel().tolist()))
        tracker.update(draw + 1, draws, state)
    return pd.DataFrame(state["rows"], columns=COLUMNS[: len(state["rows"][0])])
