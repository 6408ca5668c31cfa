"""Gives each training job a GPU of its own. Snakemake counts GPUs but does not assign them."""

import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from overparam.errors import UserError

SECONDS_BETWEEN_TRIES = 1.0


@contextmanager
def claim_device(wanted: str) -> Iterator[str]:
    """Holds a GPU that no other job of this machine holds, waiting for one; or gives "cpu"."""
    count = 0 if wanted == "cpu" else torch.cuda.device_count()
    if count == 0:
        if wanted == "cuda":
            raise UserError("device is cuda, but torch sees no GPU. Set device=auto or device=cpu.")
        yield "cpu"
        return
    # By UUID, because a scheduler shows each job its own card as number 0.
    names = (f"overparam-{torch.cuda.get_device_properties(i).uuid}.lock" for i in range(count))
    locks = [FileLock(Path(tempfile.gettempdir(), name), mode=0o666) for name in names]
    if (index := _first_free(locks)) is None:
        print("Waiting for a free GPU", file=sys.stderr)
    while index is None:
        time.sleep(SECONDS_BETWEEN_TRIES)
        index = _first_free(locks)
    try:
        torch.backends.cudnn.benchmark = True
        yield f"cuda:{index}"
    finally:
        locks[index].release()


def _first_free(locks: list[FileLock]) -> int | None:
    for index, lock in enumerate(locks):
        try:
            lock.acquire(blocking=False)
        except Timeout:
            continue
        return index
    return None
