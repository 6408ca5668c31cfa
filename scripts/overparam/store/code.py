"""Digests of the code that a function reaches, the same on every supported Python.

Comments, docstrings, types, error messages, unused definitions and the names of files are left out.
"""

import ast
import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from overparam.store.atomic import write_text
from overparam.store.locations import PACKAGE, STATE
from overparam.store.sources import edited, source

REMEMBERED = STATE / "code.json"
_WORDING = {"annotation", "returns", "type_comment", "type_ignores", "kind", "ctx"}
_LOOSE = ""  # Names a module's statements that define nothing, which all its functions depend on.
_IMPORTER = "overparam.store.user_code"  # It decides no number: a user's code has its own digest.

Place = tuple[str, str]  # A module, and a name in it.


class _Module(NamedTuple):
    definitions: dict[str, list[ast.stmt]]
    imports: dict[str, str]


def digest(value: Any) -> str:
    """16 hex digits that identify a JSON value, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


class Code:
    """The definitions of the copy of this package in `folder`, whose files `read` gives."""

    def __init__(self, folder: Path, read: Callable[[Path], bytes] = Path.read_bytes) -> None:
        self.folder, self._read = folder, read
        self.definition, self.file = cache(self._definition), cache(self._file)
        self._parsed = cache(self._parse)

    def digest(self, *references: str) -> str:
        """Identifies each "module:name", or whole "module", with all that it uses."""
        links = {
            (text, *sorted(self.definition(other)[0] for other in used if other[1] != _LOOSE))
            for text, used in map(self.definition, self.reached(*references))
        }
        return digest(sorted(links))

    def reached(self, *references: str) -> set[Place]:
        """The definitions that the references name, and all that those use."""
        places: set[Place] = set()
        waiting = [place for name in references for place in self.places(name.replace(":", "."))]
        while waiting:
            if (place := waiting.pop()) not in places:
                places.add(place)
                waiting += self.definition(place)[1]
        return places

    def statements(self, place: Place) -> list[ast.stmt]:
        """The statements that define a name."""
        return self._parsed(place[0]).definitions[place[1]]

    def _definition(self, place: Place) -> tuple[str, list[Place]]:
        """The digest of a definition alone, and the definitions that it names."""
        module, name = place
        definitions, imports = self._parsed(module)
        names: list[str] = []
        shape = outline(definitions[name], names)
        used, foreign = [(module, _LOOSE)], set()
        for dotted in names:
            first, dot, rest = dotted.partition(".")
            if first in definitions:
                used.append((module, first))
            elif imports.get(first, "").startswith(_IMPORTER):
                continue
            elif imports.get(first, "").startswith("overparam."):
                used += self.places(imports[first] + dot + rest)
            elif first in imports:
                foreign.add((first, imports[first]))
        return digest([shape, sorted(foreign)]), used

    def places(self, dotted: str) -> list[Place]:
        """What a name such as overparam.linear.sgd.sgd_risk stands for. A module is all it has."""
        module, *rest = dotted.split(".")
        while rest and self.file(f"{module}.{rest[0]}"):
            module = f"{module}.{rest.pop(0)}"
        definitions, imports = self._parsed(module)
        if not rest:
            return [(module, name) for name in definitions]
        if rest[0] in definitions:
            return [(module, rest[0])]
        origin = imports.get(rest[0], "")
        if not origin.startswith("overparam."):
            return []
        return self.places(".".join([origin, *rest[1:]]))

    def _parse(self, module: str) -> _Module:
        path = self.file(module)
        assert path is not None, module
        tree = ast.parse(self._read(path), path)
        definitions: dict[str, list[ast.stmt]] = {_LOOSE: []}
        for statement in tree.body:
            for name in _defined(statement):
                definitions.setdefault(name, []).append(statement)
        imports: dict[str, str] = {}
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                imports |= {alias.asname or alias.name: prefix + alias.name for alias in node.names}
        return _Module(definitions, imports)

    def _file(self, module: str) -> Path | None:
        stem = self.folder.joinpath(*module.split(".")[1:])
        forms = (stem / "__init__.py", stem.with_suffix(".py"))
        return next((path for path in forms if path.is_file()), None)


_RUNNING = Code(PACKAGE, source)


def code_digest(*references: str) -> str:
    """Identifies each "module:name", or whole "module", with all of this package that it uses."""
    known, label = _remembered(), " ".join(references)
    if label not in known:
        known[label] = _RUNNING.digest(*references)
    return known[label]


def is_defined(reference: str) -> bool:
    """Whether this package has that "module:name", found out without importing it."""
    return bool(_RUNNING.places(reference.replace(":", ".")))


def edited_since_read(*references: str) -> list[Path]:
    """The files whose edits have given the references another digest than this process has."""
    if not (paths := edited(_files())):
        return []
    with suppress(SyntaxError, OSError):
        if Code(PACKAGE).digest(*references) == code_digest(*references):
            return []
    return paths


def remember_digests() -> None:
    """Saves the digests found so far, so that jobs and later builds need not parse the package."""
    write_text(REMEMBERED, json.dumps(_remembered()))


@cache
def _files() -> list[Path]:
    return sorted(PACKAGE.rglob("[!.]*.py"))


@cache
def _remembered() -> dict[str, str]:
    sources = b"\0".join(map(source, _files()))
    known = {"sources": hashlib.sha256(sources).hexdigest()}
    with suppress(OSError, ValueError):
        if (saved := json.loads(REMEMBERED.read_bytes()))["sources"] == known["sources"]:
            return saved
    return known


def _defined(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.AnnAssign(ast.Name(name)):
            return [name]
        case ast.Import() | ast.ImportFrom():
            return []
        case ast.Assign(targets) if not any(
            isinstance(target, ast.Subscript | ast.Attribute) for target in targets
        ):
            return [n.id for t in targets for n in ast.walk(t) if isinstance(n, ast.Name)]
    return [_LOOSE]


def outline(node: Any, names: list[str]) -> Any:
    """`node` as plain lists. The dotted names that it uses are added to `names`."""
    match node:
        case list():
            return [outline(item, names) for item in node if not _is_wording(item)]
        case ast.Name(name):
            names.append(name)
            return name
        case ast.Attribute(ast.Name(name), attribute):
            names.append(f"{name}.{attribute}")
            return names[-1]
        case ast.Raise():
            return "raise"
        case ast.Call(ast.Name("require"), [condition, _]):
            return ["require", outline(condition, names)]
        case ast.JoinedStr(parts):  # Some 3.12 releases add empty pieces to f-strings.
            return outline([part for part in parts if getattr(part, "value", None) != ""], names)
        case ast.AST():
            fields = {
                name: outline(value, names)
                for name, value in ast.iter_fields(node)
                if name not in _WORDING and value is not None and value != []
            }
            return [type(node).__name__, fields]
    return repr(node)


def _is_wording(node: Any) -> bool:
    match node:
        case ast.If(ast.Name("TYPE_CHECKING")) | ast.Expr(ast.Constant()):
            return True
    return False
