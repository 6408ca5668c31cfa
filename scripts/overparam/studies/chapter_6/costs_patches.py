"""Estimates of the time and the memory of the runs on the feature-and-noise model."""

from overparam.studies.chapter_6.settings import CubicCnn
from overparam.studies.cost import Cost

PLUGIN_SLOWDOWN = 3  # An optimiser's class, against our own updates.
SHARE_UNTIL_SMALL = 0.3  # Of the iterations that it is allowed, for a run that stops early.


def cubic_cnn(s: CubicCnn, *, plugin: bool) -> Cost:
    step = 1e-4 + s.width * (s.examples * s.sparsity * 2e-10 + s.dimension * 5e-9)
    if plugin:
        step *= PLUGIN_SLOWDOWN
    return Cost(seconds=0.2 + s.iterations * step, memory=_memory(s, bytes_per_entry=16))


def convex_pair(s: CubicCnn) -> Cost:
    return Cost(seconds=2, memory=_memory(s, bytes_per_entry=18))


def _memory(s: CubicCnn, bytes_per_entry: int) -> dict[str, float]:
    per_example = bytes_per_entry * s.dimension + 40 * s.width
    return {
        "cubic_cnn.test_examples, .dimension and .width": s.test_examples * per_example,
        "cubic_cnn.examples, .dimension and .width": 6 * s.examples * per_example,
        "cubic_cnn.width and .dimension": 80 * s.width * s.dimension,
    }
