"""What `overparam tune` prints: settings for a user's file, once real runs have passed them."""

from collections.abc import Generator, Iterator
from pathlib import Path

import torch
from torch import Tensor

from overparam.datasets.regression import Reading, read
from overparam.errors import UserError
from overparam.studies.custom.trials import FAR_ABOVE, Outcome, Setting, Trials
from overparam.volterra.tuning import Tuner, rounded_down

ATTEMPTS = 8
LOWERING = 0.7  # The factor on the rate after a failed check.
UNEVEN = 100  # Columns whose sizes differ by more than this factor get a warning.
ZERO = 1e-24  # An error below this share of the start's is rounding, and is printed as 0.


def advice(
    path: Path, reading: Reading, *, batch_size: int, steps: int, raw: bool
) -> Iterator[str]:
    """The lines to print, as they become known. The line to paste comes only after its check."""
    table = read(path, reading, as_given=raw)
    yield f"{path.name}: {table}"
    yield from table.warnings()
    X, y = torch.from_numpy(table.X), torch.from_numpy(table.y)
    if raw:
        yield from _uneven_columns(X, table.features)
        yield "Preprocessing: none: X and y as in the file, and no intercept is added"
    else:
        X /= X.abs().amax(0)  # So that no variance overflows.
        X -= X.mean(0)
        X /= X.std(0, correction=0)
        y -= y.mean()
        yield "Preprocessing: X = (X - X.mean(0)) / X.std(0); y = y - y.mean()"
    X = X.contiguous()  # Batches are rows.
    del table

    try:
        tuner = Tuner(X, y, batch_size=batch_size, steps=steps)
    except ValueError as error:
        raise UserError(f"{error}.") from None
    yield (
        f"Training: {steps:,} steps on mse_loss(X[batch] @ w, y[batch]) from w = 0, "
        f"in batches of {batch_size:,}"
    )
    best = tuner.best()
    trials = Trials(X, y, best.floor, batch_size, steps)
    setting = Setting(best.lr, best.momentum, best.nesterov)
    for attempt in range(1, ATTEMPTS + 1):
        predicted = tuner.error(tuner.weighted, *setting)
        passed, warnings = yield from _checked(trials, setting, predicted - best.floor)
        if passed:
            break
        if attempt == ATTEMPTS:
            raise UserError(
                f"No rate from {best.lr:g} down to {setting.lr:g} passed the check, so there is "
                "none to recommend. A few rows may dominate the rest: transform or clip the "
                "columns with outliers, or try a larger --batch-size."
            )
        yield f"That is more than {FAR_ABOVE} times predicted, or diverged. Lowering the rate."
        setting = setting._replace(lr=rounded_down(LOWERING * setting.lr))

    yield (
        f"\n    torch.optim.SGD([w], lr={setting.lr:g}, momentum={setting.momentum:g}, "
        f"nesterov={setting.nesterov})\n"
    )
    yield f"Largest stable lr at this momentum: {best.largest_stable_lr:.3g}"
    start = y.square().mean().item()
    end, floor = (error if error > ZERO * start else 0 for error in (predicted, best.floor))
    yield (
        f"Mean squared error: {start:.5g} at the start, {end:.5g} predicted at the end, "
        f"{floor:.5g} at its floor (least squares)"
    )
    yield from warnings


def _checked(
    trials: Trials, setting: Setting, predicted: float
) -> Generator[str, None, tuple[bool, list[str]]]:
    """Yields the check's lines. Returns whether it passed, and any warning that goes with that."""
    yield (
        f"\nError above the floor at the rate {setting.lr:g}, in {trials.runs} runs of "
        "torch.optim.SGD (mean, 95% interval):"
    )
    yield _row("predicted", f"{predicted:.3g}")
    fresh = trials.outcome(setting, predicted)
    yield _row("fresh batches", fresh)
    if not fresh.passed:
        return False, []

    left_over = len(trials.X) % trials.batch_size
    epochs = trials.outcome(setting, predicted, epochs=True)
    yield _row("shuffled epochs", epochs)
    whole_batches = epochs
    if left_over:
        whole_batches = trials.outcome(setting, predicted, epochs=True, drop_last=True)
        yield _row("  with drop_last", whole_batches)
    yield "The prediction is for fresh batches. DataLoader(shuffle=True) gives shuffled epochs."
    if epochs.passed:
        return whole_batches.passed, []
    harm = "diverge" if epochs.diverged else f"end at {epochs.ratio:.3g} times the prediction"
    return whole_batches.passed, [
        f"Warning: use these settings with DataLoader(..., drop_last=True). Without it, the last "
        f"batch of each epoch has only {left_over:,} of {trials.batch_size:,} rows, and the runs "
        f"{harm}."
    ]


def _row(name: str, result: str | Outcome) -> str:
    return f"  {name:<18}{result}"


def _uneven_columns(X: Tensor, names: list[str]) -> Iterator[str]:
    """A warning, if the largest column sets a rate at which the smallest can hardly move."""
    sizes = X.norm(dim=0)
    largest, smallest = int(sizes.argmax()), int(sizes.where(sizes > 0, torch.inf).argmin())
    if sizes[largest] > UNEVEN * sizes[smallest]:
        yield (
            f"Warning: the columns' sizes differ too much for one rate: {names[largest]!r} is "
            f"{sizes[largest] / sizes[smallest]:.3g} times as large as {names[smallest]!r}, whose "
            "weight will hardly move. Rescale the columns, or leave out --raw."
        )
