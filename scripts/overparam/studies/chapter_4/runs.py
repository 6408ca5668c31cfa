"""Chapter 4's exhibits, and the runs behind them."""

import math
from collections.abc import Iterator
from itertools import product
from operator import itemgetter

from overparam.store.runs import Experiment, Run
from overparam.studies.chapter_4.settings import Settings
from overparam.studies.exhibit import Exhibit, Outcome
from overparam.studies.sources import images

RELU_DESCENT = Experiment(
    "relu_descent", "overparam.studies.chapter_4.train:relu_descent", uses_gpu=True
)
INITIAL_GRADIENTS = Experiment(
    "initial_gradients", "overparam.studies.chapter_4.train:initial_gradients"
)
SECONDS_PER_FLOP = 1 / 80e9
LATER = {"final_loss": itemgetter("common_loss"), "ordered_from": math.nan}


def deep_relu(settings: Settings) -> Iterator[Run]:
    s = settings.deep_relu
    for name, own, inputs in (("mnist", s.mnist, 785), ("cifar10", s.cifar10, 3073)):
        data = images(settings, name, f"deep_relu.{name}.examples", own.examples, own.classes)
        shared = own.model_dump(exclude={"iterations"}) | s.model_dump(
            include={"depth", "last_entry"}
        )
        shared |= {"target_loss": s.target_loss if s.stop_at_target or s.budget else 0.0}
        shared |= {"centred": True} if s.centred else {}  # Version 1's keys have no such entry.
        for m, seed in product(s.widths, s.seeds):
            cap = max(1, s.budget // m) if s.budget else own.iterations
            flops = own.examples * (4 * inputs * m + 6 * (s.depth - 1) * m**2) * (cap + 15)
            weights, units = m * (inputs + s.depth * m), m * s.depth
            yield Run(
                RELU_DESCENT,
                f"GD on the deep ReLU network of width {m}, {data.label}, seed {seed}",
                shared | {"width": m, "max_iterations": cap, "seed": seed},
                data,
                seconds=flops * SECONDS_PER_FLOP + cap * 2e-3 + s.depth * m**2 * 1.5e-6,
                memory={
                    f"deep_relu.{name}.examples": 16 * inputs * own.examples,
                    "deep_relu.widths and .depth": 28 * weights + units * (3 * own.examples + 8192),
                },
                columns={"dataset": name, "target_loss": s.target_loss, "centred": s.centred},
            )


def gradients(settings: Settings) -> Iterator[Run]:
    s = settings.theory_gradients
    data = images(settings, "mnist", "theory_gradients.examples", s.examples, [3, 8])
    for m, seed in product(s.widths, s.seeds):
        yield Run(
            INITIAL_GRADIENTS,
            f"The loss and the gradients at the start, width {m}, seed {seed}",
            {"examples": s.examples, "depth": s.depth, "width": m, "seed": seed},
            data,
            seconds=s.depth * m**2 * (1e-8 + 8 * s.examples * SECONDS_PER_FLOP),
            memory={"theory_gradients.widths and .depth": 12 * s.depth * m * (m + s.examples)},
        )


EXHIBITS = [
    Exhibit(
        "fig_4_1",
        "Figure 4.1: training loss by width",
        deep_relu,
        ("deep_relu",),
        draw="overparam.studies.chapter_4.plots:fig_4_1",
        summary="overparam.studies.chapter_4.summary:fig_4_1",
        outcome=Outcome("iterations_to_common_loss", ("dataset", "width"), ("iteration",)),
        part="dataset",
        later_columns=LATER,
    ),
    Exhibit(
        "fig_4_2",
        "Figure 4.2: distance from the initialisation",
        deep_relu,
        ("deep_relu",),
        draw="overparam.studies.chapter_4.plots:fig_4_2",
        summary="overparam.studies.chapter_4.summary:fig_4_2",
        outcome=Outcome("at_common_iteration", ("dataset", "width"), ("iteration",)),
        part="dataset",
        later_columns=LATER,
    ),
    Exhibit(
        "fig_4_3",
        "Figure 4.3: activations changed",
        deep_relu,
        ("deep_relu",),
        draw="overparam.studies.chapter_4.plots:fig_4_3",
        summary="overparam.studies.chapter_4.summary:fig_4_3",
        outcome=Outcome("at_common_iteration", ("dataset", "width"), ("iteration",)),
        part="dataset",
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
