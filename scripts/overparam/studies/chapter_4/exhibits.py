"""Chapter 4: the settings, what a run costs, and the runs behind each exhibit."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import product
from typing import Annotated, Any, Literal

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
from overparam.store.migrations import as_in_the_key
from overparam.store.runs import Experiment, Run
from overparam.studies.exhibit import ExhibitEntry, Outcome
from overparam.studies.sources import images

DATASETS = {"mnist": "MNIST", "cifar10": "CIFAR-10"}
WIDE = {"mnist_wide": "mnist", "cifar10_wide": "cifar10"}  # The same images, on wider networks.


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

    examples: Optional[Several] = chosen("Training examples, at most; null leaves these runs out")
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


INPUTS = {"mnist": 785, "cifar10": 3073}
SECONDS_PER_FLOP = 1 / 80e9
# A wide network reaches the loss 0.05 in about this many steps, over its width and its step size.
STEPS_TO_CONVERGE = {"mnist": 680, "cifar10": 1700}
NARROW = 32  # The width that takes twice as many steps as that rule gives.


def descent_cost(dataset: str, run: dict[str, Any]) -> dict[str, Any]:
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


def initial_gradients_cost(*, examples: int, depth: int, width: int) -> dict[str, Any]:
    """The `seconds` and the `memory` of one measurement at the initialisation."""
    return {
        "seconds": depth * width**2 * (1e-8 + 8 * examples * SECONDS_PER_FLOP),
        "memory": {"theory_gradients.widths and .depth": 12 * depth * width * (width + examples)},
    }


RELU_DESCENT = Experiment.of(__package__, "relu_descent", uses_gpu=True)
INITIAL_GRADIENTS = Experiment.of(__package__, "initial_gradients")


def descents(settings: Settings) -> Iterator[Run]:
    """Section 4.6's runs, at the size that the settings give each data set."""
    s = settings.deep_relu
    reading = "equal_loss" if s.stop_at_target and not s.budget else "both"
    for dataset in _in_order(s.datasets):
        yield from _every_width(settings, dataset, getattr(s, dataset), reading)
    for name, dataset in WIDE.items():
        if name in s.datasets:
            yield from _wide_descents(settings, name, dataset)


def _wide_descents(settings: Settings, name: str, dataset: str) -> Iterator[Run]:
    s = settings.deep_relu
    problem = getattr(s, dataset)
    problem = problem.model_copy(update={"step_size": problem.step_size * s.wide.step_factor})
    wide = settings.model_copy(update={"deep_relu": s.model_copy(update={"widths": s.wide.widths})})
    for run in _every_width(wide, dataset, problem, "equal_loss"):
        columns = {"dataset": name, "images": dataset, "networks": "wide"}
        yield replace(run, says=f"{run.says}, smaller step", columns=run.columns | columns)


def descents_for_both_readings(settings: Settings) -> Iterator[Run]:
    """Those runs and, where they stop at the target loss, smaller ones that take equal steps."""
    yield from descents(settings)
    s = settings.deep_relu
    if s.budget or not s.stop_at_target or not s.equal_iterations.examples:
        return
    for dataset in _in_order(s.datasets):
        full = getattr(s, dataset)
        small = DeepReluData(
            classes=full.classes,
            examples=min(s.equal_iterations.examples, full.examples),
            step_size=getattr(s.equal_iterations, f"{dataset}_step_size"),
            iterations=getattr(s.equal_iterations, f"{dataset}_iterations"),
        )
        reduced = f"{dataset}.examples {small.examples} of {full.examples} at equal iterations"
        for run in _every_width(settings, dataset, small, "equal_iterations"):
            yield replace(
                run,
                says=f"{run.says}, {small.examples} examples",
                reduced=reduced if small.examples < full.examples else "",
            )


def _every_width(
    settings: Settings, dataset: str, problem: DeepReluData, reading: str
) -> Iterator[Run]:
    """`reading` says how the widths are compared: at "equal_loss", "equal_iterations" or "both"."""
    s = settings.deep_relu
    key = f"deep_relu.{dataset}.examples"
    data = images(settings, dataset, key, problem.examples, problem.classes)
    stops = reading == "equal_loss" or s.budget
    shared = problem.model_dump(exclude={"iterations"})
    shared |= s.model_dump(include={"depth", "last_entry"})
    shared |= {"target_loss": s.target_loss if stops else 0.0}
    shared = as_in_the_key(RELU_DESCENT.name, shared | {"centred": s.centred})
    for width, seed in product(s.widths, s.seeds):
        most = max(1, s.budget // width) if s.budget else problem.iterations
        arguments = shared | {"width": width, "max_iterations": most, "seed": seed}
        yield Run(
            RELU_DESCENT,
            f"GD on the deep ReLU network of width {width}, {data.label}, seed {seed}",
            arguments,
            data,
            columns={
                "dataset": dataset,
                "reading": reading,
                "for_equal_loss": reading != "equal_iterations",
                "for_equal_iterations": reading != "equal_loss",
                "target_loss": s.target_loss,
                "centred": s.centred,
            },
            **descent_cost(dataset, arguments),
        )


def first_steps(run: Run, steps: int) -> Run:
    """The start of a descent, by which an audit can check a run that takes hours."""
    settings = run.settings | {"max_iterations": steps}
    dataset = WIDE.get(run.columns["dataset"], run.columns["dataset"])
    return replace(run, settings=settings, **descent_cost(dataset, settings))


def _in_order(datasets: Collection[str]) -> list[str]:
    return [name for name in DATASETS if name in datasets]


def gradients(settings: Settings) -> Iterator[Run]:
    s = settings.theory_gradients
    data = images(settings, "mnist", "theory_gradients.examples", s.examples, [3, 8])
    for width, seed in product(s.widths, s.seeds):
        sizes = {"examples": s.examples, "depth": s.depth, "width": width}
        yield Run(
            INITIAL_GRADIENTS,
            f"The loss and the gradients at the start, width {width}, seed {seed}",
            sizes | {"seed": seed},
            data,
            **initial_gradients_cost(**sizes),
        )


EXHIBITS = [
    ExhibitEntry(
        "fig_4_1",
        "Figure 4.1: training loss by width",
        descents,
        ("deep_relu",),
        summary="fig_4_1",
        outcome=Outcome("iterations_to_common_loss", ("dataset", "width"), ("iteration",)),
    ),
    ExhibitEntry(
        "fig_4_2",
        "Figure 4.2: distance from the initialisation",
        descents_for_both_readings,
        ("deep_relu",),
        more="against_the_width",
        summary="fig_4_2",
        outcome=Outcome("at_common_iteration", ("dataset", "width"), ("iteration",)),
    ),
    ExhibitEntry(
        "fig_4_3",
        "Figure 4.3: activations changed",
        descents_for_both_readings,
        ("deep_relu",),
        more="against_the_width",
        summary="fig_4_3",
        outcome=Outcome("at_common_iteration", ("dataset", "width"), ("iteration",)),
    ),
    ExhibitEntry(
        "theory_gradients",
        "Lemmas 4.5.1 and 4.5.2: the loss and the gradients at the start",
        gradients,
        ("theory_gradients",),
        outcome=Outcome("last_ratio", ("width",)),
        summary="lemma_ratios",
        addition=True,
    ),
]
