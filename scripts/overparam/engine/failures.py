"""After a failure, shows its cause."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from overparam.errors import UserError
from overparam.store.locations import STATE

FAILURES = STATE / "failures"
KILLED = (
    "was killed, perhaps for lack of memory or at a cluster's time limit. "
    "The same command resumes it."
)
INTERRUPTED = "Interrupted. Finished runs and checkpoints are kept, and the same command goes on."


@contextmanager
def noting_failure(job: str) -> Iterator[None]:
    """Leaves a note of why `job` failed. It is written first, in case the job is killed."""
    note = FAILURES / job.replace(" ", "-")

    def write(cause: str) -> None:
        with suppress(OSError):  # A full disk must not hide the cause.
            FAILURES.mkdir(parents=True, exist_ok=True)
            note.write_text(cause, encoding="utf-8")

    write(f"{job} {KILLED}")
    try:
        yield
    except Exception as error:
        write(str(error) if isinstance(error, UserError) else f"{job}: {error!r}")
        raise
    note.unlink(missing_ok=True)


def causes(since: float, *, interrupted: bool) -> list[str]:
    """The notes left since `since`. An interruption explains the jobs that were killed."""
    notes = [note for note in FAILURES.glob("*") if note.stat().st_mtime >= since]
    found = sorted({note.read_text(encoding="utf-8") for note in notes} - {""})
    if interrupted:
        return [*(cause for cause in found if not cause.endswith(KILLED)), INTERRUPTED]
    return found
