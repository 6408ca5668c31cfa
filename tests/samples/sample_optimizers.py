"""A user's file, for the samples of `make same-numbers`."""

import torch


class Noisy(torch.optim.Optimizer):
    """Has a state, draws random numbers, and takes only the parameters with several axes."""

    def __init__(self, params, lr):
        super().__init__(params, {"lr": lr})
        if any(W.ndim < 2 for group in self.param_groups for W in group["params"]):
            raise ValueError("only matrices")

    @torch.no_grad()
    def step(self):
        for group in self.param_groups:
            for W in group["params"]:
                total = self.state[W].setdefault("total", torch.zeros_like(W))
                W.sub_(total.add_(W.grad) * torch.rand(()), alpha=group["lr"])
