"""Table 6.2 and Figure 6.2: one optimiser on the feature-and-noise model."""

from functools import lru_cache
from typing import Any

import pandas as pd
import torch
import torch.nn.functional as F

from overparam.adam import cubic_cnn as cnn
from overparam.adam.optimizers import initial_moments, update
from overparam.adam.patches import Patches, draw_patches
from overparam.numerics.divergence import has_diverged
from overparam.numerics.seeding import generator
from overparam.store.tracker import Tracker

MEASUREMENTS = 200
COLUMNS = ["iteration", "loss", "feature_learning", "noise_memorisation"]


def cubic_cnn(
    *,
    tracker: Tracker,
    patches: dict[str, Any],
    examples: int,
    test_examples: int,
    width: int,
    initial_deviation: float,
    optimizer: str,
    step_size: float,
    penalty: float,
    batch_size: int,
    iterations: int,
    seed: int,
) -> pd.DataFrame:
    """One row per measurement, each with the final errors. A seed fixes the data and the start."""
    train = draw_patches(examples, **patches, generator=generator("train patches", seed))
    draws = generator("cubic_cnn", seed)
    start = initial_deviation * torch.randn(2 * width, patches["dimension"], generator=draws)

    fresh = {"k": 0, "W": start, "moments": initial_moments(start), "rows": []}
    state: dict[str, Any] = tracker.resume() or fresh
    W, rows, diverged = state["W"], state["rows"], False
    for k in range(state["k"], iterations + 1):
        if k % max(1, iterations // MEASUREMENTS) == 0 or k == iterations:
            state["k"] = k
            tracker.update(k, iterations, state)
            loss = F.softplus(-cnn.margins(W, train)).mean().item()
            rows.append((k, loss, cnn.feature_learning(W), cnn.noise_memorisation(W, train)))
            if (diverged := has_diverged(loss, rows[0][1])) or k == iterations:
                break
        G = cnn.gradient(W, _batch(train, batch_size, k, seed))
        update(optimizer, W, G, state["moments"], k=k + 1, step_size=step_size, penalty=penalty)

    test = _test_set(test_examples, seed, **patches)
    errors = {"train_error": cnn.error(W, train), "test_error": cnn.error(W, test)}
    errors = dict.fromkeys(errors, torch.nan) if diverged else errors
    return pd.DataFrame(rows, columns=COLUMNS).assign(**errors, diverged=diverged)


@lru_cache(maxsize=3)
def _test_set(examples: int, seed: int, **patches: Any) -> Patches:
    """Shared by the short runs of one job."""
    return draw_patches(examples, **patches, generator=generator("test patches", seed))


def _batch(train: Patches, size: int, k: int, seed: int) -> Patches:
    if size >= len(train.y):
        return train
    epoch, index = divmod(k, len(train.y) // size)
    chosen = _order(len(train.y), epoch, seed)[index * size : (index + 1) * size]
    return Patches(train.y[chosen], train.noise[chosen])


@lru_cache(maxsize=1)
def _order(examples: int, epoch: int, seed: int) -> torch.Tensor:
    return torch.randperm(examples, generator=generator("patch order", epoch, seed))
