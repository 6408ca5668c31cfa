"""The runs behind Table 6.1 and Figure 6.1."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from overparam.errors import UserError
from overparam.store.runs import Experiment, Run
from overparam.studies.chapter_6 import costs_images
from overparam.studies.chapter_6.names import MODELS, OPTIMIZERS
from overparam.studies.chapter_6.plugins import plugin
from overparam.studies.chapter_6.settings import Settings
from overparam.studies.sources import images

IMAGE_CLASSIFIER = Experiment(
    "image_classifier", "overparam.studies.chapter_6.train_images:image_classifier", uses_gpu=True
)
FIRST_FILTERS = Experiment(
    "first_filters", "overparam.studies.chapter_6.train_images:first_filters"
)


def image_classifiers(settings: Settings) -> Iterator[Run]:
    s = settings.image_classifiers
    for model, name in product(s.models, ("sgd", "adam", *s.optimizers)):
        run = _classifier(settings, model, name, short=s.recipe == "short")
        yield replace(run, columns=run.columns | {"recipe": s.recipe, "superseded": False})


def alexnets(settings: Settings) -> Iterator[Run]:
    """Figure 6.1's measure was chosen on the first seed's filters. The fresh seed's test it."""
    for seed in settings.image_classifiers.filter_seeds:
        runs = _first_alexnets(settings) if seed == "first" else _fresh_alexnets(settings)
        yield from (replace(run, columns=run.columns | {"filter_seed": seed}) for run in runs)


def _fresh_alexnets(settings: Settings) -> Iterator[Run]:
    s = settings.image_classifiers
    block = s.model_copy(update={"seed": s.fresh_seed, "precision": s.fresh_precision})
    fresh = settings.model_copy(update={"image_classifiers": block})
    for name in ("sgd", "adam"):
        run = _classifier(fresh, "alexnet", name)
        columns = run.columns | {"recipe": "fresh_seed"}
        yield replace(run, says=f"{run.says}, fresh seed", columns=columns)
    yield _random_start(s.fresh_seed)


def _first_alexnets(settings: Settings) -> Iterator[Run]:
    s = settings.image_classifiers
    for name in ("sgd", "adam", *s.optimizers):
        run = _classifier(settings, "alexnet", name)
        yield replace(run, columns=run.columns | {"recipe": "table_6_1"})
    second = s.second_recipe
    changes: dict[str, Any] = {
        "sgd": {"lr": second.sgd_step_size},
        "adam": {"weight_decay": second.adam_weight_decay},
    }
    for name, change in changes.items():
        run = _classifier(settings, "alexnet", name, **change)
        columns = run.columns | {"recipe": "second_recipe"}
        yield replace(run, says=f"{run.says}, second recipe", columns=columns)
    yield _random_start(s.seed)


def _random_start(seed: int) -> Run:
    start = {"model": "alexnet", "seed": seed}
    return Run(FIRST_FILTERS, "AlexNet's random start", start, columns={"recipe": "start"})


def _classifier(
    settings: Settings, model: str, name: str, *, short: bool = False, **changes: Any
) -> Run:
    s = settings.image_classifiers
    network, key = dict(s)[model], f"image_classifiers.{model}"
    data = images(settings, "cifar10", f"{key}.train_images", network.train_images)
    if network.test_images > (most := 1000 if data.stand_in else 10000):
        raise UserError(f"{key}.test_images: must be at most {most} (got {network.test_images})")
    options: dict[str, Any] = s.adam.model_dump() | {"lr": network.adam_step_size}
    if name == "sgd":
        options = s.sgd.model_dump() | {"lr": network.sgd_step_size}
    arguments = network.model_dump(exclude={"sgd_step_size", "adam_step_size"})
    arguments |= s.model_dump(include={"drops", "crop_padding", "precision", "seed"})
    arguments |= {"model": model, "optimizer": name, "options": options | changes}
    if by_user := name in s.optimizers:
        arguments["plugin"] = plugin(s.optimizers[name], f"image_classifiers.optimizers.{name}")
    says = f"{name if by_user else OPTIMIZERS[name]} on {MODELS[model]}, {data.label}"
    reduced = ""
    if short:
        epochs = min(network.epochs, getattr(s.short, f"{model}_epochs"))
        arguments |= s.short.model_dump(include={"warm_up", "test_every", "winograd"})
        arguments |= {"epochs": epochs, "drops": []}
        says, reduced = f"{says}, short recipe", f"{model}.epochs {epochs} (short recipe)"
    return Run(
        IMAGE_CLASSIFIER,
        says,
        arguments,
        data,
        columns={"model": model, "by_user": by_user},
        rounded={"batch_size": (network.batch_size, min(network.batch_size, network.train_images))},
        reduced=reduced,
        **costs_images.classifier(arguments),
    )
