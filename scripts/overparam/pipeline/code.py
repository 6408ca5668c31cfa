"""Digests of code that ignore its wording and are the same on every supported Python."""

import ast
import hashlib
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parent.parent
_WORDING = {"annotation", "returns", "type_comment", "type_ignores", "kind", "ctx"}


def digest(value: Any) -> str:
    """16 hex digits that identify a JSON value, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


@cache
def code_digest(*modules: str) -> str:
    """Identifies the named modules and every module of this package that they import, however deep.

    A package's `__init__` counts only where it is imported by name, so it must hold no logic.
    """
    seen: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        if (module := waiting.pop()) not in seen:
            seen[module], imported = _read(module)
            waiting += imported
    return digest(seen)


def source_digest(source: str) -> tuple[str, list[str]]:
    """A digest of `source` without comments, docstrings and types, and the names it imports."""
    imports: list[str] = []

    def outline(node: Any) -> Any:
        if isinstance(node, list):
            return [outline(item) for item in node if not _is_wording(item)]
        if not isinstance(node, ast.AST):
            return repr(node)
        imports.extend(_imported_names(node))
        if isinstance(node, ast.JoinedStr):  # Some 3.12 releases add empty pieces to f-strings.
            return outline([part for part in node.values if getattr(part, "value", None) != ""])
        fields = {
            name: outline(value)
            for name, value in ast.iter_fields(node)
            if name not in _WORDING and value is not None and value != []
        }
        return [type(node).__name__, fields]

    return digest(outline(ast.parse(source))), imports


@cache
def _read(module: str) -> tuple[str, list[str]]:
    path = _source_file(module)
    assert path is not None, module
    outline, names = source_digest(path.read_text(encoding="utf-8-sig"))
    own = [name for name in names if name.startswith("overparam.")]
    return outline, [name if _source_file(name) else name.rpartition(".")[0] for name in own]


def _source_file(module: str) -> Path | None:
    stem = PACKAGE.joinpath(*module.split(".")[1:])
    return next((p for p in (stem / "__init__.py", stem.with_suffix(".py")) if p.is_file()), None)


def _imported_names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _is_wording(node: Any) -> bool:
    if isinstance(node, ast.If):
        return getattr(node.test, "id", None) == "TYPE_CHECKING"
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
