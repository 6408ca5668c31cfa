"""Theorem 6.3.1: the cubic CNN, trained until its gradient is small."""

from typing import Any

import pandas as pd
import torch
from torch import Tensor

from overparam.adam import cubic_cnn as cnn
from overparam.adam.patches import Patches
from overparam.store.tracker import Tracker
from overparam.studies.chapter_6.train_patches import cubic_cnn, held_out

FITTED_LOSS = 0.01  # The gradient is small at the start too, so a run stops only below this loss.


class SmallGradient(Exception):
    """Ends the training loop from inside."""


def converged_cnn(*, tracker: Tracker, norm: int, tolerance: float, **run: Any) -> pd.DataFrame:
    """One row: `cubic_cnn` with the settings `run`, stopped where the gradient is small.

    That is the first measurement at which the gradient of equation 6.2.2, penalty included, is at
    most `tolerance` in the entrywise `norm`, 1 or 2. A run that takes all of its `iterations`
    without getting there has not `converged`.
    """
    row: dict[str, Any] = {}
    objective: cnn.Objective | None = None

    def stop_if_small(k: int, W: Tensor, train: Patches) -> None:
        nonlocal objective
        objective = objective or cnn.Objective(train, run["width"])
        mean = torch.full_like(train.y, 1 / len(train.y))
        gradient = objective.gradient(W, mean) + run["penalty"] * W
        size = torch.linalg.vector_norm(gradient, norm).item()
        row.update(objective.measure(W)._asdict(), iteration=k, gradient_norm=size)
        if size <= tolerance and row["loss"] <= FITTED_LOSS:
            test = held_out(run["test_examples"], run["seed"], **run["patches"])
            row.update(train_error=cnn.error(W, train), test_error=cnn.error(W, test))
            raise SmallGradient

    # Weights that no example uses decay to numbers so small that a CPU is slow with them.
    torch.set_flush_denormal(True)
    try:
        end = cubic_cnn(tracker=tracker, watch=stop_if_small, **run).iloc[-1]
    except SmallGradient:
        return pd.DataFrame([row]).assign(converged=True, diverged=False)
    finally:
        torch.set_flush_denormal(False)
    row.update(end[["train_error", "test_error"]])
    return pd.DataFrame([row]).assign(converged=False, diverged=end["diverged"])
