"""Chapter 6's exhibits, and the runs behind them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from overparam.errors import UserError
from overparam.store.runs import Experiment, Run
from overparam.studies.chapter_6.names import MODELS, OPTIMIZERS
from overparam.studies.chapter_6.settings import CubicCnn, Settings
from overparam.studies.exhibit import Exhibit
from overparam.studies.sources import images

IMAGE_CLASSIFIER = Experiment(
    "image_classifier", "overparam.studies.chapter_6.train_images:image_classifier", uses_gpu=True
)
CUBIC_CNN = Experiment("cubic_cnn", "overparam.studies.chapter_6.train_patches:cubic_cnn")
CONVEX_PAIR = Experiment("convex_pair", "overparam.studies.chapter_6.train_convex:convex_pair")
SECONDS_PER_IMAGE = {"alexnet": 0.0007, "vgg16": 0.014, "resnet18": 0.025}  # In float32.
BYTES_PER_IMAGE = {"alexnet": 0.4e6, "vgg16": 4e6, "resnet18": 7e6}  # Of a batch, while it trains.


def image_classifiers(settings: Settings) -> Iterator[Run]:
    return _classifiers(settings, settings.image_classifiers.models)


def alexnets(settings: Settings) -> Iterator[Run]:
    return _classifiers(settings, ["alexnet"])


def cubic_cnns(settings: Settings) -> Iterator[Run]:
    s = settings.cubic_cnn
    return (cubic_cnn(s, optimizer, seed) for optimizer in ("adam", "gd") for seed in s.seeds)


def cubic_cnn(s: CubicCnn, optimizer: str, seed: int, batch_size: int = 0) -> Run:
    """One run of section 6.5, by default on the full batch."""
    own = s.model_dump(
        include={"examples", "test_examples", "width", "initial_deviation", "penalty", "iterations"}
    )
    batch_size = batch_size or s.examples
    step_size = s.gd_step_size if optimizer == "gd" else s.adam_step_size
    own |= {"optimizer": optimizer, "step_size": step_size, "batch_size": batch_size, "seed": seed}
    return Run(
        CUBIC_CNN,
        f"{OPTIMIZERS[optimizer]} on the cubic CNN, seed {seed}",
        own | {"patches": _patches(s)},
        seconds=0.1 + s.iterations * (batch_size + 200) * s.width * s.dimension * 6e-11,
        memory=_memory(s, bytes_per_entry=16),
    )


def convex(settings: Settings) -> Iterator[Run]:
    cnn = settings.cubic_cnn
    shared = cnn.model_dump(include={"examples", "test_examples", "initial_deviation"})
    shared |= settings.theory_convex.model_dump() | {"patches": _patches(cnn)}
    for seed in cnn.seeds:
        yield Run(
            CONVEX_PAIR,
            f"Adam and GD on the linear model, seed {seed}",
            shared | {"seed": seed},
            seconds=2,
            memory=_memory(cnn, bytes_per_entry=18),
            columns={"model": "linear"},
        )
    yield from (replace(run, columns={"model": "cnn"}) for run in cubic_cnns(settings))


def adam_sweep(settings: Settings) -> Iterator[Run]:
    s, cnn = settings.theory_adam_sweep, settings.cubic_cnn
    shortened = {
        "iterations": max(1, round(cnn.iterations * s.duration)),
        "adam_step_size": cnn.adam_step_size / s.duration,
        "gd_step_size": cnn.gd_step_size / s.duration,
    }
    rounded = {"duration": (s.duration, shortened["iterations"] / cnn.iterations)}
    if (largest := max(s.batch_sizes)) > cnn.examples:
        rounded["batch_sizes"] = (largest, cnn.examples)
    sweeps: dict[str, set[Any]] = {
        "batch_size": {min(size, cnn.examples) for size in (*s.batch_sizes, cnn.examples)},
        "feature_noise": {*s.feature_noises, cnn.feature_noise},
        "penalty": {*s.penalties, cnn.penalty},
    }
    for swept, values in sweeps.items():
        for value, name, seed in product(sorted(values), ("adam", "adamw", "sign", "gd"), s.seeds):
            point = shortened | {swept: value}
            batch_size = point.pop("batch_size", 0)
            run = cubic_cnn(cnn.model_copy(update=point), name, seed, int(batch_size))
            yield replace(
                run,
                says=f"{run.says}, {swept.replace('_', ' ')} {value:g}",
                columns={"swept": swept, "value": float(value)},
                rounded=rounded,
            )


def _patches(s: CubicCnn) -> dict[str, Any]:
    """The settings of Definition 6.2.1."""
    return s.model_dump(include={"dimension", "sparsity", "noise_deviation", "feature_noise"})


def _memory(s: CubicCnn, bytes_per_entry: int) -> dict[str, float]:
    per_example = bytes_per_entry * s.dimension + 40 * s.width
    return {
        "cubic_cnn.test_examples, .dimension and .width": s.test_examples * per_example,
        "cubic_cnn.examples, .dimension and .width": s.examples * per_example,
        "cubic_cnn.width and .dimension": 80 * s.width * s.dimension,
    }


def _classifiers(settings: Settings, models: Iterable[str]) -> Iterator[Run]:
    s = settings.image_classifiers
    for model, optimizer in product(models, ("sgd", "adam")):
        network, key = dict(s)[model], f"image_classifiers.{model}"
        data = images(settings, "cifar10", f"{key}.train_images", network.train_images)
        if network.test_images > (most := 1000 if data.stand_in else 10000):
            raise UserError(
                f"{key}.test_images: must be at most {most} (got {network.test_images})"
            )
        options = {
            "sgd": s.sgd.model_dump() | {"lr": network.sgd_step_size},
            "adam": s.adam.model_dump() | {"lr": network.adam_step_size},
        }
        own = network.model_dump(exclude={"sgd_step_size", "adam_step_size"})
        own |= s.model_dump(include={"drops", "crop_padding", "precision", "seed"})
        passes = network.epochs * (network.train_images + network.test_images / 3)
        batch = min(network.batch_size, network.train_images)
        yield Run(
            IMAGE_CLASSIFIER,
            f"{OPTIMIZERS[optimizer]} on {MODELS[model]}, {data.label}",
            own | {"model": model, "optimizer": optimizer, "options": options[optimizer]},
            data,
            seconds=passes * SECONDS_PER_IMAGE[model],
            memory={
                key: 8e8,
                f"{key}.batch_size": batch * BYTES_PER_IMAGE[model],
                "image_classifiers.crop_padding": 3 * batch * (32 + 2 * s.crop_padding) ** 2,
            },
            columns={"model": model, "optimizer": optimizer},
            rounded={"batch_size": (network.batch_size, batch)},
        )


EXHIBITS = [
    Exhibit(
        "table_6_1",
        "Table 6.1: Adam against SGD on CIFAR-10",
        image_classifiers,
        ("image_classifiers",),
        draw="overparam.studies.chapter_6.tables:table_6_1",
        summary="overparam.studies.chapter_6.summary:table_6_1",
    ),
    Exhibit(
        "fig_6_1",
        "Figure 6.1: AlexNet's first layer",
        alexnets,
        ("image_classifiers",),
        draw="overparam.studies.chapter_6.plots:fig_6_1",
        summary="overparam.studies.chapter_6.summary:fig_6_1",
    ),
    Exhibit(
        "table_6_2",
        "Table 6.2: Adam against GD on the patch model",
        cubic_cnns,
        ("cubic_cnn",),
        draw="overparam.studies.chapter_6.tables:table_6_2",
        summary="overparam.studies.chapter_6.summary:table_6_2",
    ),
    Exhibit(
        "fig_6_2",
        "Figure 6.2: feature learning and noise memorisation",
        cubic_cnns,
        ("cubic_cnn",),
        draw="overparam.studies.chapter_6.plots:fig_6_2",
    ),
    Exhibit(
        "theory_convex",
        "Theorem 6.3.2: Adam and GD on a convex problem",
        convex,
        ("theory_convex", "cubic_cnn"),
        draw="overparam.studies.chapter_6.plots:theory_convex",
        addition=True,
    ),
    Exhibit(
        "theory_adam_sweep",
        "Section 6.6: where Adam's gap comes and goes",
        adam_sweep,
        ("theory_adam_sweep", "cubic_cnn"),
        draw="overparam.studies.chapter_6.plots:theory_adam_sweep",
        summary="overparam.studies.chapter_6.summary:theory_adam_sweep",
        addition=True,
    ),
]
