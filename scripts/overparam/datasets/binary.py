"""Two classes of images as a binary classification problem on the unit sphere."""

import math
from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor


def two_classes(
    images: NDArray[np.uint8], labels: NDArray[np.int64], classes: Sequence[int], examples: int
) -> tuple[Tensor, Tensor]:
    """The first `examples` images of two classes as rows of pixels, and their labels, +1 or -1."""
    chosen = np.flatnonzero(np.isin(labels, classes))
    if len(chosen) < examples:
        raise ValueError(
            f"{examples} examples were asked for, but classes {classes[0]} and {classes[1]} "
            f"have only {len(chosen)}"
        )
    chosen = chosen[:examples]
    y = np.where(labels[chosen] == classes[0], 1.0, -1.0)
    return torch.from_numpy(images[chosen]).flatten(1).float(), torch.from_numpy(y).float()


def on_sphere(rows: Tensor, last_entry: float = 0.0) -> Tensor:
    """The rows at unit norm, with Assumption 4.4.1's constant last entry if one is given."""
    unit = F.normalize(rows, dim=1)
    if not last_entry:
        return unit
    return F.pad(math.sqrt(1 - last_entry**2) * unit, (0, 1), value=last_entry)
