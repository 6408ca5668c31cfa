"""GD, sign descent, Adam and AdamW on one tensor, without `torch.optim`'s cost per step."""

import torch
from torch import Tensor

from overparam.numerics.arguments import require

NAMES = ("gd", "sign", "adam", "adamw")
BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8  # PyTorch's defaults, as section 6.5 asks.


def initial_moments(W: Tensor) -> list[Tensor]:
    """Adam's m and v before the first step."""
    return [torch.zeros_like(W), torch.zeros_like(W)]


def update(
    optimizer: str,
    W: Tensor,
    G: Tensor,
    moments: list[Tensor],
    *,
    k: int,
    step_size: float,
    penalty: float,
) -> None:
    """Takes step `k`, counted from 1, in place. `G` is the loss's gradient, and is overwritten.

    The penalty joins the gradient, except in "adamw", where it shrinks the weights directly.
    """
    require(optimizer in NAMES, f"optimizer must be one of {', '.join(NAMES)}, not {optimizer!r}")
    if optimizer == "adamw":
        W *= 1 - step_size * penalty
    else:
        G.add_(W, alpha=penalty)
    if optimizer in ("gd", "sign"):
        W.sub_(G if optimizer == "gd" else G.sign_(), alpha=step_size)
        return
    m, v = moments
    m.lerp_(G, 1 - BETA1)
    v.lerp_(G.square_(), 1 - BETA2)
    correction = (1 - BETA2**k) ** 0.5
    root = torch.sqrt(v, out=G).add_(EPSILON * correction)
    W.addcdiv_(m, root, value=-step_size * correction / (1 - BETA1**k))
