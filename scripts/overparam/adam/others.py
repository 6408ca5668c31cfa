"""An optimiser that torch lacks."""

from typing import Any

import torch
from torch.optim import Optimizer


class Lion(Optimizer):
    """Chen et al. (2023): w <- w - lr sign(b1 m + (1 - b1) g), then m <- b2 m + (1 - b2) g."""

    def __init__(self, params: Any, lr: float, betas: tuple[float, float] = (0.9, 0.99)) -> None:
        super().__init__(params, {"lr": lr, "betas": betas})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            first, second = group["betas"]
            for W in group["params"]:
                m = self.state[W].setdefault("m", torch.zeros_like(W))
                W.sub_(m.lerp(W.grad, 1 - first).sign_(), alpha=group["lr"])
                m.lerp_(W.grad, 1 - second)
