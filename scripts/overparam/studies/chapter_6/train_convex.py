"""Theorem 6.3.2: Adam and GD on a linear model, from one start, until the gradient vanishes."""

from typing import Any

import pandas as pd
import torch

from overparam.adam.convex import descend, signed_inputs
from overparam.adam.patches import draw_patches
from overparam.numerics.divergence import has_diverged
from overparam.numerics.seeding import generator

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
