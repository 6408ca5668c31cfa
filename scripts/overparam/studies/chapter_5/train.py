"""Figure 5.1: the narrowest network that fits one sample, for one seed."""

import math
from itertools import accumulate
from typing import Any

import pandas as pd

from overparam.datasets.binary import on_sphere, two_classes
from overparam.datasets.images import Images
from overparam.deep_relu.interpolation import Sample, initial_weights
from overparam.numerics.divergence import has_diverged
from overparam.numerics.seeding import generator
from overparam.store.tracker import Tracker
from overparam.studies.chapter_5.widths import WIDTHS

SHARED_UNITS = 72  # Narrow networks train side by side, up to this total width.


def least_width(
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

    state: dict[str, Any] = tracker.resume() or {"tries": {}, "networks": {}, "iteration": 0}
    tries, networks = state["tries"], state["networks"]
    while undecided := _undecided(widths, tries):
        if not networks:
            state["iteration"] = 0
            for width, units in zip(undecided, accumulate(undecided), strict=True):
                if not networks or units <= SHARED_UNITS:
                    draws = generator("least_width", samples, width, seed)
                    weights = initial_weights(pixels.shape[1], width, layers, draws)
                    networks[width] = sample.start(weights)
        k, outputs = state["iteration"], sample.step(list(networks.values()), step_scale)
        for width, f in zip(networks, outputs, strict=True):
            errors, largest = sample.errors(f), f.abs().max().item()
            diverged = has_diverged(largest, samples)  # One such output blows up the mean loss.
            if errors == 0 or largest == 0 or diverged or k == max_iterations:  # 0: all are dead.
                tries[width] = {"errors": errors, "iterations": k, "diverged": diverged}
        for width in set(networks) - set(_undecided(widths, tries)):
            del networks[width]
        state["iteration"] += 1
        tracker.update(k, max_iterations, state)

    table = pd.DataFrame.from_dict(tries, orient="index").sort_index()
    least = table.index[table["errors"] == 0].min()
    table = table[~(table.index > least)]
    row = {
        "least_width": float(least),
        "widths_tried": table.index.tolist(),
        "errors_left": table["errors"].tolist(),
        "iterations_used": table["iterations"].tolist(),
        "tries_diverged": int(table["diverged"].sum()),
        "diverged": bool(table["diverged"].iloc[-1] and table["errors"].iloc[-1]),
    }
    return pd.DataFrame([row])


def _undecided(widths: list[int], tries: dict[int, dict[str, Any]]) -> list[int]:
    """The widths without an outcome that are below every width that has fitted."""
    fitted = min((width for width, end in tries.items() if end["errors"] == 0), default=math.inf)
    return [width for width in widths if width < fitted and width not in tries]
