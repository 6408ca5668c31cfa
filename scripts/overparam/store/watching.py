"""Notes what a user's code reads and writes while it runs, through Python's audit hook.

A run keeps its notes in a log. Its worker processes add to that, and it outlasts a kill.
"""

import json
import os
import re
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial, wraps
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any

from overparam.store import reads
from overparam.store.installed import is_installed, once_imported
from overparam.store.locations import RUNS, STATE
from overparam.store.reads import (
    CODE,
    EXISTS,
    FILE,
    LINK,
    LISTING,
    NAMED,
    PACKAGE,
    TREE,
    VARIABLE,
    Reads,
)
from overparam.store.syntax import Named

Note = tuple[str, str, str]  # A kind, a name, and its state.
MADE, ALTERED = "made", "altered"  # A file that the code wrote from its start, or in part.
SHARED = "OVERPARAM_WATCH"  # The variable that tells a worker process of its run's watch.
# These describe the machine or the job, and so differ between a job and the build that checks it.
SYSTEM = ("/proc/", "/sys/", "/etc/", "/bin/", "/usr/bin/", "/usr/lib/", "/usr/share/fonts/")
OF_THE_JOB = re.compile(r"SLURM\w*|\w*_THREADS|CUDA_VISIBLE_DEVICES|(PYTHON)?PATH|TE?MP(DIR)?")


class Watch:
    """Notes for the working folder `root`. The `known` files of code are accounted for already."""

    def __init__(self, root: str, known: Iterable[str], log: str, since: float) -> None:
        self.root, self.known, self.log, self.since = root, set(known), log, since
        self.notes: list[Note] = []
        self._seen: set[tuple[str, str]] = set()
        self._skipped = (*SYSTEM, f"{root}/{RUNS}/", f"{root}/{STATE}/")

    def add(self, notes: Iterable[Note]) -> None:
        """Keeps notes, also those that another watch made."""
        for note in notes:
            self.notes.append(note)
            if self.log:
                with _unwatched(), open(self.log, "a", encoding="utf-8") as stream:
                    stream.write(f"\n{json.dumps(note)}")

    def look(self, named: Named, arguments: Iterable[str] = ()) -> None:
        """Notes what the code names, and the files and folders that its arguments name."""
        with _unwatched():
            for name in named.variables:
                if not OF_THE_JOB.fullmatch(name):
                    self.other(VARIABLE, name)
            for name in named.files:
                self.path(NAMED, os.path.expanduser(name))
            for name in map(os.path.expanduser, arguments):
                self.path(TREE if name.strip("./") and os.path.isdir(name) else NAMED, name)

    def other(self, kind: str, name: str) -> None:
        """Notes a package or a variable."""
        if (kind, name) not in self._seen:
            self._seen.add((kind, name))
            self.add([(kind, name, reads.state(kind, name))])

    def path(self, kind: str, given: Any) -> None:
        """Notes a path, unless it is a library's, the system's or the store's."""
        if not isinstance(given, str | bytes | os.PathLike):
            return
        full = os.path.abspath(given := os.fsdecode(given))
        if (kind, full) in self._seen or is_installed(full) or full.startswith(self._skipped):
            return
        if (kind == NAMED and not os.path.isfile(full)) or _is_library_starting():
            return
        self._seen.add((kind, full))
        if kind in (FILE, NAMED) and full.endswith((".py", ".pyc")):
            with suppress(ValueError):
                full = source_from_cache(full)
            if os.path.realpath(full) in self.known:
                return
            kind = CODE
        if kind == FILE and os.path.exists(full):
            if not os.path.isfile(full):
                return
            if os.path.getctime(full) >= self.since:  # Compiled code may have just written it.
                kind = NAMED
        # Relative where it can be, so that the record holds for a copy of the folder.
        is_near = not os.path.isabs(given) or full.startswith(f"{self.root}/")
        name = os.path.relpath(full, self.root) if is_near else full
        self.add([(kind, name, "" if kind in (MADE, ALTERED) else reads.state(kind, full))])


_watches: list[Watch] = []
_thread = threading.local()
in_this_process: list[Note] = []  # The notes of every watch without a log.


@contextmanager
def watching(known: Collection[Path], log: Path | None = None) -> Iterator[Watch]:
    """Notes what happens inside. With a `log`, also what the processes that start inside do."""
    made = os.getcwd(), list(map(str, known)), os.path.abspath(log) if log else "", time.time()
    _install()
    is_installed(made[0])  # Its first call lists folders, which must not happen inside the hook.
    _watches.append(watch := Watch(*made))
    if log:
        os.environ[SHARED] = json.dumps(made)
    try:
        yield watch
    finally:
        _watches.remove(watch)
        if log:
            del os.environ[SHARED]
        else:
            in_this_process.extend(watch.notes)


def join() -> None:
    """In a process that a run has started, adds to that run's log from here on."""
    if SHARED in os.environ and not any(watch.log for watch in _watches):
        _install()
        _watches.append(Watch(*json.loads(os.environ[SHARED])))


def replay(notes: Collection[Note]) -> None:
    """Adds earlier notes to the log of the run that is being watched."""
    for watch in _watches:
        if watch.log:
            watch.add(notes)


def is_on(frame: FrameType) -> bool:
    """Whether a frame runs code of the user's, and is being watched."""
    return bool(_watches) and _is_users(frame)


def note_package(top: str) -> None:
    """Notes that the watched code has imported an installed package."""
    with _unwatched():
        for watch in _watches:
            watch.other(PACKAGE, top)


def logged(log: Path) -> list[Note]:
    """The notes in a log. A kill may have cut a line short, before the read that it is about."""
    notes = []
    for line in log.read_text(encoding="utf-8").splitlines() if log.exists() else []:
        with suppress(ValueError):
            notes.append(tuple(json.loads(line)))
    return notes


def record(notes: Iterable[Note]) -> Reads:
    """The inputs among the notes. What the code wrote before it read it is none."""
    made, written, first = set[str](), set[str](), dict[tuple[str, str], str]()
    for kind, name, then in notes:
        if kind in (MADE, ALTERED):
            written.add(name)
            made.update([name] if kind == MADE else [])
        elif not made or made.isdisjoint([name, *map(str, Path(name).parents)]):
            first.setdefault((kind, name), then)
    written_in = {str(folder) for name in written for folder in Path(name).parents}
    found: Reads = {}
    for (kind, name), then in first.items():
        if name not in written and not (kind in (LISTING, TREE) and name in written_in):
            if kind != NAMED or os.path.exists(name):  # Otherwise it was a temporary file.
                found[f"{kind}:{name}"] = then
        elif kind not in (NAMED, TREE):  # Read and then written, as a cache is.
            left = NAMED if kind == FILE else kind
            found[f"{left}:{name}"] = reads.state(left, name)
    return found


@contextmanager
def _unwatched() -> Iterator[None]:
    before, _thread.busy = getattr(_thread, "busy", False), True
    try:
        yield
    finally:
        _thread.busy = before


def _note(kind: str, path: Any) -> None:
    if _watches and not getattr(_thread, "busy", False):
        with _unwatched(), suppress(ValueError):  # Such as a null byte, which the caller will meet.
            for watch in _watches:
                watch.path(kind, path)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if not _watches or event not in _EVENTS:
        return
    match event, arguments:
        case "open", (path, _, flags):
            if flags & (os.O_TRUNC | os.O_EXCL):
                _note(MADE, path)
                return
            if not flags & os.O_WRONLY:
                _note(FILE, path)
            if flags & (os.O_WRONLY | os.O_RDWR):
                _note(ALTERED, path)
        case "os.listdir" | "os.scandir", (path,):
            if "importlib" not in sys._getframe(1).f_code.co_filename:
                _note(LISTING, "." if path is None else path)
        case "os.mkdir", (path, *_) if not os.path.lexists(path):
            _note(MADE, path)
        case "os.rename", (source, target, *_):
            _note(ALTERED, source)
            _note(MADE, target)
        case "os.symlink", (_, link, *_):
            _note(MADE, link)
        case "os.remove", (path, -1):
            _note(ALTERED, path)
        case "import", (_, str(compiled), *_):
            _note(FILE, compiled)
        case "sqlite3.connect" | "ctypes.dlopen", (path,):
            _note(NAMED, path)
        case ("subprocess.Popen", (_, command, *_)) | ("os.system", (command,)):
            parts = [command] if isinstance(command, str | bytes | os.PathLike) else command
            for part in map(os.fsdecode, parts):
                for word in (part, *re.split(r"""[\s<>|;='"]+""", part)):
                    _note(NAMED, word)


_EVENTS = {
    *("open", "os.listdir", "os.scandir", "os.mkdir", "os.rename", "os.remove", "import"),
    *("os.symlink", "sqlite3.connect", "ctypes.dlopen", "subprocess.Popen", "os.system"),
}


@cache
def _install() -> None:
    """Adds the hook, which Python cannot remove, and wraps the calls that raise no audit event."""
    sys.addaudithook(_audit)
    for owner, names in ((os.path, "exists isfile isdir"), (Path, "exists is_file is_dir")):
        for name in names.split():
            _wrap(owner, name, partial(_asked_by_user, EXISTS))
    for owner, name in ((os.path, "getsize"), (os, "stat"), (Path, "stat")):
        _wrap(owner, name, partial(_asked_by_user, NAMED))
    _wrap(os, "readlink", partial(_note, LINK))  # Resolving a path calls this for each link in it.
    # Compiled readers, such as pyarrow's and h5py's, prepare their paths with these.
    _wrap(os.path, "expanduser", partial(_note, NAMED))
    _wrap(os, "fsencode", partial(_note, NAMED))
    once_imported("torch", lambda torch: _wrap(torch, "save", partial(_note, MADE), 1))


def _wrap(owner: Any, name: str, noting: Callable[[Any], None], position: int = 0) -> None:
    """Has a function pass its argument at `position` to `noting` first."""
    function = getattr(owner, name)

    @wraps(function)
    def wrapped(*arguments: Any, **keywords: Any) -> Any:
        if _watches and len(arguments) > position:
            noting(arguments[position])
        return function(*arguments, **keywords)

    for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
        if function in able:  # shutil asks these what a function can do.
            able.add(wrapped)
    setattr(owner, name, wrapped)


def _asked_by_user(kind: str, path: Any) -> None:
    if not getattr(_thread, "busy", False) and _is_users(sys._getframe(2)):
        _note(kind, path)


def _is_users(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return not (file.startswith("<") or is_installed(file))


def _is_library_starting() -> bool:
    """Whether the import of a library is at work, which reads its own caches and settings."""
    frame: FrameType | None = sys._getframe()
    while frame and not _is_users(frame):
        if frame.f_code.co_name == "<module>" and "importlib" in str(
            frame.f_back and frame.f_back.f_code.co_filename
        ):
            return not frame.f_code.co_filename.startswith("<")
        frame = frame.f_back
    return False
