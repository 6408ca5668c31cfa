"""Training on the feature-and-noise model: the cubic CNN, and the linear model of Theorem 6.3.2."""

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
from overparam.adam.convex import descend, signed_inputs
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


class SmallGradient(Exception):
    """Ends the training loop from inside."""


def converged_cnn(
    *, tracker: Tracker, norm: int, tolerance: float, fitted_loss: float = 0.01, **run: Any
) -> pd.DataFrame:
    """One row: `cubic_cnn` with the settings `run`, stopped where the gradient is small.

    That is the first measurement at which the gradient of equation 6.2.2, penalty included, is at
    most `tolerance` in the entrywise `norm`, 1 or 2. The gradient is small at the start too, so the
    loss must also be at most `fitted_loss`. A run that takes all of its `iterations` without
    getting there has not `converged`.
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
        if size <= tolerance and row["loss"] <= fitted_loss:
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


MEASURED = {round(1.15**k) for k in range(150)}


def convex_pair(
    *,
    patches: dict[str, Any],
    examples: int,
    test_examples: int,
    initial_deviation: float,
    penalty: float,
    adam_step_size: float,
    half_life: int,
    tolerance: float,
    max_iterations: int,
    seed: int,
) -> pd.DataFrame:
    """One row per optimiser and measurement. `distance` is relative, to the other's end."""
    Z, test = (
        signed_inputs(draw_patches(count, **patches, generator=generator(name, seed)))
        for name, count in (("train patches", examples), ("test patches", test_examples))
    )
    w0 = initial_deviation * torch.randn(Z.shape[1], generator=generator("convex", seed)).double()
    paths: dict[str, list[tuple[int, torch.Tensor, float]]] = {"adam": [], "gd": []}
    for name, path in paths.items():
        steps = descend(name, w0, Z, penalty=penalty, adam_step=adam_step_size, half_life=half_life)
        for k, (w, norm) in enumerate(steps):
            last = norm <= tolerance or k == max_iterations
            if last or k in MEASURED:
                path.append((k, w.clone(), norm))
            if last:
                break

    rows = []
    for name, other in (("adam", "gd"), ("gd", "adam")):
        (_, end, last_norm), other_end = paths[name][-1], paths[other][-1][1]
        outcome = {
            "optimizer": name,
            "train_error": (Z @ end <= 0).double().mean().item(),
            "test_error": (test @ end <= 0).double().mean().item(),
            "diverged": has_diverged(last_norm, paths[name][0][2]),
        }
        for k, w, norm in paths[name]:
            distance = ((w - other_end).norm() / other_end.norm()).item()
            rows.append({"iteration": k, "gradient_norm": norm, "distance": distance, **outcome})
    return pd.DataFrame(rows)
