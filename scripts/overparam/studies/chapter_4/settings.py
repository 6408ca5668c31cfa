"""Chapter 4's settings."""

from typing import Annotated, Literal

from pydantic import Field

from overparam.settings.fields import (
    BelowOne,
    Block,
    Classes,
    Count,
    Index,
    Optional,
    Positive,
    Several,
    Sweep,
    added,
    chosen,
    stated,
)
from overparam.settings.general import General


class DeepReluData(Block):
    """One data set of section 4.6."""

    classes: Classes = stated("The two classes")
    examples: Several = stated("Training examples: the first of those classes", size=True)
    step_size: Positive = chosen("One step size for every width")
    iterations: Count = chosen(
        "Steps for every width, unless it stops at the target or has a budget"
    )


class EqualIterations(Block):
    """Where `stop_at_target` is set, these smaller runs compare the widths at equal iterations."""

    examples: Several = chosen("Training examples, unless the data set's own are fewer")
    mnist_step_size: Positive = chosen("The step size on MNIST")
    mnist_iterations: Count = chosen("The steps of every width on MNIST")
    cifar10_step_size: Positive = chosen("The step size on CIFAR-10")
    cifar10_iterations: Count = chosen("The steps of every width on CIFAR-10")


class Wide(Block):
    """Wider networks, which want a GPU. They stop at the target loss, and are compared there."""

    widths: Sweep[Annotated[Several, Field(multiple_of=2)]] = chosen("Widths")
    step_factor: Positive = chosen("The data set's step size is multiplied by this")


class DeepRelu(Block):
    """Section 4.6."""

    datasets: Sweep[Literal["mnist", "cifar10", "mnist_wide", "cifar10_wide"]] = added(
        "The data sets to train on; mnist_wide and cifar10_wide take the networks of `wide`"
    )
    depth: Count = stated("Hidden layers")
    mnist: DeepReluData
    cifar10: DeepReluData
    centred: bool = chosen("Subtract the mean image before scaling to unit norm")
    last_entry: BelowOne = chosen("The constant last entry of each unit-norm input")
    widths: Sweep[Annotated[Several, Field(multiple_of=2)]] = chosen("Widths", size=True)
    target_loss: Positive = chosen("Widths are also compared where they reach this loss")
    stop_at_target: bool = chosen("A run stops as soon as it reaches the target loss")
    budget: Optional[Count] = chosen(
        "If set, a run stops at the target loss, or after this many steps over its width"
    )
    equal_iterations: EqualIterations
    wide: Wide
    seeds: Sweep[Index] = chosen("Seeds", size=True)


class TheoryGradients(Block):
    """Lemmas 4.5.1 and 4.5.2, at the initialisation, on centred 3s and 8s."""

    depth: Count = chosen("Hidden layers")
    examples: Annotated[Several, Field(le=9943)] = chosen("n")
    widths: Sweep[Annotated[Several, Field(multiple_of=2)]] = chosen("Widths", size=True)
    seeds: Sweep[Index] = chosen("Seeds", size=True)


class Settings(General):
    """The chapter's blocks."""

    deep_relu: DeepRelu
    theory_gradients: TheoryGradients
