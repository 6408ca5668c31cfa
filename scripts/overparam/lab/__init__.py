"""What a study of your own is made of. docs/extending.md shows how; `overparam new` writes one."""

# ruff: noqa: F401
import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from overparam.errors import refuse_windows

refuse_windows()  # Before the imports that would fail there.

if TYPE_CHECKING:
    from overparam.drawing.optimizers import palette
    from overparam.lab.parts.cubic_cnn import CubicCnn, patch_data, train_cubic_cnn
    from overparam.lab.parts.data import load_data
    from overparam.lab.parts.grids import grid
    from overparam.lab.parts.networks import cnn, patch_cnn, relu_network
    from overparam.lab.parts.statistics import log_slope, mean, paired_difference
    from overparam.lab.state.resuming import resumable
    from overparam.review.claims import Claim, Control, above, at_most, below, instead, shuffled
    from overparam.review.estimates import Estimate
    from overparam.studies.exhibit import Exhibit

_NAMES = {  # The public names, by their modules.
    "drawing.optimizers": ["palette"],
    "lab.parts.cubic_cnn": ["CubicCnn", "patch_data", "train_cubic_cnn"],
    "lab.parts.data": ["load_data"],
    "lab.parts.grids": ["grid"],
    "lab.parts.networks": ["cnn", "patch_cnn", "relu_network"],
    "lab.parts.statistics": ["log_slope", "mean", "paired_difference"],
    "lab.state.resuming": ["resumable"],
    "review.claims": ["Claim", "Control", "above", "at_most", "below", "instead", "shuffled"],
    "review.estimates": ["Estimate"],
    "studies.exhibit": ["Exhibit"],
}
__all__ = sorted(name for names in _NAMES.values() for name in names)


def __getattr__(name: str) -> Any:
    """Imports a name when it is first used. Torch is slow, and `train-missing` may lack pandas."""
    for module, names in _NAMES.items():
        if name in names:
            return getattr(import_module(f"overparam.{module}"), name)
    raise AttributeError(f"overparam.lab has no {name}. It has {', '.join(__all__)}")


def __dir__() -> list[str]:
    return __all__


# A run's worker may import the study without multiprocessing's help, as joblib's do.
if "OVERPARAM_GUARD" in os.environ:
    import_module("overparam.lab.isolation.guard")
