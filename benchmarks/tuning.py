"""`volterra.tune`, against a grid of real runs."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np
import torch
from torch import Tensor

from benchmarks.public_data import PUBLIC, standardised
from benchmarks.timing import best_times, report
from overparam import volterra
from overparam.numerics.seeding import generator
from overparam.volterra.training import final_errors

GRID = list(product(np.geomspace(1e-4, 1, 12).tolist(), (0, 0.5, 0.9, 0.95, 0.98), [False]))
SIZES: dict[str, Any] = {"batch_size": 32, "steps": 500}


def tune() -> None:
    """10,000 rows and 200 features. The grid has 60 points, and 5 batched runs at each."""
    draws = generator("tune")
    X = torch.randn(10_000, 200, generator=draws).double() * torch.arange(1, 201) ** -0.5
    y = X.sum(1) + torch.randn(len(X), generator=draws)
    (slow, fast), (point, found) = best_times(
        lambda: min(GRID, key=partial(_error, X, y, runs=5)), lambda: volterra.tune(X, y, **SIZES)
    )
    theirs, ours = (_error(X, y, own, runs=20, seed=1) - found.floor for own in (point, found))
    name = f"Tuning, to {ours / theirs:.2f} of the grid's excess loss"
    report(name, slow, fast, same=ours < 1.5 * theirs)


def public() -> None:
    """The error above the floor on public data. Nothing is timed."""
    print(
        "| Data | Rows × features | Predicted | Fresh batches | Shuffled epochs | The grid's best |"
    )
    for name in PUBLIC:
        X, y = standardised(name)
        found, point = volterra.tune(X, y, **SIZES), min(GRID, key=partial(_error, X, y, runs=10))
        cases = ((found, False), (found, True), (point, False))
        errors = (_error(X, y, own, runs=200, seed=1, epochs=epochs) for own, epochs in cases)
        cells = " | ".join(f"{error - found.floor:.2g}" for error in (found.loss, *errors))
        print(f"| {name} | {len(X)} × {X.shape[1]} | {cells} |", flush=True)


def _error(X: Tensor, y: Tensor, point: tuple[Any, ...], **options: Any) -> float:
    settings = dict(zip(("lr", "momentum", "nesterov"), point, strict=False))
    return final_errors(X, y, **settings, **SIZES, **options).mean().item()
