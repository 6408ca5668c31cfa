"""The explicit gradients of Chapters 4 and 5, against autograd."""

import pytest
import torch
import torch.nn.functional as F

from overparam.datasets.binary import on_sphere
from overparam.deep_relu import descent, ntrf
from overparam.deep_relu.interpolation import Sample, initial_weights
from overparam.deep_relu.layers import he_weights
from overparam.numerics import products
from overparam.numerics.products import product
from overparam.numerics.seeding import generator


def examples(n, d):
    draws = generator("examples", n, d)
    return on_sphere(torch.randn(n, d, generator=draws)), torch.randn(n, generator=draws).sign()


def hidden(weights, X):
    for W in weights:
        X = (X @ W.T).relu()
    return X


def chapter_5(weights, X):
    return len(weights[0]) ** 0.5 * hidden(weights[:-1], X) @ weights[-1][0]


def autograd_descent(weights, X, y, step_size, steps):
    weights = [W.clone().requires_grad_() for W in weights]
    optimizer = torch.optim.SGD(weights, step_size)
    for _ in range(steps):
        optimizer.zero_grad()
        F.softplus(-y * chapter_5(weights, X)).mean().backward()
        optimizer.step()
    return weights


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this torch has no oneDNN")
def test_the_product_for_amd_processors_is_a_product(monkeypatch):
    monkeypatch.setattr("overparam.numerics.products._onednn_helps", lambda: True)
    left, right = torch.randn(2, 200, 200, generator=generator("product"))
    for a, b in ((left, right), (left.T, right.T)):
        assert torch.allclose(product(a, b), (a.double() @ b.double()).float(), atol=1e-3)


def test_without_torchs_private_call_the_product_is_the_public_one(monkeypatch):
    def gone(left, right):
        raise AttributeError("_linear_pointwise")

    monkeypatch.setattr(products, "_onednn", gone)
    monkeypatch.setattr(products, "_onednn_helps", products._onednn_helps.__wrapped__)
    assert product(torch.ones(200, 200), torch.ones(200, 200)).eq(200).all()


def test_chapter_4s_gradient_over_several_chunks():
    X, y = examples(1500, 60)
    weights = he_weights(60, 96, 4, generator("weights"))
    loss, gradients = descent.loss_and_gradients(weights, descent.in_chunks(X, y))
    tracked = [W.double().requires_grad_() for W in weights]
    H = hidden(tracked, X.double())
    expected = F.softplus(-y * (H[:, :48].sum(1) - H[:, 48:].sum(1))).mean()
    assert loss == pytest.approx(expected.item(), rel=1e-5)
    for ours, theirs in zip(gradients, torch.autograd.grad(expected, tracked), strict=True):
        assert (ours - theirs).norm() < 1e-3 * theirs.norm()


def test_the_distance_and_the_changed_activations():
    X, y = examples(50, 8)
    start, end = (he_weights(8, 12, 3, generator(name)) for name in ("start", "end"))
    largest = max(torch.linalg.matrix_norm(a - b, 2) for a, b in zip(start, end, strict=True))
    assert descent.distance(end, start) == pytest.approx(largest.item(), rel=1e-5)
    flips = [(hidden(start[:k], X) > 0) != (hidden(end[:k], X) > 0) for k in (1, 2, 3)]
    patterns = [descent.activation_patterns(w, descent.in_chunks(X, y)) for w in (end, start)]
    assert descent.share_changed(*patterns) == pytest.approx(
        torch.stack(flips).float().mean().item()
    )


def test_the_distance_is_not_that_of_the_layer_that_moved_most_in_frobenius_norm():
    spread, pointed = torch.eye(9), torch.diag(torch.tensor([2.0] + [0] * 8))
    assert descent.distance([spread, pointed], [torch.zeros(9, 9)] * 2) == pytest.approx(2)


def test_inputs_and_weights_are_as_the_paper_states():
    inputs = on_sphere(torch.rand(5, 9, generator=generator("rows")), 0.1)
    assert inputs.norm(dim=1).tolist() == pytest.approx([1] * 5)
    assert inputs[:, -1].tolist() == pytest.approx([0.1] * 5)
    variances = [1000 * W.var().item() for W in initial_weights(50, 1000, 3, generator("weights"))]
    assert variances == pytest.approx([2, 2, 1], rel=0.15)


@pytest.mark.parametrize("n", [30, 200], ids=["gram", "direct"])
def test_networks_side_by_side_each_take_plain_gd_steps(n):
    X, y = examples(n, 40)
    starts, sample = [initial_weights(40, m, 5, generator(m)) for m in (12, 24)], Sample(X, y)
    networks = [sample.start(weights) for weights in starts]
    for _ in range(11):
        outputs = sample.step(networks, 4.0)
    for weights, f in zip(starts, outputs, strict=True):
        trained = autograd_descent(weights, X, y, 4 / len(weights[0]), 10)
        assert torch.allclose(f, chapter_5(trained, X), atol=1e-4)


def test_an_output_of_zero_is_an_error():
    assert Sample(torch.eye(3), torch.tensor([1.0, -1, 1])).errors(torch.tensor([2.0, 0, -1])) == 2


def test_the_ntrf_experiments_gd_is_plain_gd():
    (X, y), weights = examples(20, 6), initial_weights(6, 10, 3, generator("weights"))
    trained = ntrf.gradient_descent(weights, X, y, 0.05, 8)[1]
    assert torch.allclose(
        ntrf.outputs(trained, X), chapter_5(autograd_descent(weights, X, y, 0.05, 8), X), atol=1e-5
    )


def test_the_ntrf_loss_matches_a_search_over_the_weights():
    (X, y), weights = examples(12, 4), initial_weights(4, 9, 3, generator("weights"))
    jacobians = torch.autograd.functional.jacobian(lambda *W: chapter_5(W, X), tuple(weights))
    moves, start = [torch.zeros_like(W, requires_grad=True) for W in weights], chapter_5(weights, X)
    for _ in range(600):
        F_W = start + sum((J * D).sum((1, 2)) for J, D in zip(jacobians, moves, strict=True))
        loss = F.softplus(-y * F_W).mean()
        for D, G in zip(moves, torch.autograd.grad(loss, moves), strict=True):
            D.data -= 0.2 * G
            D.data *= min(1, (2 / 3) / D.data.norm())
    found = ntrf.ntrf_loss(weights, X, y, radius=2)
    assert found.loss == pytest.approx(loss.item(), rel=3e-3)
    assert 0 <= found.gap <= 1e-3 * found.loss
    assert torch.allclose(
        ntrf.tangent(weights, X).linear_model([D.data for D in moves]), F_W, atol=1e-3
    )


def test_the_linearisation_error_is_of_second_order():
    X, y = examples(10, 4)
    weights = [W.double() for W in initial_weights(4, 16, 3, generator("weights"))]
    small, large = (
        ntrf.linearisation_error(weights, X.double(), y.double(), radius=R) for R in (1e-4, 2e-4)
    )
    assert large / small == pytest.approx(4, rel=0.01)


def test_the_margin_of_two_points_is_the_distance_from_zero_to_their_hull():
    X, y = examples(2, 5)[0].double(), torch.tensor([1.0, -1.0])
    weights = [W.double().requires_grad_() for W in initial_weights(5, 16, 3, generator("W"))]
    first, second = (
        sign * torch.cat([G.flatten() for G in torch.autograd.grad(f, weights, retain_graph=True)])
        for sign, f in zip(y, chapter_5(weights, X), strict=True)
    )
    t = torch.linspace(0, 1, 2001)[:, None]
    nearest = (t * first + (1 - t) * second).norm(dim=1).min().item() / 16**0.5
    assert ntrf.margin([W.detach() for W in weights], X, y) == pytest.approx(nearest, rel=1e-3)
