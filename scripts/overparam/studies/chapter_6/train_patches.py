"""Table 6.2 and Figure 6.2: one optimiser on the feature-and-noise model."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import lru_cache, partial
from typing import Any

import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor

from overparam.adam import cubic_cnn as cnn
from overparam.adam.adapter import Adapted
from overparam.adam.optimizers import initial_moments, update
from overparam.adam.patches import Patches, draw_patches
from overparam.numerics.divergence import has_diverged
from overparam.numerics.seeding import generator
from overparam.store.tracker import Tracker
from overparam.studies.chapter_6.plugins import load_class

MEASUREMENTS = 200
COLUMNS = ["iteration", *cnn.Measures._fields]


class Untracked:
    """Takes the place of a `Tracker` in a run that keeps no checkpoint."""

    def resume(self) -> None:
        return None

    def update(self, done: int, total: int, state: dict[str, Any]) -> None:
        return None


def cubic_cnn(
    *,
    tracker: Tracker | Untracked,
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
    watch: Callable[[int, Tensor, Patches], None] | None = None,
) -> pd.DataFrame:
    """One row per measurement, each with the final errors. A seed fixes the data and the start.

    `plugin` has the `class` and the `arguments` of an optimiser other than those of `update`.
    `watch` is shown the iteration, the weights and the training set at each measurement.
    """
    train = draw_patches(examples, **patches, generator=generator("train patches", seed))
    objective, draws = cnn.Objective(train, width), generator("cubic_cnn", seed)
    start = initial_deviation * torch.randn(2 * width, patches["dimension"], generator=draws)
    torch.manual_seed(seed)  # For an optimiser that draws numbers.

    fresh = {"k": 0, "W": start, "moments": initial_moments(start), "rows": []}
    state: dict[str, Any] = tracker.resume() or fresh
    if plugin:
        parameter = state["W"].requires_grad_()
        kind = load_class(name) if isinstance(name := plugin["class"], str) else name
        other = Adapted(kind, plugin["arguments"], [parameter], penalty)
        if "optimizer" in state:
            other.load_state_dict(state["optimizer"])
            torch.set_rng_state(state["draws"])
    else:
        state["W"], *state["moments"] = (
            T.T.contiguous().T for T in (state["W"], *state["moments"])
        )
    W, rows = state["W"], state["rows"]

    def closure(weights: Tensor) -> Tensor:
        W.grad = objective.gradient(W.detach(), weights).contiguous()
        return F.softplus(-cnn.margins(W.detach(), train)) @ weights

    for k in range(state["k"], iterations + 1):
        if k % max(1, iterations // MEASUREMENTS) == 0 or k == iterations:
            state["k"] = k
            if plugin:
                state.update(optimizer=other.state_dict(), draws=torch.get_rng_state())
            tracker.update(k, iterations, {} if plugin and not state["optimizer"] else state)
            with other.evaluating() if plugin else nullcontext():
                judged = W.detach().clone()
            rows.append((k, *objective.measure(judged)))
            if watch:
                watch(k, judged.clone(), train)
            if (diverged := has_diverged(rows[-1][1], rows[0][1])) or k == iterations:
                break
        epoch, index = divmod(k, examples // batch_size) if batch_size < examples else (0, 0)
        weights = _batches(examples, batch_size, epoch, seed)[index]
        if plugin:
            W.grad = objective.gradient(W.detach(), weights).contiguous()
            other.step(partial(closure, weights))
        else:
            G = objective.gradient(W, weights)
            update(optimizer, W, G, state["moments"], k=k + 1, step_size=step_size, penalty=penalty)

    test = held_out(test_examples, seed, **patches)
    errors = {"train_error": cnn.error(judged, train), "test_error": cnn.error(judged, test)}
    errors = dict.fromkeys(errors, torch.nan) if diverged else errors
    return pd.DataFrame(rows, columns=COLUMNS).assign(**errors, diverged=diverged)


@lru_cache(maxsize=3)
def held_out(examples: int, seed: int, **patches: Any) -> Patches:
    """Shared by the short runs of one job."""
    return draw_patches(examples, **patches, generator=generator("test patches", seed))


@lru_cache(maxsize=1)
def _batches(examples: int, size: int, epoch: int, seed: int) -> Tensor:
    """Each example's weight in each of an epoch's batches."""
    order = torch.randperm(examples, generator=generator("patch order", epoch, seed))
    batches = order[: examples // size * size].view(-1, size)
    return torch.zeros(len(batches), examples).scatter_(1, batches, 1 / size)
