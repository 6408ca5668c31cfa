"""Seeds every generator that a user's code gets without seeding it."""

import os
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from overparam.store.code import digest

# Where numpy takes the seed of a generator that is given none, such as `default_rng()`.
_NUMPY: Any = np.random.bit_generator
entropy = random.Random()


def seed_everything(*names: Any) -> None:
    """Seeds `random`, numpy and torch from JSON values, and numpy's new generators too."""
    import torch  # It is slow to import, and only a build with a user's code gets here.

    seed = int(digest(names), 16) >> 1
    random.seed(seed)
    np.random.seed(seed % 2**32)
    entropy.seed(seed + 1)
    _NUMPY.randbits = entropy.getrandbits
    torch.default_generator.manual_seed(seed)
    if torch.backends.cuda.is_built() or torch.backends.mps.is_built():
        torch.manual_seed(seed)  # It formats a traceback, which takes longer than a short run.


@contextmanager
def seeded(*names: Any) -> Iterator[None]:
    """As `seed_everything`, but afterwards numpy's new generators are as they were."""
    before = _NUMPY.randbits
    seed_everything(*names)
    try:
        yield
    finally:
        _NUMPY.randbits = before


# Otherwise all forked workers would draw the same numbers from their new generators.
os.register_at_fork(
    after_in_parent=lambda: entropy.getrandbits(64),
    after_in_child=lambda: entropy.seed(entropy.getrandbits(64)),
)
