"""The runs behind Table 6.1 and Figure 6.1."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from overparam.errors import UserError
from overparam.store.runs import Experiment, Run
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
SECONDS_PER_IMAGE = {"alexnet": 0.0007, "vgg16": 0.014, "resnet18": 0.025}  # In float32.
BYTES_PER_IMAGE = {"alexnet": 0.4e6, "vgg16": 4e6, "resnet18": 7e6}  # Of a batch, while it trains.


def image_classifiers(settings: Settings) -> Iterator[Run]:
    s = settings.image_classifiers
    for model in s.models:
        yield from (_classifier(settings, model, name) for name in ("sgd", "adam", *s.optimizers))


def alexnets(settings: Settings) -> Iterator[Run]:
    s = settings.image_classifiers
    for name in ("sgd", "adam", *s.optimizers):
        run = _classifier(settings, "alexnet", name)
        yield replace(run, columns=run.columns | {"recipe": "table_6_1"})
    second = s.second_recipe
    changes = {
        "sgd": {"lr": second.sgd_step_size},
        "adam": {"weight_decay": second.adam_weight_decay},
    }
    for name, change in changes.items():
        run = _classifier(settings, "alexnet", name, **change)
        columns = run.columns | {"recipe": "second_recipe"}
        yield replace(run, says=f"{run.says}, second recipe", columns=columns)
    own = {"model": "alexnet", "seed": s.seed}
    yield Run(FIRST_FILTERS, "AlexNet's random start", own, columns={"recipe": "start"})


def _classifier(settings: Settings, model: str, name: str, **changes: float) -> Run:
    s = settings.image_classifiers
    network, key = dict(s)[model], f"image_classifiers.{model}"
    data = images(settings, "cifar10", f"{key}.train_images", network.train_images)
    if network.test_images > (most := 1000 if data.stand_in else 10000):
        raise UserError(f"{key}.test_images: must be at most {most} (got {network.test_images})")
    options: dict[str, Any] = s.adam.model_dump() | {"lr": network.adam_step_size}
    if name == "sgd":
        options = s.sgd.model_dump() | {"lr": network.sgd_step_size}
    own = network.model_dump(exclude={"sgd_step_size", "adam_step_size"})
    own |= s.model_dump(include={"drops", "crop_padding", "precision", "seed"})
    own |= {"model": model, "optimizer": name, "options": options | changes}
    if by_user := name in s.optimizers:
        own["plugin"] = plugin(s.optimizers[name], f"image_classifiers.optimizers.{name}")
    passes = network.epochs * (network.train_images + network.test_images / 3)
    batch = min(network.batch_size, network.train_images)
    return Run(
        IMAGE_CLASSIFIER,
        f"{name if by_user else OPTIMIZERS[name]} on {MODELS[model]}, {data.label}",
        own,
        data,
        seconds=passes * SECONDS_PER_IMAGE[model],
        memory={
            key: 8e8,
            f"{key}.batch_size": batch * BYTES_PER_IMAGE[model],
            "image_classifiers.crop_padding": 3 * batch * (32 + 2 * s.crop_padding) ** 2,
        },
        columns={"model": model, "by_user": by_user},
        rounded={"batch_size": (network.batch_size, batch)},
    )
