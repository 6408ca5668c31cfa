"""Chapter 5's network, sqrt(m) W_L relu(... relu(W_1 x)), trained until it fits every label."""

from collections.abc import Sequence

import torch
from torch import Tensor

from overparam.deep_relu.layers import backward, forward, he_weights, logistic_slope
from overparam.numerics.products import product


def initial_weights(
    inputs: int, width: int, layers: int, generator: torch.Generator
) -> list[Tensor]:
    """Hidden layers with N(0, 2 / m) entries, then the row W_L with N(0, 1 / m) entries."""
    hidden = he_weights(inputs, width, layers - 1, generator)
    return [*hidden, torch.randn(1, width, generator=generator) / width**0.5]


class Sample:
    """Training data, on which GD needs only the first layer's pre-activations Z = W_1 X^T.

    A step changes Z by -eta G X X^T. With fewer examples than twice the inputs, one product with
    the Gram matrix is cheaper than two with X. Either is bound by memory for a narrow network, so
    several networks share each product.
    """

    def __init__(self, X: Tensor, y: Tensor) -> None:
        self.X, self.y = X, y
        self.factors = [product(X, X.T)] if len(X) < 2 * X.shape[1] else [X.T.contiguous(), X]

    def start(self, weights: Sequence[Tensor]) -> list[Tensor]:
        """The network that `step` advances: Z, then the other layers."""
        return [product(weights[0], self.X.T), *(W.clone() for W in weights[1:])]

    def step(self, networks: Sequence[Sequence[Tensor]], step_scale: float) -> list[Tensor]:
        """A GD step of `step_scale` / m on each network, in place. Returns the prior outputs."""
        outputs, signals = zip(
            *(self._step_above(net, step_scale) for net in networks), strict=True
        )
        change = torch.cat(signals).T
        for factor in self.factors:
            change = product(factor, change)
        for (Z, *_), share in zip(networks, change.T.split(list(map(len, signals))), strict=True):
            Z.sub_(share, alpha=step_scale / len(Z))
        return list(outputs)

    def errors(self, f: Tensor) -> int:
        """The number of misclassified examples. An output of exactly zero is an error."""
        return len(f) - int((self.y * f > 0).count_nonzero())

    def _step_above(self, network: Sequence[Tensor], step_scale: float) -> tuple[Tensor, Tensor]:
        """Steps every layer but the first. Returns the outputs, and the loss's gradient in Z."""
        Z, *inner, last = network
        scale, step_size = len(Z) ** 0.5, step_scale / len(Z)
        hidden = [Z, *forward(inner, Z.relu())]
        f = scale * (last[0] @ hidden[-1])
        slope = logistic_slope(f, self.y) * (scale / len(f))
        *signals, G = backward([Z, *inner], hidden, torch.outer(last[0], slope))
        for W, signal, below in zip(inner, reversed(signals), hidden[1:], strict=False):
            W.sub_(product(signal, below.T), alpha=step_size)
        last.sub_(hidden[-1] @ slope, alpha=step_size)
        return f, G
