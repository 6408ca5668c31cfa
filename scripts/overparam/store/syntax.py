"""What a user's code says, apart from its comments, its layout and its docstrings."""

import ast
import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from overparam.store.code import digest


class Named(NamedTuple):
    """The strings in some code that may name a file, or a variable of the environment."""

    files: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()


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


def named(code: Sequence[ast.AST]) -> Named:
    """What the code may read by name without our seeing it."""
    constants = (node.value for node in nodes(code) if isinstance(node, ast.Constant))
    strings = sorted({value for value in constants if isinstance(value, str)})
    uses_environment = not {"environ", "getenv"}.isdisjoint(identifiers(code))
    return Named(
        tuple(text for text in strings if re.fullmatch(r"[^\n\0]*[./]\w+", text)),
        tuple(text for text in strings if uses_environment and text.isidentifier()),
    )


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
