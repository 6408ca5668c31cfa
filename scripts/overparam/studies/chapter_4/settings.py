"""Chapter 4's settings."""

from typing import Annotated

from pydantic import Field

from overparam.settings.fields import (
    BelowOne,
    Block,
    Classes,
    Count,
    Index,
    Positive,
    Several,
    Sweep,
    chosen,
    stated,
)
from overparam.settings.general import General


class DeepReluData(Block):
    """One data set of section 4.6."""

    classes: Classes = stated("The two classes")
    examples: Several = stated("Training examples: the first of those classes", size=True)
    step_size: Positive = chosen("One step size for every width")


class DeepRelu(Block):
    """Section 4.6."""

    depth: Count = stated("Hidden layers")
    mnist: DeepReluData
    cifar10: DeepReluData
    last_entry: BelowOne = chosen("The constant last entry of each unit-norm input")
    widths: Sweep[Annotated[Several, Field(multiple_of=2)]] = chosen("Widths", size=True)
    target_loss: Positive = chosen("A run stops at this loss")
    budget: Count = chosen("Or after this many iterations, divided by its width", size=True)
    seeds: Sweep[Index] = chosen("Seeds", size=True)


class Settings(General):
    """The chapter's blocks."""

    deep_relu: DeepRelu
