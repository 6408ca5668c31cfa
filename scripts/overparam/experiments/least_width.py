"""Figure 5.1: the narrowest network that fits one sample, for one seed."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import pandas as pd

from overparam.datasets.binary import on_sphere, two_classes
from overparam.deep_relu.interpolation import Sample, initial_weights
from overparam.divergence import has_diverged
from overparam.seeding import generator

if TYPE_CHECKING:
    from typing import Any

    from overparam.datasets.images import Images
    from overparam.pipeline.tracker import Tracker

WIDTHS = [factor * 2**k for k in range(1, 12) for factor in (2, 3)]  # 4, 6, 8, 12, 16, 24, ...


def run(
    *,
    data: Images,
    tracker: Tracker,
    classes: list[int],
    samples: int,
    layers: int,
    step_scale: float,
    max_iterations: int,
    max_width: int,
    seed: int,
) -> pd.DataFrame:
    """One row, whose `least_width` is NaN where no width fitted.

    Every width is tried, from the narrowest up, because success is not monotone in the width.
    """
    pixels, y = two_classes(data.train_images, data.train_labels, classes, samples)
    sample = Sample(on_sphere(pixels - pixels.mean(0)), y)
    widths = [width for width in WIDTHS if width <= max_width]

    state: dict[str, Any] = tracker.resume() or {"tries": [], "iteration": 0}
    tries = state["tries"]
    while len(tries) < len(widths) and not (tries and tries[-1]["errors"] == 0):
        width, k = widths[len(tries)], state["iteration"]
        if k == 0:
            draws = generator("least_width", samples, width, seed)
            state["network"] = sample.start(initial_weights(pixels.shape[1], width, layers, draws))
        f = sample.step(state["network"], step_scale / width)
        errors, largest = sample.errors(f), f.abs().max().item()
        diverged = has_diverged(largest, samples)  # One such output alone blows up the mean loss.
        state["iteration"] += 1
        if errors == 0 or largest == 0 or diverged or k == max_iterations:  # 0: every unit is dead.
            tries.append({"width": width, "errors": errors, "iterations": k, "diverged": diverged})
            state["iteration"] = 0
        done = len(tries) * max_iterations + state["iteration"]
        tracker.update(done, len(widths) * max_iterations, state)

    table, fitted = pd.DataFrame(tries), tries[-1]["errors"] == 0
    row = {
        "least_width": float(tries[-1]["width"]) if fitted else math.nan,
        "widths_tried": table["width"].tolist(),
        "errors_left": table["errors"].tolist(),
        "iterations_used": table["iterations"].tolist(),
        "tries_diverged": int(table["diverged"].sum()),
        "diverged": tries[-1]["diverged"] and not fitted,
    }
    return pd.DataFrame([row])
