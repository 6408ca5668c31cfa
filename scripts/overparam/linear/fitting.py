"""The Gaussian model of Chapters 2 and 3, fitted to data."""

from typing import NamedTuple

import torch
from torch import Tensor

from overparam.numerics.arguments import Array, array, non_negative, require


class GaussianModel(NamedTuple):
    """The arguments that `sgd_risk`, `ridge_risk` and the bounds take."""

    spectrum: Tensor
    w_star: Tensor
    noise_variance: float


def fit_gaussian_model(X: Array, y: Array, noise_variance: float | None = None) -> GaussianModel:
    """H = X^T X / n, w* by least squares, and the noise from its residual, for centred X and y.

    Where least squares fits every row, the residual says nothing: the noise is then 0 unless given.
    """
    X, y = array("X", X, 2), array("y", y, 1)
    require(len(X) == len(y), f"X has {len(X)} rows, but y has {len(y)} entries")
    U, singular, _ = torch.linalg.svd(X, full_matrices=False)
    rank = int((singular > singular[0] * max(X.shape) * torch.finfo(X.dtype).eps).sum())
    U, singular, spare = U[:, :rank], singular[:rank], len(X) - rank - 1
    if noise_variance is None:
        noise_variance = ((y - U @ (U.T @ y)) ** 2).sum().item() / spare if spare > 0 else 0.0
    noise_variance = non_negative("noise_variance", noise_variance)
    return GaussianModel(singular**2 / len(X), U.T @ y / singular, noise_variance)
