"""An epoch of CIFAR-10's shape, against a plain float32 loop with a DataLoader."""

import copy
from collections.abc import Callable, Iterable
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from benchmarks.timing import best_times, report
from overparam.adam.architectures import ARCHITECTURES, SmallMapConv
from overparam.adam.image_training import (
    Classifier,
    augmented_batches,
    channel_statistics,
    train_epoch,
)
from overparam.numerics.seeding import generator

BATCH = 128
Batches = Callable[[], Iterable[tuple[Tensor, Tensor]]]


class Augmented(Dataset[tuple[Tensor, Tensor]]):
    """Crops, flips and normalises one image at a time, as torchvision's transforms do."""

    def __init__(self, images: Tensor, labels: Tensor) -> None:
        self.images, self.labels = images, labels
        self.mean, self.deviation = channel_statistics(images)

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, index: int) -> tuple[Tensor, Tensor]:
        top, left, flip = torch.randint(18, (3,)).tolist()
        crop = F.pad(self.images[index], [4] * 4)[
            :, top // 2 : top // 2 + 32, left // 2 : left // 2 + 32
        ]
        return ((crop.flip(2) if flip % 2 else crop) - self.mean) / self.deviation, self.labels[
            index
        ]


def alexnet() -> None:
    """20 batches on the CPU."""
    _compare("alexnet", "An AlexNet epoch on the CPU", 20 * BATCH, "cpu", workers=0)


def resnet() -> None:
    """A whole epoch, where there is a GPU."""
    if not torch.cuda.is_available():
        print("A ResNet-18 epoch on a GPU: skipped, since torch sees none")
        return
    torch.backends.cudnn.benchmark = True
    _compare("resnet18", "A ResNet-18 epoch on a GPU", 50_000, "cuda", workers=4)


def _compare(model: str, name: str, count: int, device: str, workers: int) -> None:
    images = torch.randint(
        256, (count, 3, 32, 32), dtype=torch.uint8, generator=generator("images")
    )
    labels, network = torch.arange(count) % 10, ARCHITECTURES[model]()
    plain = copy.deepcopy(network).to(device)
    for layer in plain.modules():
        if isinstance(layer, SmallMapConv):
            layer.__class__ = nn.Conv2d  # type: ignore[assignment]
    loader = DataLoader(Augmented(images, labels), BATCH, shuffle=True, num_workers=workers)
    images, labels = images.to(device), labels.to(device)
    ours = {p: Classifier(copy.deepcopy(network), images, p) for p in ("float32", "bfloat16")}
    for own in ours.values():
        own.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    expected = plain((images[:BATCH] - ours["float32"].mean) / ours["float32"].deviation)
    gaps = {p: (own(images[:BATCH]) - expected).norm() / expected.norm() for p, own in ours.items()}

    def epoch(own: nn.Module, batches: Batches, fused: bool) -> float:
        optimizer = torch.optim.SGD(own.parameters(), 0.01, 0.9, weight_decay=5e-4, fused=fused)
        return train_epoch(own, optimizer, batches())

    batches = partial(
        augmented_batches, images, labels, batch_size=BATCH, padding=4, generator=generator(0)
    )
    (slow, *fast), _ = best_times(
        partial(epoch, plain, lambda: ((x.to(device), y.to(device)) for x, y in loader), False),
        *(partial(epoch, own, batches, True) for own in ours.values()),
    )
    for (precision, gap), seconds, allowed in zip(gaps.items(), fast, (2e-3, 5e-2), strict=True):
        report(f"{name}, {precision}, against a plain loop", slow, seconds, same=gap < allowed)
