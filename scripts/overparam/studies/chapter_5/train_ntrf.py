"""Chapter 5's theorems on two classes of digits: one width, one sample size and one seed."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from torch import Tensor

from overparam.datasets.binary import on_sphere, two_classes
from overparam.datasets.images import Images
from overparam.deep_relu import ntrf
from overparam.deep_relu.guarantees import gd_guarantee
from overparam.deep_relu.interpolation import initial_weights
from overparam.numerics.seeding import generator

SGD_EVALUATIONS = 25  # Evenly spaced iterates stand for the uniform draw of Algorithm 2.


def ntrf_digits(
    *,
    data: Images,
    panel: str,
    classes: list[int],
    layers: int,
    width: int,
    samples: int,
    radii: list[float],
    iterations: int,
    seed: int,
) -> pd.DataFrame:
    """Rows for one `panel`: "optimisation", "linearisation" or "generalisation"."""
    available = int(np.isin(data.train_labels, classes).sum())
    pixels, labels = two_classes(data.train_images, data.train_labels, classes, available)
    chosen = np.random.default_rng(seed).permutation(available)[:samples]
    X, y = on_sphere(pixels[chosen]), labels[chosen]
    weights = initial_weights(X.shape[1], width, layers, generator("ntrf", width, seed))
    if panel == "linearisation":
        errors = [ntrf.linearisation_error(weights, X, y, radius=R) for R in radii]
        return pd.DataFrame({"radius": radii, "linearisation_error": errors})

    step_size = 1 / (layers * width)
    losses, trained = ntrf.gradient_descent(weights, X, y, step_size, iterations)
    if panel == "optimisation":
        return pd.DataFrame(_against_ntrf(weights, X, y, radii, losses))

    held_out = int(np.isin(data.test_labels, classes).sum())
    test_pixels, test_y = two_classes(data.test_images, data.test_labels, classes, held_out)
    test_X = on_sphere(test_pixels)

    def test_error(W: list[Tensor]) -> float:
        return (test_y * ntrf.outputs(W, test_X) <= 0).float().mean().item()

    online, errors = weights, []
    for i in range(samples):
        if i % max(1, samples // SGD_EVALUATIONS) == 0:
            errors.append(test_error(online))
        _, online = ntrf.gradient_descent(online, X[i : i + 1], y[i : i + 1], step_size, 1)
    row = {"gd_loss": losses[-1], "gd_error": test_error(trained), "sgd_error": np.mean(errors)}
    return pd.DataFrame([row])


def _against_ntrf(
    weights: list[Tensor], X: Tensor, y: Tensor, radii: list[float], losses: list[float]
) -> Iterator[dict[str, float]]:
    for R in radii:
        least = ntrf.ntrf_loss(weights, X, y, radius=R)
        promised = gd_guarantee(
            layers=len(weights), width=len(weights[0]), radius=R, ntrf_loss=least.loss
        )
        within = losses[: int(promised.iterations) + 1]
        yield {
            "radius": R,
            "ntrf_loss": least.loss,
            "ntrf_gap": least.gap,
            "iterations_allowed": promised.iterations,
            "gd_loss": min(within),
        }
