"""What a user's code says, apart from its comments, its layout and its docstrings."""

import ast
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from overparam.store.code import digest


def meaning(code: Sequence[ast.AST]) -> str:
    """Identifies parsed code. Types and errors count, since dispatch and `except` act on them."""
    with_docstrings = not {"__doc__", "getdoc"}.isdisjoint(identifiers(code))
    return digest(_outline(list(code), with_docstrings))


def meaning_of_file(content: bytes) -> str:
    """As `meaning`. A file that is not valid Python is known by its bytes."""
    try:
        return meaning([ast.parse(content)])
    except (SyntaxError, ValueError):
        return hashlib.sha256(content).hexdigest()[:16]


def nodes(code: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Every node of the code."""
    return (node for tree in code for node in ast.walk(tree))


def identifiers(code: Iterable[ast.AST]) -> set[str]:
    """Every name, attribute and imported name in the code."""
    found = set()
    for node in nodes(code):
        match node:
            case ast.Name(name) | ast.Attribute(_, name) | ast.alias(name):
                found.add(name)
    return found


def imported(code: Iterable[ast.AST]) -> set[str]:
    """The dotted names that the code's absolute import statements ask for."""
    found = set[str]()
    for node in nodes(code):
        match node:
            case ast.ImportFrom(str(module), names, 0):
                found.update(f"{module}.{alias.name}" for alias in names)
            case ast.Import(names):
                found.update(alias.name for alias in names)
    return found


def strings(code: Iterable[ast.AST]) -> set[str]:
    """The strings in the code. A piece of an f-string gets a space first, so it names no path."""
    found = set[str]()
    for node in nodes(code):
        for part in () if isinstance(node, ast.Expr) else ast.iter_child_nodes(node):
            if isinstance(part, ast.Constant) and isinstance(part.value, str):
                found.add(f" {part.value}" if isinstance(node, ast.JoinedStr) else part.value)
    return found


def origins(code: Iterable[ast.AST]) -> dict[str, str]:
    """For each name that one of these statements imports, its full dotted name."""
    found: dict[str, str] = {}
    for node in code:
        if isinstance(node, ast.ImportFrom):
            found |= {a.asname or a.name: f"{node.module}.{a.name}" for a in node.names}
        elif isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                found[alias.asname or top] = alias.name if alias.asname else top
    return found


def resolved(node: ast.AST, origins: dict[str, str]) -> str:
    """The full dotted name that an expression such as np.log stands for."""
    if isinstance(node, ast.Attribute):
        return f"{resolved(node.value, origins)}.{node.attr}"
    return origins.get(node.id, node.id) if isinstance(node, ast.Name) else ""


def _outline(node: Any, with_docstrings: bool) -> Any:
    """`node` as plain lists, which are the same on every supported Python."""
    match node:
        case list():
            kept = (item for item in node if with_docstrings or not _is_docstring(item))
            return [_outline(item, with_docstrings) for item in kept]
        case ast.JoinedStr(parts):  # Some 3.12 releases add empty pieces to f-strings.
            pieces = [part for part in parts if getattr(part, "value", None) != ""]
            return ["JoinedStr", _outline(pieces, with_docstrings)]
        case ast.AST():
            fields = {
                name: _outline(value, with_docstrings)
                for name, value in ast.iter_fields(node)
                if value is not None and value != []
            }
            return [type(node).__name__, fields]
    return repr(node)


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
