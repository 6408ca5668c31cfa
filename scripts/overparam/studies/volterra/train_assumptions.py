"""The rest of Assumptions 3 to 5, on the kinds of data of Volterra Figure 2."""

import pandas as pd
import torch
import torch.nn.functional as F

from overparam.datasets.images import Images
from overparam.numerics.seeding import generator
from overparam.volterra.assumptions import left_sides
from overparam.volterra.resolvent import contour, standardised


def volterra_assumptions(
    *,
    data: Images,
    samples: int,
    random_features: int,
    scaling: str,
    contour_points: int,
    draws: int,
    seed: int,
) -> pd.DataFrame:
    """One row per random subset of the images. 0 features means raw pixels.

    b and x0 have the norm 1. b tells the even classes from the odd, and x0 is random.
    """
    rows = []
    for draw in range(draws):
        source = generator("assumptions", samples, draw, seed)
        chosen = torch.randperm(len(data.train_images), generator=source)[:samples].numpy()
        pixels = torch.from_numpy(data.train_images[chosen]).flatten(1).double()
        A = standardised(pixels) if scaling == "standardised" else F.normalize(pixels)
        if random_features:
            A = (A @ torch.randn(A.shape[1], random_features, generator=source).double()).relu()
        b = (2.0 * torch.from_numpy(data.train_labels[chosen] % 2).double() - 1) / samples**0.5
        x0 = F.normalize(torch.randn(A.shape[1], generator=source).double(), dim=0)
        found = left_sides(A, b, x0, contour(1, contour_points))
        rows.append({"draw": draw, **found})
    return pd.DataFrame(rows)
