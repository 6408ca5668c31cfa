"""Times our epoch against a plain float32 loop with a DataLoader, on random images."""

import copy
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from overparam.adam.architectures import ARCHITECTURES, SmallMapConv
from overparam.adam.gradients import Gradients
from overparam.adam.image_training import (
    Classifier,
    augmented_batches,
    channel_statistics,
    train_epoch,
)
from overparam.adam.large_tiles import use_large_tiles
from overparam.adam.winograd import use_winograd
from overparam.numerics.arguments import require
from overparam.numerics.seeding import generator

ROUNDING = {"float32": 2e-3, "bfloat16": 5e-2}  # Of the two networks' outputs, in relative norm.
REPEATS = 3


class Augmented(Dataset[tuple[Tensor, Tensor]]):
    """Crops, flips and normalises one image at a time, as torchvision's transforms do."""

    def __init__(self, images: Tensor, labels: Tensor) -> None:
        self.images, self.labels = images, labels
        self.mean, self.deviation = channel_statistics(images)

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, index: int) -> tuple[Tensor, Tensor]:
        top, left, flip = (torch.randint(18, (3,)) // torch.tensor([2, 2, 9])).tolist()
        crop = F.pad(self.images[index], [4] * 4)[:, top : top + 32, left : left + 32]
        return ((crop.flip(2) if flip else crop) - self.mean) / self.deviation, self.labels[index]


def against_plain_loop(
    model: str, precision: str, count: int, batch_size: int, device: str, *, winograd: bool = False
) -> tuple[float, float]:
    """The least seconds for an epoch of `count` images: the plain loop's, then ours.

    With `winograd`, ours takes Winograd's convolution with the largest tiles for its precision.
    """
    draws, on_gpu = generator("timing"), device != "cpu"
    images = torch.randint(256, (count, 3, 32, 32), dtype=torch.uint8, generator=draws)
    labels, network = torch.arange(count) % 10, ARCHITECTURES[model]()
    plain = copy.deepcopy(network).to(device)
    for layer in plain.modules():
        if isinstance(layer, SmallMapConv):
            layer.__class__ = nn.Conv2d  # type: ignore[assignment]
    workers = {"num_workers": 4, "persistent_workers": True, "pin_memory": True} if on_gpu else {}
    loader = DataLoader(Augmented(images, labels), batch_size, True, **workers)  # type: ignore[arg-type]
    images, labels = images.to(device), labels.to(device)
    if winograd:
        (use_large_tiles if precision == "float32" else use_winograd)(network)
    ours = Classifier(network, images, precision)
    ours.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    with torch.no_grad():
        expected = plain.eval()((images[:batch_size] - ours.mean) / ours.deviation)
        gap = (ours.eval()(images[:batch_size]) - expected).norm() / expected.norm()
    require(gap < ROUNDING[precision], f"the two networks' outputs differ by {gap:.1e}")

    def epoch(trained: nn.Module, fast: bool) -> Callable[[], float]:
        gradients = Gradients(trained, graphed=fast and on_gpu)
        optimizer = torch.optim.SGD(
            trained.parameters(), 0.01, 0.9, weight_decay=5e-4, fused=fast or None
        )

        def timed() -> float:
            start = time.perf_counter()
            batches = augmented_batches(
                images, labels, batch_size=batch_size, padding=4, generator=draws
            )
            loaded = ((x.to(device), y.to(device)) for x, y in loader) if not fast else batches
            with nullcontext() if fast else _torchs_defaults():
                train_epoch(gradients, optimizer, loaded)  # It waits for the GPU's last loss.
            return time.perf_counter() - start

        return timed

    loops = epoch(plain, fast=False), epoch(ours, fast=True)
    slow, fast = map(min, zip(*([loop() for loop in loops] for _ in range(REPEATS)), strict=True))
    return slow, fast


@contextmanager
def _torchs_defaults() -> Iterator[None]:
    """cuDNN as a plain loop finds it: free to use TF32, and kernels that do not repeat exactly."""
    cudnn = torch.backends.cudnn
    ours = cudnn.allow_tf32, cudnn.deterministic
    cudnn.allow_tf32, cudnn.deterministic = True, False
    try:
        yield
    finally:
        cudnn.allow_tf32, cudnn.deterministic = ours
