"""What a user's code has read, and whether any of it has changed since.

A record maps entries such as "file:data/train.csv" to their state when they were read.
`watching` makes one.
"""

import hashlib
import os
import stat
import time
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path

from overparam.store import installed
from overparam.store.code import digest
from overparam.store.syntax import meaning_of_file

Reads = dict[str, str]

# A file that was opened, and a module that was imported from one.
FILE, CODE = "file", "code"
# A file that may be an input or an output: it was only named, or it changed during the run.
NAMED = "named"
# The names in a folder, all the files below one, and whether a path exists.
LISTING, TREE, EXISTS = "listing", "tree", "exists"
LINK = "link"  # Where a symbolic link points.
PACKAGE, VARIABLE = "package", "variable"

ABSENT = "absent"
BUILT = {"results", "figures", "__pycache__"}  # What a build itself adds to a folder.
LARGEST_TREE = 200e6  # Bytes. A larger folder is known by its files' sizes and times.
SETTLED_SECONDS = 2  # A file's times can miss an edit that follows the last one this closely.


def state(kind: str, name: str) -> str:
    """What there is to read at `name` now."""
    try:
        return _STATES[kind](name)
    except (OSError, ValueError):
        return ABSENT


def changed(reads: Mapping[str, str], now: Callable[[str, str], str] = state) -> list[str]:
    """The entries that are no longer as they were read. `now` may be a cached `state`."""
    return [entry for entry, then in reads.items() if now(*split(entry)) != then]


def split(entry: str) -> tuple[str, str]:
    """An entry's kind and name."""
    kind, _, name = entry.partition(":")
    return kind, name


def described(entry: str) -> str:
    """An entry, for a message."""
    kind, name = split(entry)
    return f"the {kind} {name}" if kind in (PACKAGE, VARIABLE) else name


def together(records: Iterable[Mapping[str, str]]) -> Reads:
    """One record for all. An entry on which they differ counts as changed, whatever it holds."""
    joined: Reads = {}
    for record in records:
        for entry, then in record.items():
            joined[entry] = then if joined.get(entry, then) == then else "several"
    return joined


def _content(name: str) -> str:
    status = Path(name).stat()
    if not stat.S_ISREG(status.st_mode):
        return ABSENT
    is_settled = time.time() - status.st_ctime > SETTLED_SECONDS
    version = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return (_checksum if is_settled else _checksum.__wrapped__)(name, version)


@cache
def _checksum(name: str, version: tuple[int, ...]) -> str:
    with Path(name).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:16]


def _shown(names: Iterable[str]) -> list[str]:
    return sorted(name for name in names if name not in BUILT and not name.startswith("."))


def _tree(name: str) -> str:
    files: list[Path] = []
    for folder, inner, names in os.walk(name):
        inner[:] = _shown(inner)
        files += filter(Path.is_file, (Path(folder, each) for each in _shown(names)))
    statuses = [path.stat() for path in files]
    states: list[object] = [(status.st_size, status.st_mtime_ns) for status in statuses]
    if sum(status.st_size for status in statuses) <= LARGEST_TREE:
        states = [_content(str(path)) for path in files]
    return digest([[str(path.relative_to(name)) for path in files], states])


_meaning = cache(meaning_of_file)
_STATES: dict[str, Callable[[str], str]] = {
    FILE: _content,
    NAMED: _content,
    CODE: lambda name: _meaning(Path(name).read_bytes()),
    LISTING: lambda name: digest(_shown(path.name for path in Path(name).iterdir())),
    TREE: _tree,
    EXISTS: lambda name: "folder" if stat.S_ISDIR(Path(name).stat().st_mode) else "file",
    LINK: lambda name: str(Path(name).readlink()),
    PACKAGE: installed.version,
    VARIABLE: lambda name: digest(os.environ.get(name)),  # A digest, since it may be a secret.
}
