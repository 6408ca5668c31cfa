"""The papers' networks as torch modules, for a user's study."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from overparam.adam.architectures import ARCHITECTURES
from overparam.deep_relu.descent import output_layer
from overparam.deep_relu.layers import he_weights
from overparam.numerics.arguments import count, positive, require
from overparam.studies.chapter_6.patches.train import initial_weights


def cnn(name: str) -> nn.Module:
    """A new network of Table 6.1: "alexnet", "vgg16" or "resnet18".

    It takes float images of shape (count, 3, 32, 32), and returns the logits of 10 classes. It does
    not normalise its input. Its weights come from torch's generator, which a run has seeded.
    """
    require(name in ARCHITECTURES, f"name must be one of {', '.join(ARCHITECTURES)}, not {name!r}")
    return ARCHITECTURES[name]()


def relu_network(inputs: int, *, width: int, depth: int) -> nn.Module:
    """A new network of Chapter 4, with `depth` hidden ReLU layers and no biases.

    It takes rows of `inputs` numbers, and returns one number for each, whose sign is the class.
    Weights start as N(0, 2 / width). The output layer is fixed: half +1 and half -1.
    """
    sizes = count("inputs", inputs, 1), count("width", width, 2), count("depth", depth, 1)
    require(width % 2 == 0, f"width must be even, not {width}")
    return _ReluNetwork(he_weights(*sizes, torch.default_generator))


def _cubed_relu(z: Tensor) -> Tensor:
    return z.relu() ** 3


def patch_cnn(
    activation: Callable[[Tensor], Tensor] = _cubed_relu,
    *,
    seed: int = 0,
    width: int = 20,
    dimension: int = 1000,
    initial_deviation: float = 0.01,
) -> nn.Module:
    """A new network of equation 6.2.1. A seed gives the initial weights of our runs.

    For each class j, F_j(x) is the sum of activation(w . patch) over its `width` filters w and over
    the patches of x. The default activation is the paper's max(0, z)^3. The module takes the `x` of
    `patch_data` and returns F_{+1} - F_{-1}, so the paper's loss is `softplus(-y * model(x))`. The
    rows of its parameter `weights` are the filters of class +1, and then those of class -1.
    """
    is_usable = callable(activation) and not isinstance(activation, type)
    require(is_usable, f"activation must be a function or a module's instance, not {activation!r}")
    sizes = count("width", width, 1), count("dimension", dimension, 2)
    deviation = positive("initial_deviation", initial_deviation)
    return _PatchCnn(initial_weights(*sizes, deviation, count("seed", seed, 0)), activation)


class _PatchCnn(nn.Module):
    def __init__(self, weights: Tensor, activation: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self.weights, self.activation = nn.Parameter(weights), activation

    def forward(self, x: Tensor) -> Tensor:
        by_filter = self.activation(x @ self.weights.T).sum(dim=-2)  # The sum over the patches.
        F_plus, F_minus = (filters.sum(dim=-1) for filters in by_filter.chunk(2, dim=-1))
        return F_plus - F_minus


class _ReluNetwork(nn.Module):
    output: Tensor

    def __init__(self, weights: list[Tensor]) -> None:
        super().__init__()
        self.weights = nn.ParameterList(weights)
        self.register_buffer("output", output_layer(len(weights[-1])))

    def forward(self, hidden: Tensor) -> Tensor:
        for W in self.weights:
            hidden = torch.relu(hidden @ W.T)
        return hidden @ self.output
