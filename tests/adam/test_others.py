"""Other optimisers in the paper's place."""

import pytest
import torch

from overparam.adam.adapter import Adapted
from overparam.adam.others import Lion
from overparam.errors import UserError


def stepped(kind, options, parameters, **others):
    adapted = Adapted(kind, options, parameters, 0.5, **others)
    for W in parameters:
        W.grad = torch.ones_like(W)
    adapted.step(None)
    return adapted


def test_lion_follows_its_two_averages():
    W = torch.zeros(2)
    lion = Lion([W], lr=0.1, betas=(0.9, 0.5))
    for gradient in ([1.0, 1.0], [-4.0, -5.0]):  # 0.9 * 0.5 is between 0.1 * 4 and 0.1 * 5.
        W.grad = torch.tensor(gradient)
        lion.step()
    assert W.tolist() == pytest.approx([-0.2, 0])


@pytest.mark.parametrize(("options", "end"), [({}, 1.8), ({"weight_decay": 1}, 1.7)])
def test_the_penalty_joins_the_gradient_unless_the_optimiser_has_its_own(options, end):
    stepped(torch.optim.SGD, {"lr": 0.1} | options, [W := torch.tensor([2.0])])
    assert W.item() == pytest.approx(end)


def test_what_muon_refuses_goes_to_the_fallback():
    matrix, vector = torch.zeros(2, 2), torch.zeros(2)
    adapted = stepped(
        torch.optim.Muon, {}, [matrix, vector], fallback=lambda own: torch.optim.SGD(own, 0.25)
    )
    assert [W.ndim for W in adapted.refused] == [1]
    assert vector.tolist() == [-0.25, -0.25]
    assert (matrix < 0).all()


def test_an_optimiser_with_a_closure_minimises_the_penalised_loss():
    W = torch.zeros(1)

    def closure():
        W.grad = W - 3
        return (W - 3).square().sum() / 2

    closure()
    Adapted(torch.optim.LBFGS, {}, [W], 0.5).step(closure)
    assert W.item() == pytest.approx(2)


def test_a_wrong_argument_is_named():
    with pytest.raises(UserError, match=r"SGD\(rate=1\) cannot be made.*'rate'"):
        stepped(torch.optim.SGD, {"rate": 1}, [torch.zeros(1)])
