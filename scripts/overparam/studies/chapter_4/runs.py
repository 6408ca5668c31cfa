"""Chapter 4's exhibits, and the runs behind them."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import product
from operator import itemgetter
from typing import Any

from overparam.store.runs import Experiment, Run
from overparam.studies.chapter_4 import costs
from overparam.studies.chapter_4.names import DATASETS, WIDE
from overparam.studies.chapter_4.settings import DeepReluData, Settings
from overparam.studies.exhibit import Exhibit, Outcome
from overparam.studies.sources import images

RELU_DESCENT = Experiment(
    "relu_descent", "overparam.studies.chapter_4.train:relu_descent", uses_gpu=True
)
INITIAL_GRADIENTS = Experiment(
    "initial_gradients", "overparam.studies.chapter_4.train:initial_gradients"
)
RECORDED_WITH: tuple[dict[str, Any], ...] = ({}, {"deep_relu": {"datasets": ["mnist_wide"]}})
LATER = {
    "final_loss": itemgetter("common_loss"),
    "ordered_from": math.nan,
    "share_of_rises": math.nan,
    "reading": "both",
    "for_equal_loss": True,
    "for_equal_iterations": True,
}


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
    if s.budget or not s.stop_at_target:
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
    shared |= {"centred": True} if s.centred else {}  # Version 1's keys have no such entry.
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
                "target_loss": s.target_loss,
                "centred": s.centred,
            },
            **costs.descent(dataset, arguments),
        )


def first_steps(run: Run, steps: int) -> Run:
    """The start of a descent, by which an audit can check a run that takes hours."""
    settings = run.settings | {"max_iterations": steps}
    dataset = WIDE.get(run.columns["dataset"], run.columns["dataset"])
    return replace(run, settings=settings, **costs.descent(dataset, settings))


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
            **costs.initial_gradients(**sizes),
        )


EXHIBITS = [
    Exhibit(
        "fig_4_1",
        "Figure 4.1: training loss by width",
        descents,
        ("deep_relu",),
        draw="overparam.studies.chapter_4.plots:fig_4_1",
        summary="overparam.studies.chapter_4.summary:fig_4_1",
        outcome=Outcome("iterations_to_common_loss", ("dataset", "width"), ("iteration",)),
        before_recording="overparam.studies.chapter_4.recording:fewer_steps",
        recorded_with=RECORDED_WITH,
        part="dataset",
        part_setting=("deep_relu", "datasets"),
        later_columns=LATER,
    ),
    Exhibit(
        "fig_4_2",
        "Figure 4.2: distance from the initialisation",
        descents_for_both_readings,
        ("deep_relu",),
        draw="overparam.studies.chapter_4.plots:fig_4_2",
        summary="overparam.studies.chapter_4.summary:fig_4_2",
        outcome=Outcome("at_common_iteration", ("dataset", "width"), ("iteration",)),
        recorded_with=RECORDED_WITH,
        part="dataset",
        part_setting=("deep_relu", "datasets"),
        later_columns=LATER,
    ),
    Exhibit(
        "fig_4_3",
        "Figure 4.3: activations changed",
        descents_for_both_readings,
        ("deep_relu",),
        draw="overparam.studies.chapter_4.plots:fig_4_3",
        summary="overparam.studies.chapter_4.summary:fig_4_3",
        outcome=Outcome("at_common_iteration", ("dataset", "width"), ("iteration",)),
        recorded_with=RECORDED_WITH,
        part="dataset",
        part_setting=("deep_relu", "datasets"),
        later_columns=LATER,
    ),
    Exhibit(
        "theory_gradients",
        "Lemmas 4.5.1 and 4.5.2: the loss and the gradients at the start",
        gradients,
        ("theory_gradients",),
        draw="overparam.studies.chapter_4.plots:theory_gradients",
        outcome=Outcome("last_ratio", ("width",)),
        summary="overparam.studies.chapter_4.summary:lemma_ratios",
        addition=True,
    ),
]
