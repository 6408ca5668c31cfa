"""Chapter 4's exhibits, and the runs behind them."""

from collections.abc import Iterator
from itertools import product

from overparam.store.runs import Experiment, Run
from overparam.studies.chapter_4.settings import Settings
from overparam.studies.exhibit import Exhibit
from overparam.studies.sources import images

RELU_DESCENT = Experiment("relu_descent", "overparam.studies.chapter_4.train:relu_descent")
SECONDS_PER_FLOP = 1 / 80e9


def deep_relu(settings: Settings) -> Iterator[Run]:
    s = settings.deep_relu
    for name, own, inputs in (("mnist", s.mnist, 785), ("cifar10", s.cifar10, 3073)):
        data = images(settings, name, f"deep_relu.{name}.examples", own.examples, own.classes)
        shared = own.model_dump() | s.model_dump(include={"depth", "last_entry", "target_loss"})
        for m, seed in product(s.widths, s.seeds):
            cap = max(1, s.budget // m)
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
                columns={"dataset": name},
            )


EXHIBITS = [
    Exhibit(
        "fig_4_1",
        "Figure 4.1: training loss by width",
        deep_relu,
        ("deep_relu",),
        draw="overparam.studies.chapter_4.plots:fig_4_1",
        summary="overparam.studies.chapter_4.summary:fig_4_1",
    ),
    Exhibit(
        "fig_4_2",
        "Figure 4.2: distance from the initialisation",
        deep_relu,
        ("deep_relu",),
        draw="overparam.studies.chapter_4.plots:fig_4_2",
        summary="overparam.studies.chapter_4.summary:fig_4_2",
    ),
    Exhibit(
        "fig_4_3",
        "Figure 4.3: activations changed",
        deep_relu,
        ("deep_relu",),
        draw="overparam.studies.chapter_4.plots:fig_4_3",
        summary="overparam.studies.chapter_4.summary:fig_4_3",
    ),
]
