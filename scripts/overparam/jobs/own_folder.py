"""Has a user's code work in a folder of its own, in which it finds only its inputs."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

from overparam.errors import UserError
from overparam.planning.guard import Guard, InputError, guarding
from overparam.store.inputs import Inputs, paths, within
from overparam.store.user_code import set_on_import, tracked

# An input up to this size is copied, so that no code can damage it. A larger one is linked.
MOST_BYTES, MOST_FILES = 20e6, 1000


@contextmanager
def working_in(
    folder: Path, inputs: Inputs, free: Iterable[Path], linked: Iterable[Path] = ()
) -> Iterator[None]:
    """Runs the code inside in `folder`, where only the files that it writes are left afterwards.

    The code may also read the paths in `free`, and finds the folders in `linked` at their places.
    """
    root, folder = Path.cwd(), folder.resolve()
    near = [path for path in paths(inputs) if not path.is_absolute()]
    # An input such as ../data must be in the folder too, so the code may start further down.
    depth = max((path.parts.count("..") for path in near), default=0)
    start = folder.joinpath(*[*["up"] * depth, *root.parts[1:]][len(root.parts) - 1 :])
    start.mkdir(parents=True, exist_ok=True)
    placed = _place(start, near, list(linked))
    readable = [os.path.abspath(path) for path in paths(inputs)]
    readable += [os.path.normpath(start / path) for path in near if (start / path).is_symlink()]
    readable += [os.path.realpath(path) for path in paths(inputs)]
    own = [os.path.realpath(path) for path in (folder, *free, *tracked)]
    guard = Guard(str(root), str(start), sorted(set(readable)), own)
    try:
        with chdir(start), guarding(guard, inputs):
            os.environ.update(set_on_import)
            with _naming_what_is_missing(guard):
                yield
    finally:
        changed = [path for path, (place, stamp) in placed.items() if _stamp(place) != stamp]
        for path, (place, _) in placed.items():
            if path not in changed:
                place.unlink()
        for inner, _, _ in os.walk(folder, topdown=False):
            with suppress(OSError):  # It is not empty.
                os.rmdir(inner)
    if changed:
        raise InputError.of_changing(changed[0])


def _place(start: Path, inputs: list[Path], linked: list[Path]) -> dict[Path, tuple[Path, object]]:
    """Puts the inputs below `start`. For each file or link, gives its place and its stamp."""
    placed: dict[Path, tuple[Path, object]] = {}
    done = set[Path]()
    for path in [*linked, *inputs]:
        whole = Path(os.path.normpath(start / path))
        if not done.isdisjoint([whole, *whole.parents]):  # It is within another input.
            continue
        done.add(whole)
        entries = [] if path in linked else within(path)
        is_copied = 0 < len(entries) <= MOST_FILES
        is_copied = is_copied and sum(each.stat().st_size for each in entries) <= MOST_BYTES
        for entry in entries if is_copied else [path]:
            place = Path(os.path.normpath(start / entry))
            if is_copied and entry.is_dir():
                place.mkdir(parents=True, exist_ok=True)
                continue
            place.parent.mkdir(parents=True, exist_ok=True)
            place.unlink(missing_ok=True)  # A run that was killed has left it.
            (shutil.copy2 if is_copied else os.symlink)(entry.resolve(), place)
            placed[entry] = place, _stamp(place)
    return placed


def _stamp(place: Path) -> object:
    """What changes when a file is written, replaced or removed."""
    with suppress(OSError):
        status = place.lstat()
        return status.st_ino, status.st_size, status.st_mtime_ns
    return None


@contextmanager
def _naming_what_is_missing(guard: Guard) -> Iterator[None]:
    """Reports a file that the guard refused, even if the user's code caught that error.

    Compiled code, such as `torch.from_file`, opens files unseen. Its error then names the file.
    """
    try:
        yield
    except UserError as error:
        cause, guard.stops = error.__cause__ or error, False
        if re.search(
            r"(?i)no such file|not found|not exist|FileNotFound", repr(cause) + str(cause)
        ):
            for word in re.split(r"""['"<>]""", str(cause)) + str(cause).split():
                if not os.path.lexists(word):
                    guard.reading(word)
        if not guard.refused or isinstance(error, InputError):
            raise
    if guard.refused:
        raise guard.error()
