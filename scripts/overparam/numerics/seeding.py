"""Random generators derived from names, so that no result depends on its place in a sweep."""

import hashlib
import json

import torch


def seed_from(*names: str | float) -> int:
    """A 63-bit seed that depends on `names` alone."""
    return int.from_bytes(hashlib.sha256(json.dumps(names).encode()).digest()[:8]) >> 1


def generator(*names: str | float) -> torch.Generator:
    """A CPU generator seeded by `names`."""
    return torch.Generator().manual_seed(seed_from(*names))
