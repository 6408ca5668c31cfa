"""Estimates of the time and the memory that Chapter 4's runs take."""

from typing import Any

INPUTS = {"mnist": 785, "cifar10": 3073}
SECONDS_PER_FLOP = 1 / 80e9
# A wide network reaches the loss 0.05 in about this many steps, over its width and its step size.
STEPS_TO_CONVERGE = {"mnist": 680, "cifar10": 1700}
NARROW = 32  # The width that takes twice as many steps as that rule gives.


def descent(dataset: str, run: dict[str, Any]) -> dict[str, Any]:
    """The `seconds` and the `memory` of one run of GD, from its settings."""
    inputs, examples, m, depth = INPUTS[dataset], run["examples"], run["width"], run["depth"]
    steps = run["max_iterations"]
    if run["target_loss"]:
        if_wide = STEPS_TO_CONVERGE[dataset] / (m * run["step_size"])
        steps = min(steps, if_wide * (1 + (NARROW / m) ** 2))
    flops = examples * (4 * inputs * m + 6 * (depth - 1) * m**2) * (steps + 15)
    weights, units = m * (inputs + depth * m), m * depth
    return {
        "seconds": flops * SECONDS_PER_FLOP + steps * 2e-3 + depth * m**2 * 1.5e-6,
        "memory": {
            f"deep_relu.{dataset}.examples": 16 * inputs * examples,
            "deep_relu.widths and .depth": 28 * weights + units * (3 * examples + 8192),
        },
    }


def initial_gradients(*, examples: int, depth: int, width: int) -> dict[str, Any]:
    """The `seconds` and the `memory` of one measurement at the initialisation."""
    return {
        "seconds": depth * width**2 * (1e-8 + 8 * examples * SECONDS_PER_FLOP),
        "memory": {"theory_gradients.widths and .depth": 12 * depth * width * (width + examples)},
    }
