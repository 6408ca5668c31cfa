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


class Rateless(torch.optim.Optimizer):
    """Has no `lr` for a schedule to change, and a state of its own form."""

    def __init__(self, params):
        super().__init__(params, {})

    def state_dict(self):
        return {}

    def load_state_dict(self, state):
        pass

    @torch.no_grad()
    def step(self):
        for W in self.param_groups[0]["params"]:
            W.sub_(W.grad, alpha=0.01)


class Habits(torch.optim.Optimizer):
    """Has modes, calls an optional closure twice, and holds what a checkpoint cannot."""

    def __init__(self, params, lr, keeps=False, **others):
        super().__init__(params, {"lr": lr, "shape": lambda G: G})
        self.keeps = keeps

    def train(self):
        pass

    def eval(self):
        pass

    @torch.no_grad()
    def step(self, closure=None):
        for _ in range(2):
            closure()
            for W in self.param_groups[0]["params"]:
                W.sub_(self.defaults["shape"](W.grad), alpha=self.param_groups[0]["lr"])
                if self.keeps:
                    self.state[W]["function"] = lambda: None


class NeverAlone(Rateless):
    """Accepts no parameter by itself."""

    def step(self):
        assert len(self.param_groups[0]["params"]) > 1
        super().step()
