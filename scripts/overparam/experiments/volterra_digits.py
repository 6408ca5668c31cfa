"""Psi against mini-batch runs that regress the parity of a digit on its pixels."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd
import torch

from overparam.seeding import seed_from
from overparam.volterra.comparison import compare
from overparam.volterra.problem import checked, decompose

if TYPE_CHECKING:
    from overparam.datasets.images import Images


def run(
    *,
    data: Images,
    samples: int,
    penalty: float,
    method: str,
    step_size: float,
    momentum: float,
    batch_fraction: float,
    steps: int,
    runs: int,
    seed: int,
) -> pd.DataFrame:
    """One row per run and step. A is centred, and A and b have norm 1, as Assumption 1 allows."""
    pixels = torch.from_numpy(data.train_images[:samples]).flatten(1).double()
    A, b = pixels - pixels.mean(0), torch.from_numpy(data.train_labels[:samples] % 2 - 0.5)
    problem = checked(A / torch.linalg.eigvalsh(A.T @ A)[-1].sqrt(), b / b.norm(), penalty)
    return compare(
        problem,
        decompose(problem),
        method=method,
        step_size=step_size,
        momentum=momentum,
        batch_fraction=batch_fraction,
        steps=steps,
        runs=runs,
        seed=seed_from("digit batches", method, seed),
    )
