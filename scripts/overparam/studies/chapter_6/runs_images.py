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
    short = s.recipe == "short"
    columns: dict[str, Any] = {"recipe": s.recipe, "superseded": False}
    for model in s.models:
        for name, seed in product(("sgd", "adam", *s.optimizers), s.seeds or [s.seed]):
            at_seed = _from_seed(settings, model, seed) if s.seeds else settings
            yield _with(_classifier(at_seed, model, name, short=short), **columns)
        if model in s.other_adams.models:
            for name, options in _other_adams(settings).items():
                run = _classifier(settings, model, "adam", short=short, **options)
                yield _with(run, f"as {OPTIMIZERS[name]}", **columns, optimizer=name)


def alexnets(settings: Settings) -> Iterator[Run]:
    """Figure 6.1's measure was chosen on the first seed's filters. Fresh seeds' test it."""
    s = settings.image_classifiers
    if "first" in s.filter_seeds:
        yield from (_with(run, filter_seed="first") for run in _first_alexnets(settings))
    if later := [seed for seed in s.seeds or () if seed != s.seed]:
        for seed in later:
            yield from _fresh_alexnets(settings, seed, "later_seed")
    elif "fresh" in s.filter_seeds:
        yield from _fresh_alexnets(settings, s.fresh_seed, "fresh_seed")


def _fresh_alexnets(settings: Settings, seed: int, recipe: str) -> Iterator[Run]:
    for name in ("sgd", "adam"):
        run = _classifier(_from_seed(settings, "alexnet", seed), "alexnet", name)
        yield _with(run, recipe=recipe, filter_seed="fresh")
    yield _with(_random_start(seed), filter_seed="fresh")


def _first_alexnets(settings: Settings) -> Iterator[Run]:
    s = settings.image_classifiers
    for name in ("sgd", "adam", *s.optimizers):
        yield _with(_classifier(settings, "alexnet", name), recipe="table_6_1")
    second = s.second_recipe
    changes: dict[str, Any] = {
        "sgd": {"lr": second.sgd_step_size},
        "adam": {"weight_decay": second.adam_weight_decay},
    }
    for name, change in changes.items():
        run = _classifier(settings, "alexnet", name, **change)
        yield _with(run, "second recipe", recipe="second_recipe")
    yield _random_start(s.seed)


def _other_adams(settings: Settings) -> dict[str, dict[str, Any]]:
    s = settings.image_classifiers.other_adams
    return {
        "adam_more_decay": {"weight_decay": s.weight_decay},
        "adamw": {"weight_decay": s.decoupled_decay, "decoupled_weight_decay": True},
    }


def _from_seed(settings: Settings, model: str, seed: int) -> Settings:
    """The settings with that seed. AlexNet has a precision of its own from `fresh_seed`."""
    s = settings.image_classifiers
    is_fresh = (model, seed) == ("alexnet", s.fresh_seed)
    changes = {"seed": seed, "precision": s.fresh_precision if is_fresh else s.precision}
    return settings.model_copy(update={"image_classifiers": s.model_copy(update=changes)})


def _with(run: Run, remark: str = "", **columns: Any) -> Run:
    says = f"{run.says}, {remark}" if remark else run.says
    return replace(run, says=says, columns=run.columns | columns)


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
    says += f", seed {s.seed}"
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
