"""The two-layer CNN of equation 6.2.1, with the activation max(0, z)^q. The paper has q = 3.

W has 2m rows: the filters of class +1, then those of class -1. Each filter is applied to both
patches, so the order of the patches does not matter.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from overparam.adam.patches import Patches
from overparam.numerics.products import product


class SparseRows(NamedTuple):
    """A matrix by its non-zero entries. `embedding_bag` is torch's fastest product with one."""

    columns: Tensor
    starts: Tensor
    values: Tensor

    @classmethod
    def of(cls, matrix: Tensor) -> "SparseRows":
        rows, columns = matrix.nonzero().T
        starts = torch.searchsorted(rows.contiguous(), torch.arange(len(matrix)))
        return cls(columns.contiguous(), starts, matrix[rows, columns])

    def __matmul__(self, dense: Tensor) -> Tensor:
        return F.embedding_bag(
            self.columns, dense, self.starts, mode="sum", per_sample_weights=self.values
        )


class Measures(NamedTuple):
    """The mean loss, and the two curves of Figure 6.2."""

    loss: float
    feature_learning: float  # max_r <w_{1,r}, v>
    noise_memorisation: float  # min_i max_r <w_{1,r}, xi_i>, over the positive examples


class Objective:
    """The cross-entropy on a training set, whose patches are mostly zeros. `power` is q."""

    def __init__(self, data: Patches, width: int, power: float = 3) -> None:
        features = F.pad(data.y[:, None], (0, data.noise.shape[1] - 1))
        patches = torch.cat([features, data.noise])
        self.patches, self.transposed = SparseRows.of(patches), SparseRows.of(patches.T)
        self.data, self.power = data, power
        self.y, self.signs = data.y, _signs(2 * width).to(data.y)

    def gradient(self, W: Tensor, weights: Tensor) -> Tensor:
        """The gradient of sum_i weights[i] loss_i. It is fastest where W.T is contiguous.

        With the margin z_i = F_{y_i} - F_{-y_i}, the loss is log(1 + exp(-z_i)). Its gradient in
        the filter w_{j,r} of class j is a sum over the example's two patches x:

            -j y_i sigmoid(-z_i) sum_x q max(0, <w_{j,r}, x>)^(q - 1) x,   where 0^0 = 0.
        """
        margins, lowered = self._forward(self.patches @ W.T.contiguous())
        slopes = margins.neg_().sigmoid_().mul_(self.y).mul_(weights).mul_(-self.power)
        lowered.view(2, len(slopes), -1).mul_(torch.outer(slopes, self.signs))
        return (self.transposed @ lowered).T

    def measure(self, W: Tensor) -> Measures:
        """What is followed during training."""
        inner, n, m = self.patches @ W.T.contiguous(), len(self.y), len(W) // 2
        feature, noise = W[:m, 0].max().item(), inner[n:, :m].amax(1)[self.y > 0].min().item()
        return Measures(F.softplus(-self._forward(inner)[0]).mean().item(), feature, noise)

    def _forward(self, inner: Tensor) -> tuple[Tensor, Tensor]:
        """The margins, and max(0, `inner`)^(q - 1). `inner` is overwritten."""
        inner.relu_()
        lowered = inner.sign() if self.power == 1 else inner ** (self.power - 1)
        return (inner.mul_(lowered) @ self.signs).view(2, -1).sum(0).mul_(self.y), lowered


def margins(W: Tensor, data: Patches, power: float = 3) -> Tensor:
    """F_y - F_{-y} for each example."""
    feature, noise = torch.outer(W[:, 0], data.y).relu_(), product(W, data.noise.T).relu_()
    return data.y * (_signs(len(W)).to(W) @ (feature**power + noise**power))


def error(W: Tensor, data: Patches, power: float = 3) -> float:
    """The fraction of examples with F_y <= F_{-y}."""
    return 1 - int((margins(W, data, power) > 0).count_nonzero()) / len(data.y)


def _signs(rows: int) -> Tensor:
    return torch.where(torch.arange(rows) < rows // 2, 1.0, -1.0)
