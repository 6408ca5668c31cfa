"""A classifier's gradient on a batch. On a GPU, one CUDA graph launches all of its kernels."""

import sys
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

WARM_UP = 3


class Gradients:
    """Puts a batch's gradient into each parameter's `.grad`, and returns its loss."""

    def __init__(self, model: nn.Module, *, graphed: bool) -> None:
        self.model, self._capture_next = model, graphed
        self.replay: Callable[[], None] | None = None

    def __call__(self, images: Tensor, labels: Tensor) -> Tensor:
        if self._capture_next:
            self._capture(images, labels)
        if self.replay is None or images.shape != self._images.shape:
            return self._eager(images, labels, keep=self.replay is not None)
        self._images.copy_(images)
        self._labels.copy_(labels)
        self.replay()
        return self._loss.clone()

    def _eager(self, images: Tensor, labels: Tensor, *, keep: bool) -> Tensor:
        self.model.zero_grad(set_to_none=not keep)  # A graph writes to the tensors that it saw.
        loss = F.cross_entropy(self.model(images), labels)
        loss.backward()
        return loss.detach()

    def _capture(self, images: Tensor, labels: Tensor) -> None:
        self._capture_next, self._images, self._labels = False, images.clone(), labels.clone()
        self._loss = torch.zeros((), device=images.device)
        statistics = [buffer.clone() for buffer in self.model.buffers()]
        try:
            self.replay = record(
                lambda: self._loss.copy_(self._eager(self._images, self._labels, keep=True))
            )
        except (RuntimeError, AssertionError) as error:
            print(f"No CUDA graph ({str(error)[:200]}); using the eager loop.", file=sys.stderr)
        for buffer, before in zip(self.model.buffers(), statistics, strict=True):
            buffer.copy_(before)  # Warming up has moved batch normalisation's averages.


def record(work: Callable[[], object]) -> Callable[[], None]:
    """A function that repeats the kernels of `work`, on the same tensors."""
    side, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(WARM_UP):
            work()
    torch.cuda.current_stream().wait_stream(side)
    with torch.cuda.graph(graph, stream=side):  # The default stays on the first card ever used.
        work()
    return graph.replay
