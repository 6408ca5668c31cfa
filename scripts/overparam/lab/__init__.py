"""What a study of your own is made of. docs/study.md shows how; `overparam new` writes one."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from overparam.drawing.optimizers import palette
from overparam.lab.parts import Exhibit, grid
from overparam.lab.statistics import log_slope, mean
from overparam.review.claims import Claim, Control, above, at_most, below, instead, shuffled
from overparam.review.estimates import Estimate

if TYPE_CHECKING:
    from overparam.lab.cubic_cnn import CubicCnn, train_cubic_cnn

__all__ = [
    "Claim",
    "Control",
    "CubicCnn",
    "Estimate",
    "Exhibit",
    "above",
    "at_most",
    "below",
    "grid",
    "instead",
    "log_slope",
    "mean",
    "palette",
    "shuffled",
    "train_cubic_cnn",
]


def __getattr__(name: str) -> Any:
    """The two names that need torch are imported when they are first used."""
    if name in ("CubicCnn", "train_cubic_cnn"):
        return getattr(import_module("overparam.lab.cubic_cnn"), name)
    raise AttributeError(f"overparam.lab has no {name}. It has {', '.join(__all__)}")
