"""The papers' networks as torch modules, for a user's study."""

import torch
from torch import Tensor, nn

from overparam.adam.architectures import ARCHITECTURES
from overparam.deep_relu.descent import output_layer
from overparam.deep_relu.layers import he_weights
from overparam.numerics.arguments import count, require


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
