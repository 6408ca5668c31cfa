"""Real runs of torch.optim.SGD on least squares, to check a tuned setting."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor


def final_errors(
    X: Tensor,
    y: Tensor,
    *,
    lr: float,
    momentum: float,
    nesterov: bool,
    batch_size: int,
    steps: int,
    runs: int,
    epochs: bool = False,
    shuffle: bool = True,
    drop_last: bool = False,
    seed: int = 0,
) -> Tensor:
    """Each run's mean squared error on all rows, from w = 0. The runs are the rows of one matrix.

    A step draws a fresh batch or, with `epochs`, the next of a shuffled pass, as DataLoader does.
    A pass ends with a batch of the rows that are left over, unless `drop_last` leaves them out.
    Without `shuffle`, each pass takes the rows in their order.
    """
    W = X.new_zeros(runs, X.shape[1], requires_grad=True)
    optimizer = torch.optim.SGD([W], lr=lr, momentum=momentum, nesterov=nesterov)
    drawn = batch_size
    if epochs:
        drawn = len(X) - len(X) % batch_size if drop_last else len(X)
    draws = np.random.default_rng(seed) if shuffle or not epochs else None
    batches = _batches(len(X), drawn, batch_size, runs, draws)
    for batch in map(torch.from_numpy, islice(batches, steps)):
        optimizer.zero_grad()
        (runs * F.mse_loss((X[batch] @ W[:, :, None])[..., 0], y[batch])).backward()
        optimizer.step()
    return torch.stack([F.mse_loss(X @ w, y) for w in W.detach()]).nan_to_num(torch.inf, torch.inf)


def _batches(
    n: int, drawn: int, size: int, runs: int, draws: np.random.Generator | None
) -> Iterator[NDArray[np.int64]]:
    """Draws `drawn` of the n rows for each run, deals them out in batches, and draws again."""
    while True:
        rows = np.stack(
            [draws.choice(n, drawn, False) if draws else range(drawn) for _ in range(runs)]
        )
        yield from (rows[:, start : start + size] for start in range(0, drawn, size))
