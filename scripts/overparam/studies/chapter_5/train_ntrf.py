"""Chapter 5's theorems on two classes of digits: one width, one sample size and one seed."""

from collections.abc import Callable, Iterator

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
    X, y, weights = _problem(data, classes, layers, width, samples, seed)
    if panel == "linearisation":
        errors = [ntrf.linearisation_error(weights, X, y, radius=R) for R in radii]
        return pd.DataFrame({"radius": radii, "linearisation_error": errors})

    step_size = 1 / (layers * width)
    losses, trained = ntrf.gradient_descent(weights, X, y, step_size, iterations)
    if panel == "optimisation":
        return pd.DataFrame(_against_ntrf(weights, X, y, radii, losses))

    test_error = _test_error(data, classes)
    online = _online_error(weights, X, y, step_size, test_error)
    return pd.DataFrame(
        [{"gd_loss": losses[-1], "gd_error": test_error(trained), "sgd_error": online}]
    )


def online_sgd(
    *,
    data: Images,
    classes: list[int],
    layers: int,
    width: int,
    samples: int,
    radius: float,
    seed: int,
) -> pd.DataFrame:
    """One row: online SGD at Theorem 5.3.5's step size, min(L R^2 / (n eps_NTRF), 1 / L) / m."""
    X, y, weights = _problem(data, classes, layers, width, samples, seed)
    least = ntrf.ntrf_loss(weights, X, y, radius=radius, iterations=300).loss
    step_size = min(layers * radius**2 / (samples * least), 1 / layers) / width
    error = _online_error(weights, X, y, step_size, _test_error(data, classes))
    return pd.DataFrame([{"ntrf_loss": least, "step_size": step_size, "online_error": error}])


def _problem(
    data: Images, classes: list[int], layers: int, width: int, samples: int, seed: int
) -> tuple[Tensor, Tensor, list[Tensor]]:
    available = int(np.isin(data.train_labels, classes).sum())
    pixels, labels = two_classes(data.train_images, data.train_labels, classes, available)
    chosen = np.random.default_rng(seed).permutation(available)[:samples]
    X, y = on_sphere(pixels[chosen]), labels[chosen]
    return X, y, initial_weights(X.shape[1], width, layers, generator("ntrf", width, seed))


def _test_error(data: Images, classes: list[int]) -> Callable[[list[Tensor]], float]:
    held_out = int(np.isin(data.test_labels, classes).sum())
    pixels, y = two_classes(data.test_images, data.test_labels, classes, held_out)
    X = on_sphere(pixels)
    return lambda W: (y * ntrf.outputs(W, X) <= 0).float().mean().item()


def _online_error(
    W: list[Tensor], X: Tensor, y: Tensor, step_size: float, error: Callable[[list[Tensor]], float]
) -> float:
    errors = []
    for i in range(len(y)):
        if i % max(1, len(y) // SGD_EVALUATIONS) == 0:
            errors.append(error(W))
        _, W = ntrf.gradient_descent(W, X[i : i + 1], y[i : i + 1], step_size, 1)
    return float(np.mean(errors))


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
