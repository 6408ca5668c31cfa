"""`volterra.tune`, against a grid of real runs."""

from itertools import product

import numpy as np
import torch

from benchmarks.timing import best_times, report
from overparam import volterra
from overparam.numerics.seeding import generator
from overparam.volterra.training import final_errors

GRID = list(product(np.geomspace(1e-4, 1, 12).tolist(), (0, 0.5, 0.9, 0.95, 0.98)))
BATCH, STEPS = 32, 500


def tune() -> None:
    """10,000 rows and 200 features. The grid has 60 points, and 5 batched runs at each."""
    draws = generator("tune")
    X = torch.randn(10_000, 200, generator=draws).double() * torch.arange(1, 201) ** -0.5
    y = X.sum(1) + torch.randn(len(X), generator=draws)

    def error(lr: float, momentum: float, nesterov: bool = False, runs: int = 5) -> float:
        own = final_errors(
            X,
            y,
            lr=lr,
            momentum=momentum,
            nesterov=nesterov,
            runs=runs,
            batch_size=BATCH,
            steps=STEPS,
        )
        return own.mean().item()

    (slow, fast), (point, found) = best_times(
        lambda: min(GRID, key=lambda point: error(*point)),
        lambda: volterra.tune(X, y, batch_size=BATCH, steps=STEPS),
    )
    theirs = error(point[0], point[1], runs=20) - found.floor
    ours = error(found.lr, found.momentum, found.nesterov, runs=20) - found.floor
    report(
        f"Tuning, with {ours / theirs:.2f} of a grid's excess", slow, fast, same=ours < 1.5 * theirs
    )
