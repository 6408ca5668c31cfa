"""Table 6.1 and Figure 6.1: one network trained on CIFAR-10 with one optimiser."""

import math
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from typing import Any

import torch
import torch._dynamo  # torch.optim needs it. Imported here, it is loaded once for all jobs.
from torch import Tensor

from overparam.adam.adapter import Adapted
from overparam.adam.architectures import ARCHITECTURES, CLASSES
from overparam.adam.gradients import Gradients
from overparam.adam.image_training import (
    Classifier,
    annealed,
    augmented_batches,
    classified_correctly,
    learning_rate,
    renew_batch_statistics,
    train_epoch,
)
from overparam.adam.large_tiles import use_large_tiles
from overparam.adam.winograd import use_winograd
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
    winograd: bool = False,
    large_tiles: bool = False,
) -> list[dict[str, Any]]:
    """One row: the accuracies, each test image's outcome and the first layer's filters.

    The rate falls tenfold at `drops` or, where `warm_up` is given, falls to zero step by step.
    An epoch without a test pass has the accuracy NaN. `winograd` is faster on a CPU, and
    `large_tiles` faster still in float32. Both round differently.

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
    if large_tiles and device == "cpu":
        use_large_tiles(network)
    elif winograd:
        use_winograd(network)
    layout = torch.contiguous_format if plugin else torch.channels_last  # A user's may call view.
    network.to(device, memory_format=layout)  # type: ignore[call-overload]
    gradients = Gradients(network, graphed=not plugin and device != "cpu")  # It may replace .grad.
    stepper = _optimizer(network.parameters(), optimizer, options, plugin)
    rates = [group.get("lr") for group in stepper.param_groups]

    steps_per_epoch = math.ceil(len(images) / batch_size)

    def batches(epoch: int) -> Iterator[tuple[Tensor, Tensor]]:
        shuffle = generator("batches", seed, epoch)
        return augmented_batches(
            images, labels, batch_size=batch_size, padding=crop_padding, generator=shuffle
        )

    def scheduled(epoch: int) -> Iterator[tuple[Tensor, Tensor]]:
        """The epoch's batches, with the rates set for each."""
        for step, batch in enumerate(batches(epoch), start=epoch * steps_per_epoch):
            for group, first in zip(stepper.param_groups, rates, strict=True):
                if first:
                    group["lr"] = (
                        learning_rate(first, drops, epoch, epochs)
                        if warm_up is None
                        else first * annealed(step, epochs * steps_per_epoch, warm_up)
                    )
            yield batch

    def tested(epoch: int) -> tuple[Tensor, Tensor]:
        """Each test image's outcome, and the first layer's filters."""
        with stepper.evaluating() if plugin else nullcontext():
            if plugin and stepper.has_modes:
                renew_batch_statistics(network, batches(epoch))
            correct = classified_correctly(network, held_out, held_out_labels)
            return correct.cpu(), next(network.parameters()).detach().cpu().flatten().clone()

    state: dict[str, Any] = tracker.resume() or {"accuracies": []}
    if state["accuracies"]:
        network.load_state_dict(state["network"])
        stepper.load_state_dict(state["optimizer"])
    accuracies, diverged = state["accuracies"], False
    for epoch in range(len(accuracies), epochs):
        torch.manual_seed(seed_from("optimizer", seed, epoch))  # For one that draws numbers.
        loss = train_epoch(gradients, stepper, scheduled(epoch))
        diverged = has_diverged(loss, math.log(CLASSES))
        last = diverged or epoch + 1 == epochs
        accuracy = math.nan
        if last or (epoch + 1) % test_every == 0:
            correct, filters = tested(epoch)
            accuracy = 100 * correct.sum().item() / len(held_out)
        accuracies.append(accuracy)
        if last:
            break
        state.update(network=network.state_dict(), optimizer=stepper.state_dict())
        resumable = state if state["optimizer"] else {}
        tracker.update(epoch + 1, epochs, resumable, save=device == "cpu")  # Else by the clock.

    row = {
        "epochs": len(accuracies),
        "test_accuracy": math.nan if diverged else accuracies[-1],
        "best_test_accuracy": max(a for a in accuracies if not math.isnan(a)),
        "train_loss": loss,
        "accuracy_by_epoch": accuracies,
        "correct": correct.numpy(),
        "filters": filters.numpy(),
        "diverged": diverged,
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
