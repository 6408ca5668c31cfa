"""The settings for a user's own problem."""

from typing import Literal

from overparam.settings.fields import (
    BelowOne,
    Block,
    Count,
    Fraction,
    Index,
    NonNegative,
    Optional,
    Positive,
    Several,
    Sweep,
    added,
    chosen,
)
from overparam.settings.general import General, Names


class Custom(Block):
    """Your own regression problem."""

    path: Optional[str] = chosen("An .npz with the arrays X and the target, or a CSV with a header")
    target: str = chosen("The target's column or array")
    decimal: Literal[".", ","] = chosen("The CSV's decimal mark")
    drop: Names = chosen("Columns to leave out; in an .npz, their numbers from 0")
    keep: Names = added("Columns to use although they only count the rows", default=[])
    drop_incomplete_rows: bool = chosen("Leave out the rows with a missing value, and count them")
    standardise: bool = chosen("Scale the features to equal variance; they are always centred")
    noise_variance: Optional[NonNegative] = chosen("The label noise; by default from the residual")
    samples: Sweep[Several] = chosen("Sample sizes at which SGD and ridge are compared")
    ridge_runs: Several = chosen("Draws of X for ridge")
    method: Literal["sgd", "momentum", "nesterov", "nesterov_convex"] = chosen(
        "The mini-batch method: sgd, momentum, nesterov or nesterov_convex"
    )
    step_size: Positive = chosen("Its gamma, for |A| = 1")
    momentum: BelowOne = chosen("Its Delta")
    batch_fraction: Fraction = chosen("Its zeta")
    steps: Count = chosen("Its steps")
    runs: Several = chosen("Its simulated runs")
    seed: Index = chosen("Seed")


class Settings(General):
    """The study's block."""

    custom: Custom
