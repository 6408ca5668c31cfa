"""After a failure, shows its cause. After a kill, lets the same command go on."""

import atexit
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from overparam.errors import UserError
from overparam.pipeline.plan import STATE

FAILURES = STATE / "failures"
SNAKEMAKE_LEFTOVERS = (Path(".snakemake/locks"), Path(".snakemake/incomplete"))


def clear_after_kill() -> FileLock:
    """Clears Snakemake's locks and its marks on unfinished outputs, unless their owner is alive.

    No output is ever half written, so the marks say nothing. The caller keeps the returned lock,
    which the system releases however the process ends.
    """
    STATE.mkdir(parents=True, exist_ok=True)
    lock = FileLock(STATE / "build.lock")
    with suppress(Timeout):
        lock.acquire(blocking=False)
        for folder in filter(Path.is_dir, SNAKEMAKE_LEFTOVERS):
            shutil.rmtree(folder)
            folder.mkdir()
    return lock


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
