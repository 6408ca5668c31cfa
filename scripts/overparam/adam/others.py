"""Any `torch.optim.Optimizer` in the place of the paper's two, and one that torch lacks."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer

from overparam.errors import UserError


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


class Adapted:
    """An optimiser of any class, on every parameter that it accepts, and `fallback` on the others.

    `penalty` times each parameter joins its gradient, as in the paper, unless `options` has a
    `weight_decay`: then the penalty is left to the optimiser.
    """

    def __init__(
        self,
        kind: type[Optimizer],
        options: Mapping[str, Any],
        parameters: Iterable[Tensor],
        penalty: float,
        fallback: Callable[[list[Tensor]], Optimizer] | None = None,
    ) -> None:
        self.taken, self.refused = [], []
        refusal = None
        for parameter in parameters:
            try:
                kind([parameter], **options)
                self.taken.append(parameter)
            except Exception as error:  # The class is the user's, and may raise anything.
                self.refused.append(parameter)
                refusal = error
        if not self.taken:
            given = ", ".join(f"{name}={value!r}" for name, value in options.items())
            raise UserError(f"{kind.__name__}({given}) cannot be made: {refusal}")
        self.parts = [kind(self.taken, **options)]
        self.parts += [fallback(self.refused)] if self.refused and fallback else []
        self.penalty = 0 if "weight_decay" in options else penalty
        closure = inspect.signature(self.parts[0].step).parameters.get("closure")
        self.needs_closure = closure is not None and closure.default is closure.empty

    @property
    def param_groups(self) -> list[dict[str, Any]]:
        return [group for part in self.parts for group in part.param_groups]

    def step(self, closure: Callable[[], Tensor]) -> None:
        """One step from the gradients in place. `closure` renews them, for L-BFGS and its like."""

        def penalised() -> Tensor:
            loss = closure()
            self._penalise()
            return loss + self.penalty / 2 * sum(W.detach().square().sum() for W in self.taken)

        own, *others = self.parts
        if self.needs_closure:
            own.step(penalised)  # type: ignore[arg-type]
        else:
            self._penalise()
            own.step()
        for other in others:
            other.step()

    def state_dict(self) -> list[dict[str, Any]]:
        return [part.state_dict() for part in self.parts]

    def load_state_dict(self, states: list[dict[str, Any]]) -> None:
        for part, state in zip(self.parts, states, strict=True):
            part.load_state_dict(state)

    def _penalise(self) -> None:
        for W in self.taken:
            assert W.grad is not None
            W.grad.add_(W.detach(), alpha=self.penalty)
