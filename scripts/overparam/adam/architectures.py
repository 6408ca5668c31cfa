"""The three CIFAR-10 networks of Table 6.1."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

CLASSES = 10
VGG16_STAGES = ((64, 2), (128, 2), (256, 3), (512, 3), (512, 3))  # Channels, convolutions.
RESNET18_BLOCKS = ((64, 1), (64, 1), (128, 2), (128, 1), (256, 2), (256, 1), (512, 2), (512, 1))


class SmallMapConv(nn.Conv2d):
    """A padded 3x3 convolution of an input of 2x2 pixels, as one dense product.

    The function and the parameters are `nn.Conv2d`'s. It skips the 20 of 36 taps that fall on
    padding.
    """

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs, 3, padding=1)

    def forward(self, input: Tensor) -> Tensor:
        assert self.bias is not None
        taps = self.weight.to(input.dtype).permute(0, 2, 3, 1)
        dense = torch.cat([taps[:, 1 - i : 3 - i, 1 - j : 3 - j] for i in (0, 1) for j in (0, 1)])
        pixels = input.permute(0, 2, 3, 1).flatten(1)
        output = F.linear(pixels, dense.flatten(1), self.bias.repeat(4))
        return output.unflatten(1, (2, 2, -1)).permute(0, 3, 1, 2)


class ResidualBlock(nn.Module):
    """The basic block of He et al. (2016)."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            _normalised(inputs, outputs, 3, stride), nn.ReLU(True), _normalised(outputs, outputs, 3)
        )
        self.shortcut = _normalised(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, input: Tensor) -> Tensor:
        return F.relu(self.branch(input) + self.shortcut(input), inplace=True)


def alexnet() -> nn.Sequential:
    """The CIFAR AlexNet, without batch normalisation. Pooling commutes with ReLU, so goes first."""
    return nn.Sequential(
        *(nn.Conv2d(3, 64, 11, stride=4, padding=5), nn.MaxPool2d(2), nn.ReLU(True)),
        *(nn.Conv2d(64, 192, 5, padding=2), nn.MaxPool2d(2), nn.ReLU(True)),
        *(SmallMapConv(192, 384), nn.ReLU()),
        *(SmallMapConv(384, 256), nn.ReLU()),
        *(SmallMapConv(256, 256), nn.MaxPool2d(2), nn.ReLU(True)),
        *(nn.Flatten(), nn.Linear(256, CLASSES)),
    )


def vgg16() -> nn.Sequential:
    """VGG-16 with batch normalisation and one linear head."""
    network, inputs = nn.Sequential(), 3
    for outputs, convolutions in VGG16_STAGES:
        for _ in range(convolutions):
            network.extend([_normalised(inputs, outputs, 3), nn.ReLU(True)])
            inputs = outputs
        network.append(nn.MaxPool2d(2))
    return network.extend([nn.Flatten(), nn.Linear(inputs, CLASSES)])


def resnet18() -> nn.Sequential:
    """ResNet-18 with a 3x3 stem and no max-pooling."""
    network, inputs = nn.Sequential(_normalised(3, 64, 3), nn.ReLU(True)), 64
    for outputs, stride in RESNET18_BLOCKS:
        network.append(ResidualBlock(inputs, outputs, stride))
        inputs = outputs
    return network.extend([nn.AvgPool2d(4), nn.Flatten(), nn.Linear(inputs, CLASSES)])


def _normalised(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


ARCHITECTURES = {"alexnet": alexnet, "vgg16": vgg16, "resnet18": resnet18}
