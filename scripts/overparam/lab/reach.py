"""Which statements of a study's file can decide a run's numbers.

All of them can, unless they are shown not to. A statement is left out only if the declarations
(`EXHIBITS` and `CLAIMS`) use it, executing it does nothing but bind names, and no code that is kept
mentions one of those names.
"""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from overparam.store.installed import is_ours
from overparam.store.locations import PACKAGE
from overparam.store.syntax import identifiers, imported, nodes

DECLARATIONS = {"EXHIBITS", "CLAIMS"}
# Calls that only make a value.
PURE = {
    *(f"overparam.lab.{name}" for name in ("Exhibit", "Claim", "Control", "Estimate", "grid")),
    *(f"overparam.lab.{name}" for name in ("above", "below", "at_most", "instead", "shuffled")),
    *(f"numpy.{name}" for name in ("arange", "array", "geomspace", "linspace", "logspace")),
    *(f"math.{name}" for name in ("exp", "log", "log2", "log10", "sqrt")),
    *("overparam.lab.palette", "functools.partial", "itertools.product", "pathlib.Path"),
    *("dict", "enumerate", "float", "int", "len", "list", "range", "round", "str", "tuple", "zip"),
}
PURE_METHODS = {"tolist", "items", "keys", "values"}
# With these, code can reach a definition without mentioning it.
REFLECTION = {
    *("globals", "__globals__", "f_globals", "__import__", "import_module", "getmodule"),
    *("resolve_name", "get_type_hints"),
}


class _Statement(NamedTuple):
    """`binds` is None for one that may do anything. `effects` are its parts that do more."""

    node: ast.stmt
    binds: set[str] | None
    effects: list[ast.AST]


def behind(
    function: str, study: str, tree: ast.Module, helpers: Sequence[ast.AST]
) -> list[ast.AST]:
    """The code of the study's file that a run of `function` depends on."""
    if study in {name.partition(".")[0] for name in imported([tree, *helpers])}:
        return list(tree.body)
    statements = list(map(_Reader(tree).read, filter(_runs_on_import, tree.body)))
    shown = _used(statements, DECLARATIONS)
    unused = [each for each in statements if each not in shown and not _is_library(each.node)]
    effects = [effect for each in statements for effect in each.effects]
    start = [*effects, *(each.node for each in unused)]
    kept = [*unused, *_used(statements, {function, *_names(start)})]
    code = [
        part
        for each in statements
        for part in ([each.node] if each in kept or each.binds is None else each.effects)
    ]
    return list(tree.body) if _reflects([*code, *helpers]) else code


def ours_in(code: Sequence[ast.AST]) -> list[str]:
    """The dotted names in this package that the code uses."""
    origins = _origins(nodes(code))
    used = (_resolved(node, origins) for node in nodes(code))
    return sorted({name for name in used if name.startswith(f"{PACKAGE.name}.")})


class _Reader:
    """Reads what each top-level statement of a file does."""

    def __init__(self, tree: ast.Module) -> None:
        self._functions = {s.name: s for s in tree.body if isinstance(s, ast.FunctionDef)}
        self._bindings = Counter(name for statement in tree.body for name in _bound(statement))
        self._origins = _origins(tree.body)

    def read(self, node: ast.stmt) -> _Statement:
        match node:
            case ast.Import() | ast.ImportFrom() if _is_library(node):
                return _Statement(node, set(_bound(node)), [])
            case ast.FunctionDef(decorator_list=[]):
                return _Statement(node, {node.name}, list(self._effects([node.args, node.returns])))
            case ast.Assign([ast.Name(name)], value):
                return _Statement(node, {name}, list(self._effects([value])))
            case ast.AnnAssign(ast.Name(name), annotation, value):
                return _Statement(node, {name}, list(self._effects([annotation, value])))
            case ast.AugAssign(ast.Name(name), _, value) if name in DECLARATIONS:
                return _Statement(node, {name}, list(self._effects([value])))
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend"), values)) if (
                name in DECLARATIONS
            ):
                return _Statement(node, {name}, list(self._effects(values)))
            case ast.For(target, values, body, []):
                inner = list(map(self.read, body))
                if not any([*self._effects([target, values]), *(each.effects for each in inner)]):
                    names = _names([target]).union(*(each.binds or () for each in inner))
                    return _Statement(node, names, [])
        return _Statement(node, None, [node])

    def _effects(self, parts: Iterable[ast.AST | None], within: str = "") -> Iterator[ast.AST]:
        """The pieces of some expressions whose evaluation may do more than make a value."""
        for node in filter(None, parts):
            inner = list(self._effects(ast.iter_child_nodes(node), within))
            match node:
                case ast.Lambda(arguments):
                    yield from self._effects([arguments], within)
                case ast.NamedExpr() | ast.Attribute(ctx=ast.Store()):
                    yield node
                case ast.Subscript(ctx=ast.Store()):
                    yield node
                case ast.Call(function) if not self._is_pure(function, within):
                    yield node
                case ast.IfExp() | ast.BoolOp() | ast.GeneratorExp() if inner:
                    yield node  # The rest of it decides whether, and how often, they happen.
                case ast.ListComp() | ast.SetComp() | ast.DictComp() if inner:
                    yield node
                case _:
                    yield from inner

    def _is_pure(self, function: ast.expr, within: str) -> bool:
        first = ast.unparse(function).partition(".")[0]
        if isinstance(function, ast.Name) and first in self._functions:
            is_plain = self._bindings[first] == 1 and not within
            return is_plain and self._only_returns(self._functions[first])
        if isinstance(function, ast.Attribute) and function.attr in PURE_METHODS:
            return True
        is_as_imported = self._bindings[first] == (first in self._origins)
        return is_as_imported and _resolved(function, self._origins) in PURE

    def _only_returns(self, function: ast.FunctionDef) -> bool:
        """Whether a function just puts a value together, as one that makes a claim does."""
        values: list[ast.AST | None] = []
        for statement in function.body:
            match statement:
                case ast.Return(value) | ast.Assign([ast.Name()], value) | ast.Expr(value):
                    values.append(value)
                case ast.FunctionDef(decorator_list=[]):
                    values.append(statement.args)
                case _:
                    return False
        return not function.decorator_list and not any(self._effects(values, function.name))


def _used(statements: Sequence[_Statement], names: set[str]) -> list[_Statement]:
    """The statements that bind these names, those that bind the names in them, and so on."""
    while True:
        found = [each for each in statements if each.binds and each.binds & names]
        if (more := names | _names(each.node for each in found)) == names:
            return found
        names = more


def _names(code: Iterable[ast.AST]) -> set[str]:
    """The names in the code that may be the file's own, as opposed to a function's locals."""
    found = set[str]()
    for node in code:
        if isinstance(node, ast.Name):
            found.add(node.id)
        elif isinstance(node, ast.FunctionDef | ast.Lambda):
            body = node.body if isinstance(node.body, list) else [node.body]
            signature = node.args
            parameters = (*signature.posonlyargs, *signature.args, *signature.kwonlyargs)
            shared = {name for n in nodes(body) if isinstance(n, ast.Global) for name in n.names}
            found |= _names(body) - ({parameter.arg for parameter in parameters} - shared)
            found |= _names(part for part in ast.iter_child_nodes(node) if part not in body)
        else:
            found |= _names(ast.iter_child_nodes(node))
    return found


def _bound(statement: ast.AST) -> Iterator[str]:
    """The names that a statement may bind in the file."""
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Name(name, ast.Store()):
            yield name
        case ast.alias(name, alias):
            yield (alias or name).partition(".")[0]
        case _:
            for inner in ast.iter_child_nodes(statement):
                yield from _bound(inner)


def _runs_on_import(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(test, _, []):
            return ast.unparse(test) != "__name__ == '__main__'"
    return not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))


def _is_library(statement: ast.stmt) -> bool:
    """Whether it imports only what we know to change nothing by being imported."""
    if not isinstance(statement, ast.Import | ast.ImportFrom):
        return False
    names = imported([statement])
    return bool(names) and all(is_ours(n) and "*" not in n and "__future__" not in n for n in names)


def _reflects(code: Sequence[ast.AST]) -> bool:
    for node in nodes(code):
        match node:
            case ast.Name("eval" | "exec") | ast.Call(ast.Name("vars" | "locals"), []):
                return True
            case ast.Attribute(ast.Name("sys"), "modules") | ast.alias("modules"):
                return True
    return not REFLECTION.isdisjoint(identifiers(code))


def _origins(code: Iterable[ast.AST]) -> dict[str, str]:
    """For each name that an import binds, its full dotted name."""
    origins: dict[str, str] = {}
    for node in code:
        if isinstance(node, ast.ImportFrom):
            origins |= {a.asname or a.name: f"{node.module}.{a.name}" for a in node.names}
        elif isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                origins[alias.asname or top] = alias.name if alias.asname else top
    return origins


def _resolved(node: ast.AST, origins: dict[str, str]) -> str:
    match node:
        case ast.Name(name):
            return origins.get(name, name)
        case ast.Attribute(owner, attribute):
            return f"{_resolved(owner, origins)}.{attribute}"
    return ""
