"""Checks on the arguments of the public functions."""

import math
import sys
from typing import Any

import numpy as np
import torch
from torch import Tensor

Array = Any  # A list, a numpy array or a tensor.


def require(condition: object, message: str) -> None:
    """Raises `ValueError(message)` unless `condition` holds."""
    if not condition:
        raise ValueError(message)


def array(name: str, value: Array, *dimensions: int) -> Tensor:
    """`value` as a finite float64 tensor with one of the given numbers of dimensions."""
    if isinstance(value, Tensor):
        value = value.detach().cpu().double().numpy()
    try:
        result = torch.from_numpy(np.array(value, dtype=np.float64, order="C"))
    except OverflowError:
        raise ValueError(f"{name} must be finite") from None
    allowed = " or ".join(map(str, dimensions))
    require(result.ndim in dimensions, f"{name} must have {allowed} dimensions, not {result.ndim}")
    require(result.isfinite().all(), f"{name} must be finite")
    return result


def count(name: str, value: float, least: int) -> int:
    """`value` as an integer of at least `least`."""
    whole = -math.inf < value < math.inf and value == int(value)
    require(whole and value >= least, f"{name} must be an integer of {least} or more, not {value}")
    return int(value)


def positive(name: str, value: float) -> float:
    """`value`, which must be finite and above zero."""
    require(0 < value <= sys.float_info.max, f"{name} must be positive and finite, not {value}")
    return float(value)


def non_negative(name: str, value: float) -> float:
    """`value`, which must be finite and zero or more."""
    require(0 <= value <= sys.float_info.max, f"{name} must be 0 or more and finite, not {value}")
    return float(value)
