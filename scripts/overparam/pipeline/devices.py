"""Gives each training job a GPU of its own. Snakemake counts GPUs but does not assign them."""

import fcntl
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import torch

from overparam.errors import UserError

SECONDS_BETWEEN_TRIES = 1.0


@contextmanager
def claim_device(wanted: str) -> Iterator[str]:
    """Holds a GPU that no other job of this machine holds, waiting for one; or gives "cpu"."""
    cards, problem = ({}, "") if wanted == "cpu" else _usable_cards()
    if not cards:
        if wanted == "cuda":
            built = torch.backends.cuda.is_built()
            cause = problem or ("torch sees no GPU" if built else "this is a CPU build of torch")
            raise UserError(f"A GPU was asked for, but {cause}. For the CPU, set device=cpu.")
        if problem:
            print(f"Training on the CPU, because {problem}.", file=sys.stderr)
        yield "cpu"
        return
    if (held := _first_free(cards)) is None:  # Snakemake knows nothing of other builds' jobs.
        print("Waiting for a GPU that another build holds", file=sys.stderr)
    while held is None:
        time.sleep(SECONDS_BETWEEN_TRIES)
        held = _first_free(cards)
    index, lock = held
    try:
        prepare(device := f"cuda:{index}")
        yield device
    finally:
        os.close(lock)


def prepare(device: str) -> None:
    """Makes `device` this process's own, with true float32 and kernels that repeat exactly."""
    if device != "cpu":
        torch.cuda.set_device(device)
        torch.backends.cudnn.benchmark, torch.backends.cudnn.deterministic = False, True
        torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False


def _usable_cards() -> tuple[dict[int, Path], str]:
    """Each working card's lock file, and why another card does not work."""
    cards, problem = {}, ""
    for index in range(torch.cuda.device_count()):
        try:  # The count alone passes an old driver, and a card that torch has no kernels for.
            uuid = torch.cuda.get_device_properties(index).uuid
            _try_kernel(index)
            # By UUID, because a scheduler shows each job its own card as number 0.
            cards[index] = Path(tempfile.gettempdir(), f"overparam-{uuid}.lock")
        except (RuntimeError, AssertionError) as error:
            problem = f"CUDA is unusable ({str(error).strip().splitlines()[0]})"
    return cards, problem


def _try_kernel(index: int) -> None:
    torch.ones(1, device=f"cuda:{index}").add(1).item()


def _first_free(cards: dict[int, Path]) -> tuple[int, int] | None:
    """Locks a card. Its file may be another user's, so it is opened for reading alone."""
    for index, path in cards.items():
        with suppress(FileExistsError):
            path.touch(exist_ok=False)
            path.chmod(0o666)
        lock = os.open(path, os.O_RDONLY)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(lock)
        else:
            return index, lock
    return None
