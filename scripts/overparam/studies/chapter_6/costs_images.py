"""What training a CNN costs: estimates of time and memory, and a warning where it is slow."""

import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

from overparam.store.runs import Run

SECONDS_PER_IMAGE = {"alexnet": 0.0007, "vgg16": 0.014, "resnet18": 0.025}  # In float32.
BYTES_PER_IMAGE = {"alexnet": 0.4e6, "vgg16": 4e6, "resnet18": 7e6}  # Of a batch, while it trains.
SLOWDOWN_OF_BFLOAT16 = 12  # Against float32, on a processor without hardware for it.
SLOW_BFLOAT16 = (
    "this processor reports no hardware for bfloat16, which is then about "
    f"{SLOWDOWN_OF_BFLOAT16} times slower than float32. The remedy is the setting "
    "'image_classifiers={precision: float32}'."
)


def classifier(run: dict[str, Any]) -> dict[str, Any]:
    """The `seconds`, the `memory` and the `warning_on_cpu` of one run, from its settings."""
    model, batch = run["model"], min(run["batch_size"], run["train_images"])
    tested = run["test_images"] / run.get("test_every", 1)
    slow = run["precision"] == "bfloat16" and not has_bfloat16()
    return {
        "seconds": run["epochs"] * (run["train_images"] + tested / 3) * SECONDS_PER_IMAGE[model],
        "memory": {
            f"image_classifiers.{model}": 8e8,
            f"image_classifiers.{model}.batch_size": batch * BYTES_PER_IMAGE[model],
            "image_classifiers.crop_padding": 3 * batch * (32 + 2 * run["crop_padding"]) ** 2,
        },
        "warning_on_cpu": SLOW_BFLOAT16 if slow else "",
    }


def seconds_on_this_cpu(run: Run) -> float:
    """A run's estimate is for float32, or for bfloat16 on hardware for it."""
    slow = run.settings["precision"] == "bfloat16" and not has_bfloat16()
    return run.seconds * (SLOWDOWN_OF_BFLOAT16 if slow else 1)


@cache
def has_bfloat16() -> bool:
    """Whether Linux lists instructions for bfloat16: x86's avx512_bf16 or amx_bf16, ARM's bf16."""
    if sys.platform != "linux":
        return False
    return bool(re.search(r"\b(avx512_|amx_)?bf16\b", Path("/proc/cpuinfo").read_text()))
