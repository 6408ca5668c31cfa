"""Table 6.1 and Figure 6.1: one network trained on CIFAR-10 with one optimiser."""

import math
from typing import Any

import pandas as pd
import torch

from overparam.adam.architectures import ARCHITECTURES, CLASSES
from overparam.adam.image_training import (
    Classifier,
    augmented_batches,
    classified_correctly,
    learning_rate,
    train_epoch,
)
from overparam.datasets.images import Images
from overparam.numerics.divergence import has_diverged
from overparam.numerics.seeding import generator, seed_from
from overparam.store.tracker import Tracker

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
) -> pd.DataFrame:
    """One row: the accuracies, each test image's outcome and the first layer's filters."""
    sizes = (train_images, train_images, test_images, test_images)
    images, labels, held_out, held_out_labels = (
        torch.tensor(array[:size], device=device)  # type: ignore[index]
        for array, size in zip(data, sizes, strict=True)
    )
    torch.manual_seed(seed_from("weights", model, seed))
    network = Classifier(ARCHITECTURES[model](), images, precision)
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    stepper = OPTIMIZERS[optimizer](network.parameters(), fused=True, **options)

    state: dict[str, Any] = tracker.resume() or {"accuracies": [], "diverged": False}
    if state["accuracies"]:
        network.load_state_dict(state["network"])
        stepper.load_state_dict(state["optimizer"])
    while (epoch := len(state["accuracies"])) < epochs and not state["diverged"]:
        stepper.param_groups[0]["lr"] = learning_rate(options["lr"], drops, epoch, epochs)
        shuffle = generator("batches", seed, epoch)
        batches = augmented_batches(
            images, labels, batch_size=batch_size, padding=crop_padding, generator=shuffle
        )
        state["loss"] = train_epoch(network, stepper, batches)
        state["diverged"] = has_diverged(state["loss"], math.log(CLASSES))
        state["correct"] = classified_correctly(network, held_out, held_out_labels).cpu()
        state["accuracies"].append(100 * state["correct"].sum().item() / len(held_out))
        state.update(network=network.state_dict(), optimizer=stepper.state_dict())
        tracker.update(epoch + 1, epochs, state, save=True)

    row = {
        "epochs": len(state["accuracies"]),
        "test_accuracy": math.nan if state["diverged"] else state["accuracies"][-1],
        "best_test_accuracy": max(state["accuracies"]),
        "train_loss": state["loss"],
        "accuracy_by_epoch": state["accuracies"],
        "correct": state["correct"].numpy(),
        "filters": next(network.parameters()).detach().cpu().flatten().numpy(),
        "diverged": state["diverged"],
    }
    return pd.DataFrame([row])
