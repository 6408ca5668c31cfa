"""The two-layer CNN of equation 6.2.1, with the activation max(0, z)^3.

W has 2m rows: the filters of class +1, then those of class -1. Each filter is applied to both
patches, so the order of the patches does not matter.
"""

import torch
from torch import Tensor

from overparam.adam.patches import Patches
from overparam.numerics.products import product


def margins(W: Tensor, data: Patches) -> Tensor:
    """F_y - F_{-y} for each example."""
    return _forward(W, data)[0]


def error(W: Tensor, data: Patches) -> float:
    """The share of examples with F_y <= F_{-y}."""
    return 1 - int((margins(W, data) > 0).count_nonzero()) / len(data.y)


def gradient(W: Tensor, data: Patches) -> Tensor:
    """The gradient of the mean cross-entropy, without the penalty."""
    margin, sign, feature_squared, noise_squared = _forward(W, data)
    slope = torch.sigmoid(-margin) * data.y * (-3 / len(margin))
    G = product(noise_squared.mul_(torch.outer(sign, slope)), data.noise)
    G[:, 0] += sign * (feature_squared @ (slope * data.y))
    return G


def feature_learning(W: Tensor) -> float:
    """max_r <w_{1,r}, v>."""
    return W[: len(W) // 2, 0].max().item()


def noise_memorisation(W: Tensor, data: Patches) -> float:
    """min_i max_r <w_{1,r}, xi_i> over the positive examples."""
    return (W[: len(W) // 2] @ data.noise[data.y > 0].T).amax(0).min().item()


def _forward(W: Tensor, data: Patches) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    sign = W.new_ones(len(W))
    sign[len(W) // 2 :] = -1
    feature, noise = torch.outer(W[:, 0], data.y).relu_(), product(W, data.noise.T).relu_()
    feature_squared, noise_squared = feature * feature, noise * noise
    cubes = feature.mul_(feature_squared).addcmul_(noise, noise_squared)
    return data.y * (sign @ cubes), sign, feature_squared, noise_squared
