"""Keeps a user's code to the inputs that are in its key.

An empty folder hides the user's other files only from relative paths, and says nothing about why
they are missing. So Python's audit hook refuses them by name. Other variables are simply unset.
"""

import fnmatch
import json
import os
import re
import sys
import tempfile
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from overparam.errors import UserError
from overparam.store.inputs import OF_THE_JOB, SYSTEM, VARIABLE, Inputs
from overparam.store.installed import is_installed
from overparam.store.user_code import WORKING_FOLDER

SHARED = "OVERPARAM_GUARD"  # The variable that gives a run's guard to its worker processes.
# The variables that Python, torch and a cluster need, which all code sees.
NEEDED = (
    rf"{OF_THE_JOB}|HOME|USER|LOGNAME|SHELL|TERM|LANG|TZ|VIRTUAL_ENV|CC|CXX|(?i:\w+_proxy)"
    r"|(PYTHON|CONDA|LC_|(DY)?LD_|XDG_|SSL_|REQUESTS_|MPL|HF_HOME|HF_HUB|OVERPARAM_|PBS_|LSB_|PMI"
    r"|(PY)?TORCH|TRITON|ATEN|CUDA|CUDNN|CUBLAS|NVIDIA|NCCL|G?OMP_|KMP_|MKL_|ONEDNN|OPENBLAS)\w*"
)
CACHES = ("XDG_CACHE_HOME", "TORCH_HOME", "TORCHINDUCTOR_CACHE_DIR", "HF_HOME", "MPLCONFIGDIR")
SEARCHING = ("linecache", "importlib.metadata", "overparam.store.user_code")  # They look for code.
LONGEST_SHARED = 100_000  # Characters. Linux starts no program with a much longer variable.
_guards: list["Guard"] = []


class InputError(UserError):
    """The user's code has opened a file that is not among its inputs, or has changed one."""

    @classmethod
    def of_changing(cls, path: object) -> "InputError":
        return cls(
            f"{path} is an input, and was changed while your code ran, so its result is not "
            "stored. If your code is meant to write it, use a relative path that the working "
            "folder does not have: each run then writes its own."
        )


@dataclass
class Guard:
    """Checks the files that code opens while it works in `start`. `root` is the user's folder.

    It may read `inputs`, and use `free` as it likes. `refused` has the paths that it should not
    have read, and `written` those that it opened to write. Unless it `stops`, it only notes them.
    """

    root: str
    start: str
    inputs: list[str]
    free: list[str]
    stops: bool = True
    since: float = 0
    refused: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)

    def reading(self, given: str | Path, *, is_listing: bool = False) -> None:
        """Refuses a path of the user's that is no input, also one that `start` lacks."""
        path = Path(os.path.abspath(given))
        is_near = path.is_relative_to(self.start) or not os.path.isabs(given)
        if is_near and not os.path.exists(path):
            path = Path(os.path.normpath(Path(self.root, os.path.relpath(path, self.start))))
        is_there = os.path.isdir(path) if is_listing else os.path.isfile(path)
        if is_listing and Path(self.root).is_relative_to(path):
            return  # It cannot be an input. The files that the code then opens are checked.
        if is_there and not is_among(path, self.inputs) and self._is_users(path.resolve()):
            self.refused.append(str(path.resolve() if path.is_relative_to(self.start) else path))
            if self.stops:
                raise self.error()

    def writing(self, given: str) -> None:
        """Refuses to open an input for writing, before that can damage it."""
        path = Path(os.path.realpath(given))
        if not self.stops:
            self.written.append(str(path))
        elif is_among(path, self.inputs):
            raise InputError.of_changing(given)

    def error(self) -> InputError:
        """Names the first path that was refused, and the line that makes it an input."""
        path = Path(self.refused[0])
        name = path.relative_to(self.root) if path.is_relative_to(self.root) else path
        alone = path.is_dir() or Path(self.root).is_relative_to(path.parent)
        listed = name if alone or name.parts[0] in ("results", "figures") else name.parent
        line = f"INPUTS = [{json.dumps(str(listed), ensure_ascii=False)}]"
        return InputError(
            f"Your code opens {name}, which is not among its inputs, so a change to it would go "
            f"unnoticed. Add this to your file: {line}"
        )

    def _is_users(self, path: Path) -> bool:
        """Whether a path is not the system's, a library's, a cache's or a new temporary file's."""
        if is_installed(path) or is_among(path, self.free) or _is_python_reading():
            return False
        caches = filter(None, map(os.getenv, CACHES))
        libraries = [sys.prefix, sys.base_prefix, *caches, "/usr", "/Library"]
        if path.is_relative_to(self.root):
            return not is_among(path, (p for p in libraries if p.startswith(f"{self.root}/")))
        home = re.escape(os.path.realpath(os.path.expanduser("~")))
        if SYSTEM.match(f"{path}/") or re.match(rf"{home}/(\.|Library/)", str(path)):
            return False
        is_new = path.stat().st_ctime >= self.since
        temporary = [os.path.realpath(tempfile.gettempdir()), "/dev/shm"] if is_new else []
        return not is_among(path, [*libraries, *temporary])


def is_among(path: Path, places: Iterable[str]) -> bool:
    """Whether a path is one of these, or lies below one, with or without following links."""
    forms = (path, path.resolve())
    return not set(places).isdisjoint(str(each) for p in forms for each in (p, *p.parents))


@contextmanager
def guarding(guard: Guard, inputs: Inputs) -> Iterator[Guard]:
    """Guards the code inside, which sees only the variables that are `inputs` or `NEEDED`."""
    with tempfile.TemporaryFile() as new:  # The time, as the file system's coarse clock has it.
        guard.since = os.fstat(new.fileno()).st_ctime
    with variables_restored():
        for name in list(os.environ):
            if VARIABLE + name not in inputs and not re.fullmatch(NEEDED, name):
                del os.environ[name]
        os.environ[WORKING_FOLDER] = guard.root
        if len(shared := json.dumps(asdict(guard))) < LONGEST_SHARED:
            os.environ[SHARED] = shared
        _begin(guard)
        try:
            yield guard
        finally:
            _guards.pop()


@contextmanager
def variables_restored() -> Iterator[None]:
    """Undoes what a user's code sets, which would give the jobs other keys than the build has."""
    before = dict(os.environ)
    try:
        yield
    finally:
        of_the_job = {name: v for name, v in os.environ.items() if re.fullmatch(OF_THE_JOB, name)}
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before | of_the_job)


def _begin(guard: Guard) -> None:
    is_installed(guard.root)  # Its first call lists folders, which must not happen in the hook.
    _add_hook()
    _guards.append(guard)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if not _guards:
        return
    guard = _guards[-1]
    match event, arguments:
        case "open", (str() | bytes() | os.PathLike() as path, _, flags):
            name = os.fsdecode(path)
            if not flags & (os.O_WRONLY | os.O_TRUNC):
                with suppress(ValueError):  # A compiled module stands for its source.
                    name = source_from_cache(name) if name.endswith(".pyc") else name
                guard.reading(name)
            elif "__pycache__" not in name:
                guard.writing(name)
        case "sqlite3.connect" | "ctypes.dlopen", (str() | os.PathLike() as path,):
            guard.reading(os.fsdecode(path))
        case "import", (_, str(compiled), *_):
            guard.reading(compiled)
        case "os.listdir" | "os.scandir", (str() | os.PathLike() as path,):
            guard.reading(os.fsdecode(path), is_listing=True)
        case "glob.glob", (str(pattern), *_):
            _matching(guard, pattern)
        case "pathlib.Path.glob" | "pathlib.Path.rglob", (folder, pattern):
            guard.reading(folder, is_listing=True)
            _matching(guard, str(folder / pattern))
        case ("subprocess.Popen", (_, command, *_)) | ("os.system", (command,)):
            parts = [command] if isinstance(command, str | bytes | os.PathLike) else command
            for word in re.split(r"""[\s<>|;='"]+""", " ".join(map(os.fsdecode, parts))):
                guard.reading(word)


def _matching(guard: Guard, pattern: str) -> None:
    """Refuses the user's files that match a pattern such as "*.csv", and are no inputs."""
    if (first := os.path.normpath(pattern).partition("/")[0]).strip("*"):
        names = map(os.fsdecode, os.listdir(os.fsencode(guard.root)))  # The hook passes bytes.
        for name in fnmatch.filter(sorted(names), first):
            guard.reading(name, is_listing="/" in os.path.normpath(pattern))


def _is_python_reading() -> bool:
    """Whether Python looks for a module or a traceback's line, or a library is being imported."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        module, code = frame.f_globals.get("__name__"), frame.f_code
        if not (code.co_filename.startswith("<") or is_installed(code.co_filename)):
            break
        if module in SEARCHING or code.co_name == "_fill_cache":
            return True
        if code.co_name == "<module>" and module != "__main__" and code.co_filename[0] != "<":
            return True
    return False


_add_hook = cache(lambda: sys.addaudithook(_audit))  # For good, so only where a user's code runs.
if SHARED in os.environ:
    _begin(Guard(**json.loads(os.environ[SHARED])))
