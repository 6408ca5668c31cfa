"""Figures 4.1 to 4.3: gradient descent on one deep ReLU network."""

import math
from typing import Any

import pandas as pd

from overparam.datasets.binary import on_sphere, two_classes
from overparam.datasets.images import Images
from overparam.deep_relu import descent
from overparam.deep_relu.layers import he_weights
from overparam.numerics.divergence import has_diverged
from overparam.numerics.seeding import generator
from overparam.store.tracker import Tracker

MEASURED = {round(1.2**k) for k in range(100)}  # A measurement costs about half an iteration.


def relu_descent(
    *,
    data: Images,
    tracker: Tracker,
    classes: list[int],
    examples: int,
    last_entry: float,
    depth: int,
    width: int,
    step_size: float,
    target_loss: float,
    max_iterations: int,
    seed: int,
) -> pd.DataFrame:
    """One row per iteration. The distance and the activations are NaN between measurements."""
    pixels, y = two_classes(data.train_images, data.train_labels, classes, examples)
    inputs = on_sphere(pixels, last_entry)
    chunks = descent.in_chunks(inputs, y)
    initial = he_weights(inputs.shape[1], width, depth, generator("relu_descent", width, seed))
    initial_patterns = descent.activation_patterns(initial, chunks)

    state: dict[str, Any] = tracker.resume() or {"weights": initial, "rows": []}
    rows = state["rows"]
    while True:
        k, weights = len(rows), state["weights"]
        loss, gradients = descent.loss_and_gradients(weights, chunks)
        diverged = has_diverged(loss, rows[0][1] if rows else loss)
        last = diverged or loss <= target_loss or k == max_iterations
        distance = changed = math.nan
        if (k == 0 or k in MEASURED or last) and not diverged:
            distance = descent.distance(weights, initial)
            patterns = descent.activation_patterns(weights, chunks)
            changed = descent.share_changed(patterns, initial_patterns)
        rows.append((k, loss, distance, changed))
        if last:
            columns = ["iteration", "loss", "distance", "activations_changed"]
            return pd.DataFrame(rows, columns=columns).assign(diverged=diverged)
        state["weights"] = [W - step_size * G for W, G in zip(weights, gradients, strict=True)]
        tracker.update(k + 1, max_iterations, state)
