"""The runs behind the dissertation's exhibits. docs/performance.md says how costs were measured."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

from overparam.catalog.sources import file_data, images
from overparam.errors import UserError
from overparam.locations import CONFIG
from overparam.pipeline.runs import Run
from overparam.settings.dissertation import CubicCnn
from overparam.settings.model import Settings

SECONDS_PER_FLOP = 1 / 100e9
SECONDS_PER_IMAGE = {"alexnet": 0.0007, "vgg16": 0.014, "resnet18": 0.025}  # In float32.


def sgd_vs_ridge(settings: Settings) -> Iterator[Run]:
    """Runs that share a decomposition are neighbours, so that they share a job."""
    s = settings.sgd_vs_ridge
    for decay in s.spectrum_decays:
        shared = s.model_dump(include={"dimension", "noise_variance", "runs", "seed"})
        problems = [shared | {"spectrum_decay": decay, "target_decay": t} for t in s.target_decays]
        for n, problem in product(s.sgd_samples, problems):
            grid = {"n_sgd": n, "step_sizes": s.step_sizes}
            yield Run("tuned_sgd", problem | grid, seconds=n * s.dimension * 4e-7)
        for problem in problems:
            grid = {"max_samples": s.max_ridge_samples, "penalties": s.penalties}
            yield Run("tuned_ridge", problem | grid, seconds=s.runs * s.dimension**2 * 1.8e-6)


def deep_relu(settings: Settings) -> Iterator[Run]:
    s = settings.deep_relu
    for name, own, inputs in (("mnist", s.mnist, 785), ("cifar10", s.cifar10, 3073)):
        data = images(settings, name, f"deep_relu.{name}.examples", own.examples, own.classes)
        shared = own.model_dump() | s.model_dump(include={"depth", "last_entry", "target_loss"})
        for m, seed in product(s.widths, s.seeds):
            cap = max(1, s.budget // m)
            flops = own.examples * (4 * inputs * m + 6 * (s.depth - 1) * m**2) * (cap + 15)
            yield Run(
                "relu_descent",
                shared | {"width": m, "max_iterations": cap, "seed": seed},
                data,
                seconds=flops * SECONDS_PER_FLOP + cap * 2e-3 + s.depth * m**2 * 1.5e-6,
                megabytes=2000,
                columns={"dataset": name},
            )


def published_bounds(settings: Settings) -> Iterator[Run]:
    data = file_data("table_5_1", "Published bounds", CONFIG / "table_5_1.csv")
    yield Run("published_bounds", {}, data)


def least_width(settings: Settings) -> Iterator[Run]:
    s = settings.least_width
    data = images(settings, "cifar10", "least_width.samples", max(s.samples), s.classes)
    for n, seed in product(s.samples, s.seeds):
        own = s.model_dump(exclude={"samples", "seeds"}) | {"samples": n, "seed": seed}
        seconds = s.max_iterations * (5e-4 + n * min(n, 6144) * 3e-9)
        yield Run("least_width", own, data, seconds, megabytes=2000)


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
    batch_size = min(batch_size or s.examples, s.examples)
    step_size = s.gd_step_size if optimizer == "gd" else s.adam_step_size
    own |= {"optimizer": optimizer, "step_size": step_size, "batch_size": batch_size, "seed": seed}
    seconds = 0.1 + s.iterations * (batch_size + 200) * s.width * s.dimension * 6e-11
    return Run("cubic_cnn", own | {"patches": patches(s)}, seconds=seconds)


def patches(s: CubicCnn) -> dict[str, Any]:
    """The settings of Definition 6.2.1."""
    return s.model_dump(include={"dimension", "sparsity", "noise_deviation", "feature_noise"})


def _classifiers(settings: Settings, models: Iterable[str]) -> Iterator[Run]:
    s = settings.image_classifiers
    for model, optimizer in product(models, ("sgd", "adam")):
        network, key = getattr(s, model), f"image_classifiers.{model}"
        data = images(settings, "cifar10", f"{key}.train_images", network.train_images)
        if network.test_images > (most := 1000 if data.stand_in else 10000):
            raise UserError(
                f"{key}.test_images: must be at most {most} (got {network.test_images})"
            )
        rate = {"lr": getattr(network, f"{optimizer}_step_size")}
        own = network.model_dump(exclude={"sgd_step_size", "adam_step_size"})
        own |= s.model_dump(include={"drops", "crop_padding", "precision", "seed"})
        own |= {"options": getattr(s, optimizer).model_dump() | rate}
        passes = network.epochs * (network.train_images + network.test_images / 3)
        yield Run(
            "image_classifier",
            own | {"model": model, "optimizer": optimizer},
            data,
            seconds=passes * SECONDS_PER_IMAGE[model],
            megabytes=3000,
            columns={"model": model, "optimizer": optimizer},
        )
