"""A fast float32 matrix product for the CPU."""

from functools import cache

import torch
from torch import Tensor

ONEDNN_FROM = 2**22  # Multiplications. Below this, oneDNN's set-up costs more than it saves.


def product(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right`, outside autograd.

    torch sends float32 products to MKL, which is the fastest on Intel processors but leaves
    AVX-512 unused on AMD's. There oneDNN, which torch also ships, takes the large products.
    """
    large = left.numel() * right.shape[1] >= ONEDNN_FROM
    if large and left.dtype == torch.float32 and left.is_cpu and _onednn_helps():
        return _onednn(left, right)
    return left @ right


def _onednn(left: Tensor, right: Tensor) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(left, right.T, None, "none", [], "")


@cache
def _onednn_helps() -> bool:
    """Whether this is an AMD processor, and this torch has the private call and gets it right."""
    left, right = torch.arange(6.0).view(2, 3), torch.arange(12.0).view(3, 4)
    try:
        on_amd = torch.cpu.get_capabilities().get("sse4a", False)  # Only AMD has these.
        return on_amd and _onednn(left, right).equal(left @ right)
    except (AttributeError, RuntimeError, TypeError):
        return False
