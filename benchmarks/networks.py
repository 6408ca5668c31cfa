"""The explicit gradients, against autograd and against the machine's matrix product."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
import torch.nn.functional as F

from benchmarks.timing import best_times, report
from overparam.adam import cubic_cnn
from overparam.adam.optimizers import initial_moments, update
from overparam.adam.patches import draw_patches
from overparam.datasets.binary import on_sphere, two_classes
from overparam.deep_relu import descent
from overparam.deep_relu.interpolation import initial_weights
from overparam.deep_relu.layers import he_weights
from overparam.jobs.compute import load
from overparam.numerics.products import product
from overparam.numerics.seeding import generator
from overparam.store.tracker import Tracker
from overparam.studies.chapter_5 import train as least_width
from overparam.studies.sources import named_data


def table_6_2() -> None:
    """1,000 of the 10,000 steps, with Adam and with GD."""
    draws, steps, rates = generator("bench"), 1000, {"adam": 5e-5, "gd": 0.02}
    data = draw_patches(
        200, dimension=1000, sparsity=100, noise_deviation=0.1, feature_noise=0.2, generator=draws
    )
    start = 0.01 * torch.randn(40, 1000, generator=draws)
    X, labels = torch.stack([data.y[:, None] * torch.eye(1000)[0], data.noise]), (data.y < 0).long()

    def autograd(name: str) -> torch.Tensor:
        W = start.clone().requires_grad_()
        kind = torch.optim.Adam if name == "adam" else torch.optim.SGD
        optimizer = kind([W], lr=rates[name], weight_decay=1e-5)
        for _ in range(steps):
            optimizer.zero_grad()
            outputs = (X @ W.T).relu().pow(3).sum(0).view(200, 2, 20).sum(2)
            F.cross_entropy(outputs, labels).backward()
            optimizer.step()
        return W.detach()

    def explicit(name: str) -> torch.Tensor:
        W, objective = start.T.contiguous().T, cubic_cnn.Objective(data, 20)
        moments, weights = initial_moments(W), torch.full((200,), 1 / 200)
        for k in range(1, steps + 1):
            G = objective.gradient(W, weights)
            update(name, W, G, moments, k=k, step_size=rates[name], penalty=1e-5)
        return W

    (slow, fast), (expected, found) = best_times(
        lambda: torch.stack(list(map(autograd, rates))),
        lambda: torch.stack(list(map(explicit, rates))),
    )
    report(
        "Table 6.2, against autograd",
        slow,
        fast,
        same=(expected - found).norm() < 0.01 * found.norm(),
    )


def width_search() -> None:
    """One seed at n = 1,000, on the parity of the bundled digits at CIFAR-10's shape."""
    digits = load(named_data("cifar10_stand_in"), Path())
    assert not isinstance(digits, Path)
    data, n, budget, scale = digits._replace(train_labels=digits.train_labels % 2), 1000, 500, 16.0

    def autograd() -> int:
        pixels, y = two_classes(data.train_images, data.train_labels, [0, 1], n)
        X = on_sphere(pixels - pixels.mean(0))
        for m in least_width.WIDTHS:
            weights = initial_weights(3072, m, 5, generator("least_width", n, m, 0))
            optimizer = torch.optim.SGD([W.requires_grad_() for W in weights], scale / m)
            for _ in range(budget + 1):
                H = X
                for W in weights[:-1]:
                    H = (H @ W.T).relu()
                margins = y * m**0.5 * (H @ weights[-1][0])
                if (margins > 0).all():
                    return m
                optimizer.zero_grad()
                F.softplus(-margins).mean().backward()
                optimizer.step()
        raise AssertionError("no width fitted")

    def ours() -> float:
        with tempfile.TemporaryDirectory() as folder:
            return least_width.least_width(
                data=data,
                tracker=Tracker(Path(folder, "checkpoint"), "search"),
                classes=[0, 1],
                samples=n,
                layers=5,
                step_scale=scale,
                max_iterations=budget,
                max_width=128,
                seed=0,
            )["least_width"].item()

    (slow, fast), (expected, found) = best_times(autograd, ours, repeats=1)
    report("Figure 5.1's search, against autograd", slow, fast, same=expected == found)


def chapter_4() -> None:
    """One step at width 512, against as many operations in 512 x 512 x 1,024 products."""
    n, d, m, depth, draws = 4096, 785, 512, 15, generator("bench")
    X, y = on_sphere(torch.rand(n, d, generator=draws)), torch.randn(n, generator=draws).sign()
    weights, chunks = he_weights(d, m, depth, draws), descent.in_chunks(X, y)
    H = torch.randn(m, descent.CHUNK, generator=draws)
    products = round(n * (2 * d * m + 3 * (depth - 1) * m**2) / (m * H.numel()))

    def repeated(multiply: Callable[..., torch.Tensor]) -> None:
        for _ in range(products):
            multiply(weights[1], H)

    (plain, best, ours), (*_, (loss, _)) = best_times(
        partial(repeated, torch.mm),
        partial(repeated, product),
        lambda: descent.loss_and_gradients(weights, chunks),
    )
    for W in weights:
        X = (X @ W.T).relu()
    same = abs(F.softplus(-y * (X @ descent.output_layer(m))).mean() - loss) < 1e-4
    report("A Chapter 4 step, against torch.mm's FLOP/s", plain, ours, same=same)
    report("A Chapter 4 step, against `product`'s FLOP/s", best, ours, same=same)
