"""Table 6.1 and Figure 6.1: their settings, what a run costs, and the runs behind each."""

import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from overparam.drawing.optimizers import NAMES
from overparam.errors import UserError
from overparam.settings.fields import (
    BelowOne,
    Block,
    Count,
    Fraction,
    Index,
    NonNegative,
    Optional,
    Positive,
    Several,
    Sweep,
    added,
    chosen,
    stated,
)
from overparam.settings.general import General
from overparam.store.runs import Experiment, Run
from overparam.studies.chapter_6.plugins import Plugins, plugin
from overparam.studies.exhibit import ExhibitEntry, Outcome
from overparam.studies.sources import images

MODELS = {"alexnet": "AlexNet", "vgg16": "VGG-16", "resnet18": "ResNet-18"}


# Zou (2022), Table 6.1: test accuracy in percent.
ACCURACY = {
    ("alexnet", "sgd"): 75.22,
    ("alexnet", "adam"): 73.08,
    ("vgg16", "sgd"): 93.25,
    ("vgg16", "adam"): 92.19,
    ("resnet18", "sgd"): 94.62,
    ("resnet18", "adam"): 92.93,
}


Model = Literal["alexnet", "vgg16", "resnet18"]
Precision = Literal["float32", "bfloat16"]


class Network(Block):
    """One network of Table 6.1."""

    train_images: Several = stated("Training images", size=True)
    test_images: Count = stated("Test images", size=True)
    epochs: Count = chosen("Epochs", size=True)
    batch_size: Count = chosen("Batch size", size=True)
    sgd_step_size: Positive = chosen("SGD's first learning rate")
    adam_step_size: Positive = chosen("Adam's first learning rate")


class AlexNet(Network):
    """Figure 6.1's caption gives its epochs."""

    epochs: Count = stated("Epochs", size=True)


class Sgd(Block):
    """SGD in Table 6.1."""

    momentum: BelowOne = chosen("Momentum")
    weight_decay: NonNegative = chosen("Weight decay")


class Adam(Block):
    """Adam in Table 6.1."""

    betas: Annotated[list[BelowOne], Field(min_length=2, max_length=2)] = chosen(
        "beta_1 and beta_2"
    )
    weight_decay: NonNegative = chosen("Weight decay, added to the gradient")


class ShortRecipe(Block):
    """Table 6.1 for a CPU: after a warm-up, the rate falls linearly to zero, step by step."""

    models: list[Model] = added("The networks that take this recipe, whatever `recipe` says")
    beside_full: bool = added(
        "AlexNet also takes it from `seed`, as a comparison outside the table"
    )
    alexnet_epochs: Count = chosen("AlexNet's epochs, unless its own `epochs` are fewer")
    vgg16_epochs: Count = chosen("The same for VGG-16")
    resnet18_epochs: Count = chosen("The same for ResNet-18")
    warm_up: BelowOne = chosen("The share of the steps in which the rate rises from zero")
    test_every: Count = chosen("Epochs between two passes over the test images")
    winograd: bool = chosen(
        "Whether a CPU takes Winograd's faster convolution where a layer's input has few pixels"
    )
    large_tiles: bool = chosen(
        "Whether the short recipe's VGG-16 and ResNet-18 take a faster form of Winograd's "
        "convolution in most layers, whatever `winograd` says. Only a network in float32 takes it"
    )


class SecondRecipe(Block):
    """Figure 6.1's second pair of AlexNets, in which more of the random start decays."""

    sgd_step_size: Positive = chosen("SGD's first learning rate")
    adam_weight_decay: NonNegative = chosen("Adam's weight decay")


class OtherAdams(Block):
    """Two more choices for Adam in Table 6.1, as comparisons. They run from `seed` alone."""

    models: list[Model] = added("The networks that also train under both")
    weight_decay: NonNegative = added("The weight decay of the first, added to the gradient")
    decoupled_decay: NonNegative = added("The weight decay of the second, which is AdamW")


class ImageClassifiers(Block):
    """Section 6.1."""

    models: Sweep[Model] = added("The networks that Table 6.1 trains")
    alexnet: AlexNet
    vgg16: Network
    resnet18: Network
    sgd: Sgd
    adam: Adam
    recipe: Literal["full", "short"] = added("Table 6.1's recipe: full, or short for a CPU")
    short: ShortRecipe
    second_recipe: SecondRecipe
    other_adams: OtherAdams
    filter_seeds: Sweep[Literal["first", "fresh"]] = added(
        "Figure 6.1's AlexNets: two pairs from the first `seed`, and those from fresh seeds"
    )
    optimizers: Plugins = added("Your optimisers: `NAME: {class: ..., ARGUMENT: ...}`")
    drops: list[Fraction] = chosen(
        "The learning rate falls tenfold after these shares of the epochs"
    )
    crop_padding: Index = chosen("Padding of the random crop; images are also flipped")
    precision: Precision = chosen("Precision of the forward pass")
    float32_models: list[Model] = added("The networks in float32, whatever `precision` says")
    seed: Index = chosen("The seed of Figure 6.1's pictures and, without `seeds`, of Table 6.1")
    seeds: Optional[Sweep[Index]] = added(
        "Several seeds, over which Table 6.1 and Figure 6.1's claim are judged"
    )
    alexnet_seeds: Optional[Sweep[Index]] = added("Without `seeds`, AlexNet's seeds in Table 6.1")
    fresh_seed: Index = added("Without `seeds`, the seed on which Figure 6.1's claim is tested")
    fresh_precision: Precision = chosen("Precision of the AlexNets from `fresh_seed`")

    @model_validator(mode="after")
    def _large_tiles_have_float32(self) -> Self:
        if self.short.large_tiles and self.precision != "float32" and not self.float32_models:
            raise ValueError(
                "short.large_tiles needs precision: float32, as bfloat16 rounds too much"
            )
        return self


class Settings(General):
    """The block of section 6.1."""

    image_classifiers: ImageClassifiers


SECONDS_PER_IMAGE = {"alexnet": 0.0007, "vgg16": 0.014, "resnet18": 0.025}  # In float32.
BYTES_PER_IMAGE = {"alexnet": 0.4e6, "vgg16": 4e6, "resnet18": 7e6}  # Of a batch, while it trains.
LARGE_TILES_TIME, LARGE_TILES_BYTES = 0.6, 1.5  # As multiples of those two.
SLOWDOWN_OF_BFLOAT16 = 12  # Against float32, on a processor without hardware for it.
SLOW_BFLOAT16 = (
    "this processor reports no hardware for bfloat16, which is then about "
    f"{SLOWDOWN_OF_BFLOAT16} times slower than float32. The remedy is the setting "
    "'image_classifiers={precision: float32}'."
)


def classifier_cost(run: dict[str, Any]) -> dict[str, Any]:
    """The `seconds`, the `memory` and the `warning_on_cpu` of one run, from its settings."""
    model, batch = run["model"], min(run["batch_size"], run["train_images"])
    tested = run["test_images"] / run.get("test_every", 1)
    slow = run["precision"] == "bfloat16" and not has_bfloat16()
    seconds, memory = SECONDS_PER_IMAGE[model], BYTES_PER_IMAGE[model]
    if run.get("large_tiles"):
        seconds, memory = seconds * LARGE_TILES_TIME, memory * LARGE_TILES_BYTES
    return {
        "seconds": run["epochs"] * (run["train_images"] + tested / 3) * seconds,
        "memory": {
            f"image_classifiers.{model}": 8e8,
            f"image_classifiers.{model}.batch_size": batch * memory,
            "image_classifiers.crop_padding": 3 * batch * (32 + 2 * run["crop_padding"]) ** 2,
        },
        "warning_on_cpu": SLOW_BFLOAT16 if slow else "",
    }


def seconds_on_this_cpu(run: Run) -> float:
    """A run's estimate is for float32, or for bfloat16 on hardware for it."""
    slow = run.warning_on_cpu == SLOW_BFLOAT16
    return run.seconds * (SLOWDOWN_OF_BFLOAT16 if slow else 1)


@cache
def has_bfloat16() -> bool:
    """Whether Linux lists x86's instructions for bfloat16.

    ARM's do not count: oneDNN has no backward convolution for them.
    """
    if sys.platform != "linux":
        return False
    return bool(re.search(r"\b(avx512|amx)_bf16\b", Path("/proc/cpuinfo").read_text()))


IMAGE_CLASSIFIER = Experiment.of(__package__, "image_classifier", uses_gpu=True)
FIRST_FILTERS = Experiment.of(__package__, "first_filters")


def image_classifiers(settings: Settings) -> Iterator[Run]:
    """Table 6.1's runs. A `superseded` one is a comparison, and is in no cell and no verdict."""
    s = settings.image_classifiers
    for model in s.models:
        recipe = "short" if model in s.short.models else s.recipe
        short, columns = recipe == "short", {"recipe": recipe, "superseded": False}
        seeds = s.seeds or (s.alexnet_seeds if model == "alexnet" else None)
        for name, seed in product(("sgd", "adam", *s.optimizers), seeds or [s.seed]):
            at_seed = _from_seed(settings, model, seed) if seeds else settings
            yield _with(_classifier(at_seed, model, name, short=short), **columns)
        if model in s.other_adams.models:
            for name, options in _other_adams(settings).items():
                run = _classifier(settings, model, "adam", short=short, **options)
                yield _with(run, f"as {NAMES[name]}", **columns, optimizer=name)
        if model == "alexnet" and s.short.beside_full and not short:
            for name in ("sgd", "adam"):
                run = _classifier(settings, model, name, short=True)
                yield _with(run, recipe="short", superseded=True)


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


def _with(run: Run, remark: str = "", /, **columns: Any) -> Run:
    says = f"{run.says}, {remark}" if remark else run.says
    return replace(run, says=says, columns=run.columns | columns)


def _random_start(seed: int) -> Run:
    start = {"model": "alexnet", "seed": seed}
    return Run(FIRST_FILTERS, "AlexNet's random start", start)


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
    if model in s.float32_models:
        arguments["precision"] = "float32"
    if by_user := name in s.optimizers:
        arguments["plugin"] = plugin(s.optimizers[name], f"image_classifiers.optimizers.{name}")
    says = f"{name if by_user else NAMES[name]} on {MODELS[model]}, {data.label}"
    says += f", seed {s.seed}"
    reduced = ""
    if short:
        epochs = min(network.epochs, getattr(s.short, f"{model}_epochs"))
        arguments |= s.short.model_dump(include={"warm_up", "test_every", "winograd"})
        arguments |= {"epochs": epochs, "drops": []}
        takes_tiles = arguments["precision"] == "float32" and model != "alexnet"
        if s.short.large_tiles and takes_tiles:
            arguments |= {"large_tiles": True, "winograd": True}  # One key, whatever `winograd` is.
        says, reduced = f"{says}, short recipe", f"{model}.epochs {epochs} (short recipe)"
    return Run(
        IMAGE_CLASSIFIER,
        says,
        arguments,
        data,
        columns={"model": model, "by_user": by_user},
        rounded={"batch_size": (network.batch_size, min(network.batch_size, network.train_images))},
        reduced=reduced,
        **classifier_cost(arguments),
    )


EXHIBITS = [
    ExhibitEntry(
        "table_6_1",
        "Table 6.1: Adam against SGD on CIFAR-10",
        image_classifiers,
        ("image_classifiers",),
        summary="table_6_1",
        outcome=Outcome("test_accuracy", ("model", "optimizer")),
    ),
    ExhibitEntry(
        "fig_6_1",
        "Figure 6.1: AlexNet's first layer",
        alexnets,
        ("image_classifiers",),
        summary="fig_6_1",
        outcome=Outcome("high_frequency_energy", ("recipe", "optimizer")),
        more="every_pair",
    ),
]
