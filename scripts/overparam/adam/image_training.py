"""An epoch of training and a test pass, with the images and their augmentation on the device."""

from collections.abc import Iterable, Iterator, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

TEST_BATCH = 250


def channel_statistics(images: Tensor) -> tuple[Tensor, Tensor]:
    """Each channel's mean and standard deviation, shaped to broadcast, from byte histograms."""
    counts = torch.stack([c.flatten().bincount(minlength=256) for c in images.unbind(1)]).double()
    shares, levels = counts / counts.sum(1, keepdim=True), torch.arange(256).to(counts)
    mean = shares @ levels
    deviation = (shares @ levels**2 - mean**2).sqrt()
    return mean.float().view(-1, 1, 1), deviation.float().view(-1, 1, 1)


def augmented_batches(
    images: Tensor, labels: Tensor, *, batch_size: int, padding: int, generator: torch.Generator
) -> Iterator[tuple[Tensor, Tensor]]:
    """One shuffled epoch. Each image is padded with black, cropped back and flipped at random."""
    count, _, size, _ = images.shape
    order = torch.randperm(count, generator=generator)
    top, left = torch.randint(2 * padding + 1, (2, count), generator=generator)
    flipped = torch.randint(2, (count,), generator=generator)
    draws = torch.stack([order, top, left, flipped]).to(images.device)
    for index, row, column, flip in draws.split(batch_size, dim=1):
        padded = F.pad(images[index], [padding] * 4)
        windows = padded.unfold(2, size, 1).unfold(3, size, 1)
        crops = windows[torch.arange(len(index), device=images.device), :, row, column]
        yield torch.where(flip.view(-1, 1, 1, 1) == 1, crops.flip(3), crops), labels[index]


def learning_rate(initial: float, drops: Sequence[float], epoch: int, epochs: int) -> float:
    """`initial`, divided by 10 once each share of the epochs in `drops` is complete."""
    return initial / 10 ** sum(epoch / epochs >= drop for drop in drops)


class Classifier(nn.Module):
    """A network from byte images to float32 logits, computed in the given precision."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, network: nn.Module, train_images: Tensor, precision: str) -> None:
        super().__init__()
        self.network, self.halved = network, precision == "bfloat16"
        for name, value in zip(
            ("mean", "deviation"), channel_statistics(train_images), strict=True
        ):
            self.register_buffer(name, value)

    def forward(self, images: Tensor) -> Tensor:
        inputs = ((images - self.mean) / self.deviation).contiguous(
            memory_format=torch.channels_last
        )
        with torch.autocast(images.device.type, torch.bfloat16, enabled=self.halved):
            return self.network(inputs).float()


def train_epoch(
    model: nn.Module, optimizer: torch.optim.Optimizer, batches: Iterable[tuple[Tensor, Tensor]]
) -> float:
    """Takes one step per batch and returns the mean of their losses."""
    model.train()
    losses = []
    for images, labels in batches:
        loss = F.cross_entropy(model(images), labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.detach())
    return torch.stack(losses).mean().item()


@torch.no_grad()
def classified_correctly(model: nn.Module, images: Tensor, labels: Tensor) -> Tensor:
    """For each image, whether the model's top class is its label."""
    model.eval()
    return torch.cat([model(batch).argmax(1) for batch in images.split(TEST_BATCH)]) == labels
