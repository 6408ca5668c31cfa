"""Definition 6.2.1's data in billions of dimensions, of which only a few are stored.

A training set touches the first coordinate and at most n s others. The gradient of any other weight
is lambda w, so those weights evolve independently of the data and of each other, and all have one
distribution. A network therefore stores the first coordinate, the touched ones, and s more as a
sample of the rest. Training is exact. A test example's untouched entries fall on the sample.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from overparam.adam.patches import Patches


class SparsePatches(NamedTuple):
    """Labels, each noise patch's s coordinates and values as rows, and alpha."""

    y: Tensor
    support: Tensor
    values: Tensor
    feature_noise: float

    def split(self, size: int) -> list["SparsePatches"]:
        """The examples in batches, since their stored form is dense."""
        parts = zip(*(each.split(size) for each in self[:3]), strict=True)
        return [SparsePatches(y, k, values, self.feature_noise) for y, k, values in parts]

    def stored(self, touched: Tensor) -> Patches:
        """The examples on the stored coordinates: the first, the sorted `touched`, the sample."""
        examples, sparsity = self.support.shape
        place = torch.searchsorted(touched, self.support).clamp_(max=len(touched) - 1)
        in_sample = len(touched) + torch.arange(sparsity)
        columns = 1 + torch.where(touched[place] == self.support, place, in_sample)
        noise = torch.zeros(examples, 1 + len(touched) + sparsity).scatter_(1, columns, self.values)
        noise[:, 0] = -self.feature_noise * self.y
        return Patches(self.y, noise)


def draw_sparse_patches(
    examples: int,
    *,
    dimension: int,
    sparsity: int,
    noise_deviation: float,
    feature_noise: float,
    seed: int,
) -> SparsePatches:
    """A balanced sample with the distribution of `draw_patches`, in memory that is free of d."""
    draws = np.random.default_rng(seed)
    y = torch.where(torch.arange(examples) < examples / 2, 1.0, -1.0)
    support = np.stack([1 + draws.choice(dimension - 1, sparsity, replace=False) for _ in y])
    values = noise_deviation * draws.standard_normal(support.shape, np.float32)
    return SparsePatches(y, torch.from_numpy(support), torch.from_numpy(values), feature_noise)


def full_norm(stored: Tensor, *, sample: int, untouched: int, order: int) -> float:
    """The entrywise norm over all d weights. The last `sample` columns stand for `untouched`."""
    sums = stored.double().abs().pow(order).sum(0)
    return float(sums[:-sample].sum() + untouched * sums[-sample:].mean()) ** (1 / order)
