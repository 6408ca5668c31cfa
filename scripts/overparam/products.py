"""A fast float32 matrix product for the CPU."""

import torch
from torch import Tensor

ONEDNN_FROM = 2**22  # Multiplications. Below this, oneDNN's set-up costs more than it saves.
ON_AMD = torch.cpu.get_capabilities().get("sse4a", False)  # Only AMD has these instructions.


def product(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right`, outside autograd.

    torch sends float32 products to MKL, which is the fastest on Intel processors but leaves
    AVX-512 unused on AMD's. There oneDNN, which torch also ships, takes the large products.
    """
    if ON_AMD and left.numel() * right.shape[1] >= ONEDNN_FROM and left.dtype == torch.float32:
        return torch.ops.mkldnn._linear_pointwise(left, right.T, None, "none", [], "")
    return left @ right
