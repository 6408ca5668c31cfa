"""Table 6.1 and Figure 6.1: one network trained on CIFAR-10 with one optimiser."""

import math
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import torch
from torch import Tensor

from overparam.adam.architectures import ARCHITECTURES, CLASSES
from overparam.adam.gradients import Gradients
from overparam.adam.image_training import (
    Classifier,
    annealed,
    augmented_batches,
    classified_correctly,
    learning_rate,
    train_epoch,
)
from overparam.adam.others import Adapted
from overparam.datasets.images import Images
from overparam.numerics.divergence import has_diverged
from overparam.numerics.seeding import generator, seed_from
from overparam.store.tracker import Tracker
from overparam.studies.chapter_6.plugins import load_class

OPTIMIZERS: dict[str, Any] = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam}


def image_classifier(
    *,
    data: Images,
    tracker: Tracker,
    device: str,
    model: str,
    optimizer: str,
    options: dict[str, Any],
    drops: list[float],
    epochs: int,
    batch_size: int,
    crop_padding: int,
    train_images: int,
    test_images: int,
    precision: str,
    seed: int,
    plugin: dict[str, Any] | None = None,
    warm_up: float | None = None,
    test_every: int = 1,
) -> list[dict[str, Any]]:
    """One row: the accuracies, each test image's outcome and the first layer's filters.

    The rate falls tenfold at `drops` or, where `warm_up` is given, falls to zero step by step.
    An epoch without a test pass has the accuracy NaN.

    `plugin` has the `class` and the `arguments` of another optimiser. `options` are then those of
    the Adam that steps the parameters which it refuses.
    """
    if device != "cpu" and precision == "bfloat16" and torch.cuda.get_device_capability() < (8, 0):
        print(
            "This GPU is slow in bfloat16. image_classifiers.precision: float32 is faster.",
            file=sys.stderr,
        )
    sizes = (train_images, train_images, test_images, test_images)
    images, labels, held_out, held_out_labels = (
        torch.tensor(array[:size], device=device)  # type: ignore[index]
        for array, size in zip(data, sizes, strict=True)
    )
    torch.manual_seed(seed_from("weights", model, seed))
    network = Classifier(ARCHITECTURES[model](), images, precision)
    layout = torch.contiguous_format if plugin else torch.channels_last  # A user's may call view.
    network.to(device, memory_format=layout)  # type: ignore[call-overload]
    gradients = Gradients(network, graphed=device != "cpu")
    stepper = _optimizer(network.parameters(), optimizer, options, plugin)
    rates = [group.get("lr") for group in stepper.param_groups]

    steps_per_epoch = math.ceil(len(images) / batch_size)

    def scheduled(batches: Iterable[Any], epoch: int) -> Iterator[Any]:
        """The batches, with the rates set for each."""
        for step, batch in enumerate(batches, start=epoch * steps_per_epoch):
            for group, first in zip(stepper.param_groups, rates, strict=True):
                if first and warm_up is None:
                    group["lr"] = learning_rate(first, drops, epoch, epochs)
                elif first and warm_up is not None:
                    group["lr"] = first * annealed(step, epochs * steps_per_epoch, warm_up)
            yield batch

    state: dict[str, Any] = tracker.resume() or {"accuracies": [], "diverged": False}
    if state["accuracies"]:
        network.load_state_dict(state["network"])
        stepper.load_state_dict(state["optimizer"])
    while (epoch := len(state["accuracies"])) < epochs and not state["diverged"]:
        torch.manual_seed(seed_from("optimizer", seed, epoch))  # For one that draws numbers.
        shuffle = generator("batches", seed, epoch)
        batches = augmented_batches(
            images, labels, batch_size=batch_size, padding=crop_padding, generator=shuffle
        )
        state["loss"] = train_epoch(gradients, stepper, scheduled(batches, epoch))
        state["diverged"] = has_diverged(state["loss"], math.log(CLASSES))
        accuracy = math.nan
        if (epoch + 1) % test_every == 0 or epoch + 1 == epochs or state["diverged"]:
            state["correct"] = classified_correctly(network, held_out, held_out_labels).cpu()
            accuracy = 100 * state["correct"].sum().item() / len(held_out)
        state["accuracies"].append(accuracy)
        state.update(network=network.state_dict(), optimizer=stepper.state_dict())
        if epoch + 1 < epochs:
            tracker.update(epoch + 1, epochs, state, save=device == "cpu")  # Else by the clock.

    row = {
        "epochs": len(state["accuracies"]),
        "test_accuracy": math.nan if state["diverged"] else state["accuracies"][-1],
        "best_test_accuracy": max(a for a in state["accuracies"] if not math.isnan(a)),
        "train_loss": state["loss"],
        "accuracy_by_epoch": state["accuracies"],
        "correct": state["correct"].numpy(),
        "filters": next(network.parameters()).detach().cpu().flatten().numpy(),
        "diverged": state["diverged"],
    }
    if plugin:
        counts = [sum(W.numel() for W in part) for part in (stepper.taken, stepper.refused)]
        row["share_left_to_adam"] = counts[1] / sum(counts)
    return [row]


def first_filters(*, model: str, seed: int) -> list[dict[str, Any]]:
    """One row: the filters from which `image_classifier` starts."""
    torch.manual_seed(seed_from("weights", model, seed))
    return [{"filters": next(ARCHITECTURES[model]().parameters()).detach().flatten().numpy()}]


def _optimizer(
    parameters: Iterable[Tensor], name: str, options: dict[str, Any], plugin: dict[str, Any] | None
) -> Any:
    if not plugin:
        return OPTIMIZERS[name](parameters, fused=True, **options)
    kind, adam = load_class(plugin["class"]), partial(torch.optim.Adam, fused=True, **options)
    return Adapted(kind, plugin["arguments"], parameters, options["weight_decay"], adam)
