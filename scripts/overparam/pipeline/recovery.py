"""After a failure, shows its cause. After a kill, lets the same command go on."""

import atexit
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from overparam.errors import UserError
from overparam.store.locations import STATE

FAILURES = STATE / "failures"
BUILDS = STATE / "builds"
SNAKEMAKE_LOCKS = Path(".snakemake/locks")


def clear_after_kill() -> FileLock:
    """Clears Snakemake's locks, unless another build is alive in this folder.

    The caller keeps the returned lock, which the system releases however the process ends.
    """
    BUILDS.mkdir(parents=True, exist_ok=True)
    with FileLock(STATE / "build.lock"):
        for other in BUILDS.iterdir():
            with suppress(Timeout), FileLock(other, blocking=False):
                other.unlink()
        if not any(BUILDS.iterdir()):
            for stale in SNAKEMAKE_LOCKS.glob("*"):
                stale.unlink()
        (own := FileLock(BUILDS / uuid.uuid4().hex)).acquire()
    return own


@contextmanager
def noting_failure(job: str) -> Iterator[None]:
    """Leaves a note of why `job` failed. It is written first, in case the job is killed."""
    note = FAILURES / job.replace(" ", "-")

    def write(cause: str) -> None:
        with suppress(OSError):  # A full disk must not hide the cause.
            FAILURES.mkdir(parents=True, exist_ok=True)
            note.write_text(cause, encoding="utf-8")

    write(f"{job} was killed, perhaps for lack of memory. The same command resumes it.")
    try:
        yield
    except Exception as error:
        write(str(error) if isinstance(error, UserError) else f"{job}: {error!r}")
        raise
    note.unlink(missing_ok=True)


def print_causes_at_exit(since: float) -> None:
    """Prints the notes left since `since`, as the process's last lines."""
    notes = [note for note in FAILURES.glob("*") if note.stat().st_mtime >= since]
    for cause in {note.read_text(encoding="utf-8") for note in notes} - {""}:
        atexit.register(print, f"\noverparam: {cause}", file=sys.stderr)
