"""Equations 16 and 17 as written, for any coefficients c_{k,j}: O(T^3 d) time for T steps."""

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor

from overparam.numerics.arguments import Array
from overparam.volterra.methods import checked_coefficients
from overparam.volterra.problem import Modes, checked, checked_fraction, decompose

POLYNOMIAL_VALUES = 2**22  # Held at once: 32 MB.


def kernel(
    A: Array, *, coefficients: Array, batch_fraction: float, penalty: float = 0.0, M: Array = None
) -> NDArray[np.float64]:
    """K[t, k] = tr(N_{t,k} M N_{t,k} A^T A) / n of equation 17. M defaults to A^T A."""
    A = checked(A, np.zeros(len(A))).A
    statistic = None if M is None else (M, np.zeros(A.shape[1]), 0)
    modes = decompose(checked(A, np.zeros(len(A)), penalty, None, statistic))
    c, zeta = checked_coefficients(coefficients), checked_fraction(batch_fraction)
    return _kernels(modes, c, zeta)[-1].numpy()


def predict_general(
    A: Array,
    b: Array,
    *,
    coefficients: Array,
    batch_fraction: float,
    penalty: float = 0.0,
    x0: Array = None,
    statistic: Array = None,
) -> pd.DataFrame:
    """What `predict` returns, for x_{k+1} = x_0 + sum_j `coefficients`[k, j] g_j (Definition 2)."""
    c, zeta = checked_coefficients(coefficients), checked_fraction(batch_fraction)
    return solve(decompose(checked(A, b, penalty, x0, statistic)), c, zeta)


def solve(modes: Modes, c: Tensor, zeta: float) -> pd.DataFrame:
    """Equation 16, by forward substitution."""
    T, sigma = len(c), modes.singular
    y = modes.x0.repeat(T + 1, 1)
    gradients = torch.zeros_like(y)
    for k in range(T):  # Equation 6.
        gradients[k] = sigma * (sigma * y[k] - modes.target) + modes.penalty * y[k]
        y[k + 1] += zeta * c[k, : k + 1] @ gradients[: k + 1]
    K = zeta * (1 - zeta) * _kernels(modes, c, zeta)
    psi = ((sigma * y - modes.target) ** 2).sum(1) / 2 + modes.floor
    for t in range(1, T + 1):
        psi[t] += K[0, t, 1 : t + 1] @ psi[:t]
    frame = pd.DataFrame({"step": np.arange(T + 1), "loss": psi.numpy()})
    if modes.statistic is not None:
        frame["statistic"] = (modes.statistic(y) + K[1, :, 1:] @ psi[:-1]).numpy()
    return frame


def _kernels(modes: Modes, c: Tensor, zeta: float) -> Tensor:
    """The kernel of the loss, then that of the statistic if there is one."""
    T, s = len(c), modes.singular**2
    hessians = [s] if modes.statistic is None else [s, modes.statistic.S.diagonal()]
    weights = torch.stack(hessians, dim=1) * s[:, None] / modes.samples
    K = s.new_zeros(T + 1, T + 1, len(hessians))
    size = max(1, POLYNOMIAL_VALUES // (T + 1) ** 2)
    for H, weight in zip((s + modes.penalty).split(size), weights.split(size), strict=True):
        N = s.new_zeros(T + 1, T + 1, len(H))
        for k in range(T):
            earlier = c[k, : k + 1] @ N[: k + 1, : k + 1].flatten(1)
            N[k + 1, : k + 1] = zeta * H * earlier.view(k + 1, -1)
            N[k + 1, 1 : k + 2] -= c[k, : k + 1, None]
        K += N.square_() @ weight
    return K.permute(2, 0, 1)
