"""A fast float32 matrix product for the CPU."""

import torch
from torch import Tensor

ONEDNN_FROM = 2**22  # Multiplications. Below this, oneDNN's set-up costs more than it saves.


def product(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right`, outside autograd.

    torch sends float32 products to MKL, which leaves AVX-512 unused on AMD processors.
    oneDNN, which torch also ships, uses it on every processor that has it.
    """
    if (
        left.numel() * right.shape[1] >= ONEDNN_FROM
        and left.dtype == torch.float32
        and torch.backends.mkldnn.is_available()
    ):
        return torch.ops.mkldnn._linear_pointwise(left, right.T, None, "none", [], "")
    return left @ right
