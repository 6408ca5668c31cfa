"""Winograd's convolution with large tiles against torch's own."""

import copy

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from overparam.adam.architectures import ARCHITECTURES
from overparam.adam.large_tiles import LargeTileConv, use_large_tiles


def output_and_gradients(layer, input):
    output = layer(input)
    above = torch.randn(output.shape, generator=torch.Generator().manual_seed(1))
    return output, *torch.autograd.grad(output, (input, layer.weight), above.to(output.dtype))


# 11 images of 32x32 and 130 of 4x4 are each taken in two parts of unequal size.
@pytest.mark.parametrize(("count", "side"), [(3, 2), (130, 4), (1, 8), (3, 16), (11, 32)])
@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_it_is_the_same_function_with_the_same_gradients(count, side, layout):
    torch.manual_seed(0)
    layer = nn.Conv2d(17, 7, 3, padding=1, bias=False).to(torch.float64, memory_format=layout)
    input = torch.randn(count, 17, side, side).to(torch.float64, memory_format=layout)
    input.requires_grad_()
    expected = output_and_gradients(layer, input)
    use_large_tiles(layer)
    assert type(layer) is LargeTileConv
    torch.testing.assert_close(output_and_gradients(layer, input), expected)


@pytest.mark.parametrize("side", [2, 4, 8, 32])
def test_float32_is_within_one_part_in_ten_thousand_of_float64(side):
    torch.manual_seed(0)
    layer = nn.Conv2d(64, 64, 3, padding=1, bias=False)
    input = torch.randn(4, 64, side, side).relu().requires_grad_()
    exact = output_and_gradients(copy.deepcopy(layer).double(), input.double())
    use_large_tiles(layer)
    for ours, theirs in zip(output_and_gradients(layer, input), exact, strict=True):
        assert 0 < (ours - theirs).norm() / theirs.norm() < 1e-4


@pytest.mark.parametrize(("model", "layers"), [("alexnet", 0), ("vgg16", 12), ("resnet18", 13)])
def test_a_network_keeps_its_outputs_and_its_gradients(model, layers, monkeypatch):
    torch.manual_seed(0)
    plain, images = ARCHITECTURES[model]().double(), torch.randn(3, 3, 32, 32).double()
    use_large_tiles(fast := copy.deepcopy(plain))
    calls, convolve = [], F.conv2d
    monkeypatch.setattr(F, "conv2d", lambda *given: calls.append(1) or convolve(*given))

    def outcome(network):
        calls.clear()
        logits = network(images)
        loss = F.cross_entropy(logits, torch.arange(3))
        return (logits, *torch.autograd.grad(loss, network.parameters())), len(calls)

    (expected, all_layers), (ours, left) = outcome(plain), outcome(fast)
    torch.testing.assert_close(ours, expected)
    assert all_layers - left == layers
    assert list(fast.state_dict()) == list(plain.state_dict())
