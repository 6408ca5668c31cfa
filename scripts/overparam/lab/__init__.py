"""What a study of your own is made of. docs/extending.md shows how; `overparam new` writes one."""

# ruff: noqa: E402
import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from overparam.errors import refuse_windows

refuse_windows()  # Before the imports that would fail there.

from overparam.drawing.optimizers import palette
from overparam.lab.parts import grid
from overparam.lab.statistics import log_slope, mean, paired_difference
from overparam.review.claims import Claim, Control, above, at_most, below, instead, shuffled
from overparam.review.estimates import Estimate
from overparam.studies.exhibit import Exhibit

if TYPE_CHECKING:
    from overparam.lab.cubic_cnn import CubicCnn, patch_data, train_cubic_cnn
    from overparam.lab.data import load_data
    from overparam.lab.networks import cnn, patch_cnn, relu_network
    from overparam.lab.resuming import resumable

__all__ = [
    "Claim",
    "Control",
    "CubicCnn",
    "Estimate",
    "Exhibit",
    "above",
    "at_most",
    "below",
    "cnn",
    "grid",
    "instead",
    "load_data",
    "log_slope",
    "mean",
    "paired_difference",
    "palette",
    "patch_cnn",
    "patch_data",
    "relu_network",
    "resumable",
    "shuffled",
    "train_cubic_cnn",
]
_NEED_TORCH = {
    "CubicCnn": "cubic_cnn",
    "patch_data": "cubic_cnn",
    "train_cubic_cnn": "cubic_cnn",
    "load_data": "data",
    "cnn": "networks",
    "patch_cnn": "networks",
    "relu_network": "networks",
    "resumable": "resuming",
}


def __getattr__(name: str) -> Any:
    """The names that need torch are imported when they are first used."""
    if name in _NEED_TORCH:
        return getattr(import_module(f"overparam.lab.{_NEED_TORCH[name]}"), name)
    raise AttributeError(f"overparam.lab has no {name}. It has {', '.join(__all__)}")


# A run's worker may import the study without multiprocessing's help, as joblib's do.
if "OVERPARAM_GUARD" in os.environ:
    import_module("overparam.planning.guard")
