"""`volterra.tune`, against a grid of real runs."""

from functools import partial
from itertools import count, product
from typing import Any

import numpy as np
import torch
from torch import Tensor

from benchmarks.public_data import PUBLIC, standardised
from benchmarks.timing import best_times, report
from overparam import volterra
from overparam.numerics.seeding import generator
from overparam.volterra.training import final_errors
from overparam.volterra.tuning import Tuner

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
    theirs, ours = (_error(X, y, p, runs=20, seed=1) - found.floor for p in (point, found))
    name = f"Tuning, to {ours / theirs:.2f} of the grid's excess loss"
    report(name, slow, fast, same=ours < 1.5 * theirs)


def public() -> None:
    """The limit of stability, and the error above the floor, on public data. Nothing is timed."""
    limits = ["| Data | Rows × features | Momentum | Rate | Limit | Real runs diverge from |"]
    errors = ["| Data | Psi | Predicted | Fresh batches | Shuffled epochs | The grid's best |"]
    for name in PUBLIC:
        X, y = standardised(name)
        tuner = Tuner(X, y, **SIZES)
        found, point = tuner.best(), min(GRID, key=partial(_error, X, y, runs=10))
        kind = "Nesterov" if found.nesterov else "heavy-ball"
        limits.append(
            f"| {name} | {len(X):,} × {X.shape[1]} | {found.momentum:g}, {kind} | {found.lr:g} "
            f"| {found.largest_stable_lr:.3g} | {_diverging_rate(X, y, found):.3g} |"
        )
        predicted = found.loss, tuner.error(tuner.weighted, *found[:3])
        cases = ((found, False), (found, True), (point, False))
        measured = (_error(X, y, p, runs=200, seed=1, epochs=epochs) for p, epochs in cases)
        cells = " | ".join(f"{error - found.floor:.2g}" for error in (*predicted, *measured))
        errors.append(f"| {name} | {cells} |")
    print(*limits, "", *errors, sep="\n")


def _diverging_rate(X: Tensor, y: Tensor, found: volterra.Tuned) -> float:
    """The first rate, up from half the limit, at which 20 runs end above their start on average."""
    rates = (found.largest_stable_lr / 2 * 2 ** (rung / 4) for rung in count())
    ends = partial(_error, X, y, runs=20, steps=2000)
    return next(lr for lr in rates if ends((lr, *found[1:3])) > y.square().mean())


def _error(X: Tensor, y: Tensor, point: tuple[Any, ...], **options: Any) -> float:
    settings = dict(zip(("lr", "momentum", "nesterov"), point, strict=False))
    return final_errors(X, y, **settings, **SIZES | options).mean().item()
