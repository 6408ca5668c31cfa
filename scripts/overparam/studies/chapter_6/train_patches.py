"""Table 6.2 and Figure 6.2: one optimiser on the feature-and-noise model."""

from functools import lru_cache, partial
from typing import Any

import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor

from overparam.adam import cubic_cnn as cnn
from overparam.adam.optimizers import initial_moments, update
from overparam.adam.others import Adapted
from overparam.adam.patches import Patches, draw_patches
from overparam.numerics.divergence import has_diverged
from overparam.numerics.seeding import generator
from overparam.store.tracker import Tracker
from overparam.studies.chapter_6.plugins import load_class

MEASUREMENTS = 200
COLUMNS = ["iteration", *cnn.Measures._fields]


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
    plugin: dict[str, Any] | None = None,
) -> pd.DataFrame:
    """One row per measurement, each with the final errors. A seed fixes the data and the start.

    `plugin` has the `class` and the `arguments` of an optimiser other than those of `update`.
    """
    train = draw_patches(examples, **patches, generator=generator("train patches", seed))
    objective, draws = cnn.Objective(train, width), generator("cubic_cnn", seed)
    start = initial_deviation * torch.randn(2 * width, patches["dimension"], generator=draws)
    torch.manual_seed(seed)  # For an optimiser that draws numbers.

    fresh = {"k": 0, "W": start, "moments": initial_moments(start), "rows": []}
    state: dict[str, Any] = tracker.resume() or fresh
    if plugin:
        other = Adapted(load_class(plugin["class"]), plugin["arguments"], [state["W"]], penalty)
        if "optimizer" in state:
            other.load_state_dict(state["optimizer"])
            torch.set_rng_state(state["draws"])
    else:
        state["W"], *state["moments"] = (
            T.T.contiguous().T for T in (state["W"], *state["moments"])
        )
    W, rows, diverged = state["W"], state["rows"], False

    def closure(weights: Tensor) -> Tensor:
        W.grad = objective.gradient(W.detach(), weights).contiguous()
        return F.softplus(-cnn.margins(W, train)) @ weights

    for k in range(state["k"], iterations + 1):
        if k % max(1, iterations // MEASUREMENTS) == 0 or k == iterations:
            state["k"] = k
            if plugin:
                state.update(optimizer=other.state_dict(), draws=torch.get_rng_state())
            tracker.update(k, iterations, state)
            rows.append((k, *objective.measure(W)))
            if (diverged := has_diverged(rows[-1][1], rows[0][1])) or k == iterations:
                break
        epoch, index = divmod(k, examples // batch_size) if batch_size < examples else (0, 0)
        G = objective.gradient(W, weights := _batches(examples, batch_size, epoch, seed)[index])
        if plugin:
            W.grad = G.contiguous()
            other.step(partial(closure, weights))
        else:
            update(optimizer, W, G, state["moments"], k=k + 1, step_size=step_size, penalty=penalty)

    test = _test_set(test_examples, seed, **patches)
    errors = {"train_error": cnn.error(W, train), "test_error": cnn.error(W, test)}
    errors = dict.fromkeys(errors, torch.nan) if diverged else errors
    return pd.DataFrame(rows, columns=COLUMNS).assign(**errors, diverged=diverged)


@lru_cache(maxsize=3)
def _test_set(examples: int, seed: int, **patches: Any) -> Patches:
    """Shared by the short runs of one job."""
    return draw_patches(examples, **patches, generator=generator("test patches", seed))


@lru_cache(maxsize=1)
def _batches(examples: int, size: int, epoch: int, seed: int) -> Tensor:
    """Each example's weight in each of an epoch's batches."""
    order = torch.randperm(examples, generator=generator("patch order", epoch, seed))
    batches = order[: examples // size * size].view(-1, size)
    return torch.zeros(len(batches), examples).scatter_(1, batches, 1 / size)
