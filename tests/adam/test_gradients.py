"""The CUDA graph's bookkeeping, rehearsed on the CPU: a replay repeats the recorded call."""

import pytest
import torch
from torch import nn

from overparam.adam import gradients
from overparam.adam.image_training import train_epoch
from overparam.numerics.seeding import generator


def trained(graphed):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(4, 6), nn.BatchNorm1d(6), nn.Linear(6, 3))
    own, optimizer = (
        gradients.Gradients(model, graphed=graphed),
        torch.optim.SGD(model.parameters(), 0.1),
    )
    X, y = torch.randn(20, 4, generator=generator(0)), torch.arange(20) % 3
    losses = [train_epoch(own, optimizer, zip(X.split(8), y.split(8), strict=True)) for _ in "ab"]
    return own, losses, model.state_dict()


def rehearsed(work):
    for _ in range(gradients.WARM_UP + 1):
        work()
    return work


def failing(work):
    work()
    raise RuntimeError("operation not permitted when stream is capturing")


@pytest.mark.parametrize("record", [rehearsed, failing])
def test_a_graph_or_its_failure_trains_as_the_eager_loop_does(record, monkeypatch, capsys):
    monkeypatch.setattr(gradients, "record", record)
    (own, *found), (_, *expected) = trained(True), trained(False)
    torch.testing.assert_close(found, expected)
    assert (own.replay is None) == ("eager loop" in capsys.readouterr().err) == (record is failing)
