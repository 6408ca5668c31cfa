"""Winograd's convolution against torch's own."""

import copy

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from overparam.adam.architectures import ARCHITECTURES
from overparam.adam.winograd import WinogradConv, use_winograd


def output_and_gradients(convolve, input, weight):
    output = convolve(input)
    above = torch.randn(output.shape, generator=torch.Generator().manual_seed(1))
    return output, *torch.autograd.grad(output, (input, weight), above.to(output.dtype))


@pytest.mark.parametrize("shape", [(2, 2), (4, 4), (4, 2), (3, 3), (8, 8)])
@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_it_is_the_same_function_with_the_same_gradients(shape, layout):
    torch.manual_seed(0)
    layer = nn.Conv2d(5, 7, 3, padding=1, bias=False).to(torch.float64, memory_format=layout)
    input = torch.randn(3, 5, *shape).to(torch.float64, memory_format=layout).requires_grad_()
    expected = output_and_gradients(layer, input, layer.weight)
    use_winograd(layer)
    assert type(layer) is WinogradConv
    torch.testing.assert_close(output_and_gradients(layer, input, layer.weight), expected)


@pytest.mark.parametrize("side", [2, 4])
def test_bfloat16_is_within_one_percent_of_float32(side):
    torch.manual_seed(0)
    use_winograd(layer := nn.Conv2d(64, 64, 3, padding=1, bias=False))
    input = torch.randn(8, 64, side, side).relu().bfloat16().requires_grad_()
    exact = output_and_gradients(
        lambda x: F.conv2d(x.float(), layer.weight, padding=1), input, layer.weight
    )
    for ours, theirs in zip(output_and_gradients(layer, input, layer.weight), exact, strict=True):
        assert 0 < (ours - theirs).norm() / theirs.norm() < 0.01


@pytest.mark.parametrize(("model", "layers"), [("alexnet", 0), ("vgg16", 6), ("resnet18", 3)])
def test_a_network_keeps_its_outputs_and_only_small_inputs_take_it(model, layers, monkeypatch):
    torch.manual_seed(0)
    plain, images = ARCHITECTURES[model]().double(), torch.randn(4, 3, 32, 32).double()
    use_winograd(fast := copy.deepcopy(plain))
    calls, convolve = [], F.conv2d
    monkeypatch.setattr(F, "conv2d", lambda *given: calls.append(1) or convolve(*given))
    expected, all_layers = plain(images), len(calls)
    calls.clear()
    torch.testing.assert_close(fast(images), expected)
    assert all_layers - len(calls) == layers
    assert list(fast.state_dict()) == list(plain.state_dict())
