"""Section 5.4: the NTRF class's best loss at the radius that each proposition gives."""

import math

import pandas as pd
import torch
from torch import Tensor

from overparam.datasets.binary import on_sphere
from overparam.deep_relu import ntrf
from overparam.deep_relu.interpolation import initial_weights
from overparam.numerics.seeding import generator

DELTA = 0.1
ITERATIONS = 600


def separation(
    *,
    proposition: str,
    dimension: int,
    examples: int,
    margin: float,
    width: int,
    losses: list[float],
    seed: int,
) -> pd.DataFrame:
    """One row per target loss. The wrong radius lacks 1 / gamma, or n^1.5 / sqrt(phi)."""
    draws, n = generator("separation", proposition, seed), examples
    y = torch.where(torch.arange(n) % 2 == 0, 1.0, -1.0)
    X, layers = on_sphere(torch.randn(n, dimension, generator=draws)), 3
    if proposition != "5.4.6":  # There the labels are random.
        X = torch.column_stack([margin * y, (1 - margin**2) ** 0.5 * on_sphere(X[:, 1:])])
    if (
        proposition == "5.4.4"
    ):  # The constant u(z) = e_1 meets Assumption 5.4.3, at half the margin.
        layers, width = 2, math.ceil(math.log(n / DELTA) / (margin / 2) ** 2)
    weights = initial_weights(dimension, width, layers, draws)
    factor, start = _factor(proposition, weights, X, y, margin), math.log(n / DELTA)
    rows = []
    for target in losses:
        logs = (start**0.5 if proposition == "5.4.2" else start) + math.log(1 / target)
        best, wrong = (
            ntrf.ntrf_loss(weights, X, y, radius=R, iterations=ITERATIONS).loss
            for R in (factor * logs, logs)
        )
        rows.append((target, factor * logs, best, wrong))
    columns = ["target_loss", "radius", "ntrf_loss", "wrong_ntrf_loss"]
    return pd.DataFrame(rows, columns=columns).assign(width=width, layers=layers)


def _factor(proposition: str, weights: list[Tensor], X: Tensor, y: Tensor, margin: float) -> float:
    if proposition == "5.4.2":
        return 1 / ntrf.margin(weights, X, y)
    if proposition == "5.4.4":
        return 2 / margin
    return len(y) ** 1.5 / torch.cdist(X[y > 0], X[y < 0]).min().item() ** 0.5
