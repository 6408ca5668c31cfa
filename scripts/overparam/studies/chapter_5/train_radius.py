"""Section 5.4: the least radius that reaches each loss, beside the radius that is stated."""

import math

import pandas as pd
import torch

from overparam.datasets.binary import on_sphere
from overparam.deep_relu import ntrf
from overparam.deep_relu.interpolation import initial_weights
from overparam.deep_relu.radius import least_radius
from overparam.numerics.seeding import generator

DELTA = 0.1


def separation_radius(
    *,
    proposition: str,
    dimension: int,
    examples: int,
    margin: float,
    width: int,
    losses: list[float],
    seed: int,
) -> pd.DataFrame:
    """One row per target loss. The stated `radius` is `factor` times `logarithms`.

    The points lie on the unit sphere, with a linear `margin`. At a margin of 0 their labels are
    random, as Proposition 5.4.6 allows.
    """
    draws, n = generator("least radius", proposition, examples, margin, seed), examples
    y = torch.where(torch.arange(n) % 2 == 0, 1.0, -1.0)
    X = on_sphere(torch.randn(n, dimension, generator=draws))
    if margin:
        X = torch.column_stack([margin * y, (1 - margin**2) ** 0.5 * on_sphere(X[:, 1:])])

    layers, log_n = 3, math.log(n / DELTA)
    if proposition == "5.4.2":
        weights = initial_weights(dimension, width, layers, draws)
        factor, log_n = 1 / ntrf.margin(weights, X, y), log_n**0.5
    elif proposition == "5.4.4":
        factor = 2 / margin  # The constant u(z) = e_1 meets Assumption 5.4.3 at half the margin.
        layers, width = 2, math.ceil(log_n * factor**2)
        weights = initial_weights(dimension, width, layers, draws)
    else:
        weights = initial_weights(dimension, width, layers, draws)
        factor = n**1.5 / torch.cdist(X[y > 0], X[y < 0]).min().item() ** 0.5

    rows = pd.DataFrame({"target_loss": losses, "factor": factor, "width": width, "layers": layers})
    rows["logarithms"] = [log_n + math.log(1 / loss) for loss in losses]
    rows["radius"] = factor * rows["logarithms"]
    rows["least_radius"] = [least_radius(weights, X, y, loss=loss).enough for loss in losses]
    return rows
