"""Stops a job whose code or data file is edited while the build runs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from overparam.errors import UserError
from overparam.store.code import code_digest
from overparam.store.runs import Run
from overparam.studies.sources import file_data


class Edited(UserError):
    """What the build planned with is no longer on the disk."""

    def __init__(self, paths: Sequence[Path] = ()) -> None:
        what = ", ".join(map(str, paths)) or "The code, a data file, a stored run or the command"
        super().__init__(
            f"{what} changed during the build. Every stored run still matches its key. "
            "Start the build again."
        )


def refuse_edited_code(run: Run) -> None:
    """Stops unless the code and the inputs, on the disk and as loaded, are those of the key."""
    if paths := run.edited():
        raise Edited(paths)
    if code_digest(*run.references) != run.own_code:  # Another process planned the run.
        raise Edited


@contextmanager
def unchanged_data(run: Run) -> Iterator[None]:
    """Wraps the reading of a user's file, which must be that of the run's key throughout."""
    if not (run.data and (path := run.data.path)):
        yield
        return
    before = stamp(path)
    if not before or file_data(run.data.name, run.data.label, path).checksum != run.data.checksum:
        raise Edited([path])
    try:
        yield
    finally:
        if stamp(path) != before:
            run.checkpoint.unlink(missing_ok=True)
            raise Edited([path])


def stamp(path: Path) -> object:
    """What changes when a file is written, replaced or removed."""
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns
    return None
