"""A user's own modules: found, digested without being run, and imported as they were digested.

They are in the working folder or on PYTHONPATH. An installed package is not the user's own.
"""

import ast
import importlib
import os
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path
from types import FrameType, ModuleType
from typing import NamedTuple

from overparam.errors import UserError
from overparam.store import sources
from overparam.store.code import digest, syntax_digest
from overparam.store.locations import PACKAGE

DEEPEST = 4  # How many levels of subfolders are searched for a module that sys.path leads to.
_STARTING_PATH = [Path(entry).resolve() for entry in sys.path]
_digests: dict[Path, str] = {}  # Of each file that this process has tracked.
_homes: dict[str, Path] = {}  # The folder in which each tracked top-level name was found.


class UserCode(NamedTuple):
    """A module with all of the user's files that it imports, directly or not.

    An installed module has no `files`. `uses` are the dotted names that they import from overparam.
    """

    files: tuple[Path, ...]
    digest: str
    uses: tuple[str, ...]


def track(name: str) -> UserCode:
    """The code behind a dotted name, such as mine, my_file.Lion or helpers.optim.Lion."""
    return _tracked(name.partition(":")[0].partition(".")[0], tuple(_folders()))


def import_tracked(module: str) -> ModuleType:
    """Imports `module` from the bytes that `track` digested. So do its own later imports."""
    track(module)
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder)
    return importlib.import_module(module)


def edited() -> list[Path]:
    """The tracked files whose meaning has changed since this process read them."""
    return [path for path in sources.edited(_digests) if _digest_now(path) != _digests[path]]


def forget() -> None:
    """Lets a long-lived process, such as a notebook's, see the user's files as they now are."""
    for name, module in list(sys.modules.items()):
        origin = getattr(vars(module).get("__spec__"), "origin", None) if module else None
        if Path(origin) in _digests if origin else name.partition(".")[0] in _homes:
            del sys.modules[name]
    sources.forget(_digests)
    for known in (_digests, _homes):
        known.clear()
    _tracked.cache_clear()
    importlib.invalidate_caches()


@cache
def _tracked(top: str, folders: tuple[Path, ...]) -> UserCode:
    waiting = [] if top == PACKAGE.name else _files(top, folders)
    if not waiting and top not in sys.modules and not (top.isidentifier() and find_spec(top)):
        raise UserError(
            f"there is no {top}.py in {Path.cwd()} or on PYTHONPATH, "
            f"and no package {top} is installed."
        )
    found, imported = set[Path](), set[str]()
    while waiting:
        for path in waiting:
            _digests[path] = syntax_digest(tree := _parsed(path))
            imported.update(_imported(tree))
        found.update(waiting)
        extends_path = any(b"sys.path" in sources.source(path) for path in found)
        reached = [file for path in waiting for file in _named_files(path, folders)]
        for name in {name.partition(".")[0] for name in imported} - {PACKAGE.name}:
            reached += (files := _files(name, folders))
            if extends_path and not files and not _is_library(name):
                reached += (f for below in _subfolders(folders) for f in _files_in(below, name))
        waiting = sorted(set(reached) - found)
    uses = (name for name in imported if name.partition(".")[0] == PACKAGE.name)
    texts = sorted(_digests[path] for path in found)
    return UserCode(tuple(sorted(found)), digest(texts), tuple(sorted(uses)))


def _folders() -> Iterator[Path]:
    """Where the user's top-level modules are, in the order of search."""
    yield Path.cwd()
    for entry in filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)):
        if not _is_installed(folder := Path(entry).resolve()):
            yield folder


def _is_installed(path: Path) -> bool:
    named = {"site-packages", "dist-packages"} & set(path.parts)
    standard = path.is_relative_to(Path(os.__file__).resolve().parent)
    return bool(named) or standard or path.is_relative_to(PACKAGE) or any(path.glob("*.dist-info"))


def _is_library(top: str) -> bool:
    installed = [str(entry) for entry in _STARTING_PATH if _is_installed(entry)]
    return top in sys.stdlib_module_names or PathFinder.find_spec(top, installed) is not None


def _files(top: str, folders: Sequence[Path]) -> list[Path]:
    """The sources of a top-level module or package, if it is the user's."""
    editable = (entry for entry in _STARTING_PATH if entry.is_relative_to(folders[0]))
    for folder in (*folders, *(entry for entry in editable if not _is_installed(entry))):
        if files := _files_in(folder, top):
            _homes[top] = folder
            return files
    return []


def _files_in(folder: Path, top: str) -> list[Path]:
    if not top.isidentifier():
        return []
    paths = [*folder.glob(f"{top}.py"), *(folder / top).rglob("[!.]*.py")]
    return [path.resolve() for path in paths]


def _subfolders(folders: Sequence[Path], depth: int = DEEPEST) -> Iterator[Path]:
    for folder in folders if depth else ():
        inside = [
            path
            for path in sorted(folder.glob("[!._]*"))
            if path.is_dir() and not (path / "pyvenv.cfg").exists() and not _is_installed(path)
        ]
        yield from inside
        yield from _subfolders(inside, depth - 1)


def _parsed(path: Path) -> ast.Module:
    try:
        return ast.parse(sources.source(path))
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}.") from None


def _digest_now(path: Path) -> str | None:
    try:
        return syntax_digest(ast.parse(path.read_bytes()))
    except (OSError, SyntaxError):
        return None


def _imported(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.ImportFrom(str(module), names):
                yield from (f"{module}.{alias.name}" for alias in names)
            case ast.Import(names) | ast.ImportFrom(None, names):
                yield from (alias.name for alias in names)
            case ast.Call(function, [ast.Constant(str(module)), *_]):
                if ast.unparse(function).endswith(("import_module", "__import__")):
                    yield module


def _named_files(file: Path, folders: Sequence[Path]) -> Iterator[Path]:
    """The files that the code names in full, as it must to load one by its path."""
    for node in ast.walk(_parsed(file)):
        if isinstance(node, ast.Constant) and str(node.value).endswith(".py"):
            paths = (folder / str(node.value) for folder in (file.parent, *folders))
            yield from (path.resolve() for path in paths if os.path.isfile(path))  # noqa: PTH113


class _Finder:
    """Imports tracked files as they were read, and refuses the user's other files."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        by_user = _importing_file() in _digests
        if not by_user and name.partition(".")[0] not in _homes:
            return None
        folders = [_homes[name]] if name in _homes else list(_folders())
        spec = PathFinder.find_spec(name, path or [*map(str, folders), *sys.path])
        if not spec or not spec.origin:
            return spec  # A folder without __init__.py, or nothing.
        if (origin := Path(spec.origin).resolve()) in _digests:
            return sources.as_read(spec)
        if origin.suffix == ".py" and _is_users(origin):
            raise UserError(
                f"{origin} is imported in a way that cannot be followed, so an edit to it would "
                "rerun nothing. Name it in an import statement, and keep it in the working folder "
                "or on PYTHONPATH."
            )
        return spec


def _importing_file() -> Path | None:
    frame: FrameType | None = sys._getframe(2)
    while frame and frame.f_globals.get("__name__", "").startswith(("importlib", "_frozen")):
        frame = frame.f_back
    return Path(frame.f_code.co_filename) if frame else None


def _is_users(path: Path) -> bool:
    if _is_installed(path):
        return False
    at_home = any(map(path.is_relative_to, _folders()))
    return at_home or not any(map(path.is_relative_to, _STARTING_PATH))
