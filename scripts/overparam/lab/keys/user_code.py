"""A user's own modules: found, digested without being run, and imported as they were digested.

They are in the working folder, on PYTHONPATH, or installed as editable. The digest follows import
statements. A module that is loaded in any other way must be among the code's inputs.
"""

import ast
import hashlib
import importlib
import os
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from overparam.errors import UserError
from overparam.lab.keys import installed
from overparam.store import sources, syntax
from overparam.store.code import digest
from overparam.store.locations import PACKAGE

WORKING_FOLDER = "OVERPARAM_FOLDER"  # The variable that has it while the code works elsewhere.
tracked: dict[Path, str] = {}  # The digest of each file that this process has tracked.
_tops: set[str] = set()  # The user's top-level names that it has tracked or imported.
starting_path = list(sys.path)  # Before the user's code has added to it.
set_on_import: dict[str, str] = {}  # The variables that importing a study has set.


class UserCode(NamedTuple):
    """A module with all of the user's files that it imports, directly or not.

    An installed module has no `files`. `packages` are the versions of the packages that they
    import, beyond our dependencies.
    """

    files: tuple[Path, ...]
    digest: str
    packages: tuple[str, ...]
    strings: frozenset[str]


def track(name: str, *, as_imported: bool = False) -> UserCode:
    """The code behind a dotted name, such as mine, my_file.Lion or helpers.optim.Lion.

    `as_imported` also follows imports into the folders that the code has added to `sys.path`.
    """
    where = _search_path() if as_imported else [*folders(), *starting_path]
    return _followed(name.partition(":")[0].partition(".")[0], tuple(where))


def import_tracked(module: str) -> ModuleType:
    """Imports `module` from the bytes that `track` digested. So do its own later imports."""
    track(module)
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder)
    return importlib.import_module(module)


def parsed(path: Path) -> ast.Module:
    """A tracked file's code. One that is not valid has none, and fails if it is ever imported."""
    try:
        return ast.parse(sources.source(path))
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def meaning(code: Sequence[ast.AST]) -> str:
    """Identifies parsed code. Types and errors count, since dispatch and `except` act on them."""
    with_docstrings = not syntax.READING_DOCSTRINGS.isdisjoint(syntax.identifiers(code))
    return digest(syntax.outline(list(code), [], exact=True, docstrings=with_docstrings))


def meaning_of_file(content: bytes) -> str:
    """As `meaning`. A file that is not valid Python is known by its bytes."""
    try:
        return meaning([ast.parse(content)])
    except (SyntaxError, ValueError):
        return hashlib.sha256(content).hexdigest()[:16]


def edited() -> list[Path]:
    """The tracked files whose meaning has changed since this process read them."""
    return [
        path
        for path in sources.edited(tracked)
        if not path.is_file() or meaning_of_file(path.read_bytes()) != tracked[path]
    ]


def view() -> tuple[list[str], dict[Path, bytes]]:
    """Where this process looks for the user's files, and those files as it has read them."""
    return starting_path, {path: sources.source(path) for path in tracked}


def adopt(path: Sequence[str], files: Mapping[Path, bytes]) -> None:
    """Gives a new process the `view` of the one that started it, and so the same digests."""
    starting_path[:] = path
    sources.adopt(files)


def working_folder() -> Path:
    """The user's working folder, also while their code works in another."""
    return Path(os.environ.get(WORKING_FOLDER) or Path.cwd())


def folders() -> list[str]:
    """Where the user's top-level modules are looked for before `sys.path`."""
    entries = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return [str((working_folder() / entry).resolve()) for entry in (".", *entries)]


@cache
def _followed(top: str, where: tuple[str, ...]) -> UserCode:
    if not (spec := _find(top, where)):
        raise UserError(
            f"there is no {top}.py in {Path.cwd()} or on PYTHONPATH, "
            f"and no package {top} is installed."
        )
    if spec.origin and (main := Path(spec.origin).resolve()) in _files(spec):
        try:
            ast.parse(sources.source(main))
        except SyntaxError as error:
            raise UserError(f"{main}, line {error.lineno}: {error.msg}.") from None
    trees: dict[Path, ast.Module] = {}
    waiting, seen, names, packages = {top}, set[str](), set[str](), set[str]()
    while waiting:
        seen.add(name := waiting.pop())
        if files := _files(spec := _find(name, where)):
            _tops.add(name)
        elif spec:
            packages.add(installed.version(name))
        trees |= (new := {path: parsed(path) for path in files})
        names |= syntax.imported(new.values())
        if {"import_module", "__import__"} & syntax.identifiers(new.values()):
            names |= syntax.strings(new.values())  # Any of them may name a module.
        waiting |= {dotted.partition(".")[0] for dotted in names} - seen
    tracked.update({path: meaning_of_file(sources.source(path)) for path in trees})
    versions = tuple(sorted(filter(None, packages)))
    # With each file's name, so that two modules cannot swap their contents unnoticed.
    texts = sorted(f"{path.name} {tracked[path]}" for path in trees)
    return UserCode(
        tuple(sorted(trees)),
        digest([*texts, *versions]),
        versions,
        frozenset(syntax.strings(trees.values())),
    )


def _search_path() -> list[str]:
    """`sys.path` as a script in the working folder would have it by now."""
    inserted = takewhile(lambda entry: entry not in starting_path, sys.path)
    return [str(working_folder() / entry) for entry in (*inserted, *folders(), *sys.path)]


def _find(top: str, search_path: Sequence[str]) -> ModuleSpec | None:
    """Where Python would find a top-level module."""
    if not top.isidentifier():
        return None
    if top in sys.builtin_module_names or top == PACKAGE.name:
        return ModuleSpec(top, None)
    on_path = PathFinder.find_spec(top, search_path)
    if on_path and on_path.origin:
        return on_path
    # An editable install may bring a finder of its own. A mere folder of that name yields to it.
    others = (finder for finder in sys.meta_path if finder not in (PathFinder, _Finder))
    return next(filter(None, (finder.find_spec(top, None) for finder in others)), on_path)


def _files(spec: ModuleSpec | None) -> list[Path]:
    """The sources of a top-level module or package, if it is the user's."""
    if not spec:
        return []
    places = [p for p in spec.submodule_search_locations or [] if not installed.is_installed(p)]
    paths = [path for place in places for path in Path(place).rglob("[!.]*.py")]
    if spec.origin and spec.origin.endswith(".py") and not installed.is_installed(spec.origin):
        paths.append(Path(spec.origin))
    return sorted({path.resolve() for path in paths if path.is_file()})


class _Finder:
    """Imports the user's modules as they were read. One that is not tracked hides no library's."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, *_: object) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if path:
            return sources.as_read(PathFinder.find_spec(name, path)) if top in _tops else None
        spec = _find(name, _search_path() if top in _tops else [*sys.path, *folders()])
        places = spec and (spec.submodule_search_locations or filter(None, [spec.origin]))
        if all(map(installed.is_installed, places or [])):
            return None
        _tops.add(top)
        return sources.as_read(spec)
