"""The orders of the two risks behind Chapter 3's theorems, with hidden constants at 1."""

import torch
from torch import Tensor


def sgd_order(lam: Tensor, w: Tensor, *, noise_variance: float, gamma: float, N: int) -> float:
    """Theorem 3.7.1 at its best k_1 and k_2. With v = (I - gamma H)^N w*, for iterates N to 2N - 1:

    risk <~ |v|^2_{H^-1, 0:k1} / (gamma N)^2 + |v|^2_{H, k1:}
            + (sigma^2 + |w*|^2_H) (k_2 + (gamma N)^2 sum_{i > k2} lambda_i^2) / N
    """
    learnt = (gamma * N * lam) ** 2
    bias = (lam * ((1 - gamma * lam) ** N * w) ** 2 / learnt.clamp(min=1)).sum()
    return float(bias + (noise_variance + lam @ w**2) * learnt.clamp(max=1).sum() / N)


def ridge_order(
    lam: Tensor, w: Tensor, *, noise_variance: float, penalty: float, N: float, b: float = 2
) -> float:
    """Theorem 3.7.2. With r_k = penalty + sum_{i > k} lambda_i, and k the least with
    b lambda_{k+1} <= r_k / N:

    risk >~ (r_k / N)^2 |w*|^2_{H^-1, 0:k} + |w*|^2_{H, k:}
            + sigma^2 (k / N + N sum_{i > k} lambda_i^2 / r_k^2)
    """
    following = torch.cat([lam, lam.new_zeros(1)])
    rest = penalty + following.flip(0).cumsum(0).flip(0)
    k = int((b * following <= rest / N).nonzero()[0])
    bias = (rest[k] / N) ** 2 * (w[:k] ** 2 / lam[:k]).sum() + lam[k:] @ w[k:] ** 2
    return float(bias + noise_variance * (k / N + N * (lam[k:] ** 2).sum() / rest[k] ** 2))
