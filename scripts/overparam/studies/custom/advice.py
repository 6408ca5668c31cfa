"""`overparam tune`: the settings that Psi recommends for a user's file, checked by real runs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from overparam.datasets.regression import Reading, read
from overparam.errors import UserError
from overparam.review.estimates import mean
from overparam.volterra import tune
from overparam.volterra.training import final_errors

CHECK_SECONDS = 5  # The number of runs is chosen to take about this long.
CELLS = 25_000_000  # Of all runs' batches together.
DOUBTFUL = 2  # The factor by which fresh batches may end above the prediction.
ROUNDING = 1e-12  # Of the error at the start. A smaller excess cannot be measured.


def advice(
    path: Path, reading: Reading, *, batch_size: int, steps: int, raw: bool
) -> Iterator[str]:
    """The lines to print. The recommendation comes before the check, which takes longer."""
    table = read(path, reading)
    yield f"{path.name}: {table}"
    X, y = torch.tensor(table.X), torch.tensor(table.y)
    preprocessing = "none: X and y as in the file, with no intercept"
    if not raw:
        X, y = (X - X.mean(0)) / X.std(0, correction=0), y - y.mean()
        preprocessing = "X = (X - X.mean(0)) / X.std(0); y = y - y.mean()"
    try:
        best = tune(X, y, batch_size=batch_size, steps=steps)
    except ValueError as error:
        raise UserError(f"{error}.") from None
    yield from (
        f"Preprocessing: {preprocessing}",
        f"Training: {steps:,} steps on mse_loss(X[batch] @ w, y[batch]) from w = 0, "
        f"in batches of {batch_size:,}",
        f"\n    torch.optim.SGD([w], lr={best.lr:g}, momentum={best.momentum:g}, "
        f"nesterov={best.nesterov})\n",
        f"Largest stable lr at this momentum: {best.largest_stable_lr:.3g}",
        f"Mean squared error: {y.square().mean():.5g} at the start, {best.loss:.5g} predicted at "
        f"the end, {best.floor:.5g} at its floor (least squares)",
    )

    cells = batch_size * X.shape[1]
    affordable = int(CHECK_SECONDS / (steps * (3e-5 + 1e-8 * cells)))
    runs = max(3, min(100, affordable, CELLS // max(cells, len(X))))
    least, predicted = ROUNDING * y.square().mean().item(), best.loss - best.floor
    yield f"\nError above the floor, in {runs} runs of torch.optim.SGD (mean, 95% interval):"
    yield f"  {'predicted':<17}{predicted:.3g}"
    settings: dict[str, Any] = {"lr": best.lr, "momentum": best.momentum, "nesterov": best.nesterov}
    factors = []
    for name, epochs in (("fresh batches", False), ("shuffled epochs", True)):
        errors = final_errors(
            X, y, **settings, batch_size=batch_size, steps=steps, runs=runs, epochs=epochs
        )
        value, low, high = mean((errors - best.floor).clamp(0, 1e100))
        factors.append(max(value, least) / max(predicted, least))
        told = f"{value:.3g} ({max(low, 0):.3g} to {high:.3g}), {factors[-1]:.3g} times predicted"
        told = "diverged" if value > y.square().mean() else told
        yield f"  {name:<17}{'at the floor, to rounding' if value < least else told}"
    yield "Psi describes fresh batches. DataLoader(shuffle=True) gives shuffled epochs."
    if not factors[0] <= DOUBTFUL:
        yield (
            "Warning: the runs end well above the prediction. Psi takes all rows to be alike, and "
            "outlying rows break that. Try a smaller lr or a larger batch."
        )
