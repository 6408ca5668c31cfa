"""Which branches of the code have run.

coverage.py counts lines, and so takes `a if c else b` for executed when only `a` was. Here each
statement, each arm of a conditional and each body of a lambda or a comprehension counts by itself.
"""

import ast
import sys
from collections.abc import Callable, Container, Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any, NamedTuple

Position = tuple[str, int, int, str]  # A module, a line, a column, and the kind of code there.
CONDITIONAL = {  # The fields of an expression that may not be evaluated when it is.
    ast.IfExp: ("body", "orelse"),
    ast.Lambda: ("body",),
    ast.GeneratorExp: ("elt",),
    ast.ListComp: ("elt",),
    ast.SetComp: ("elt",),
    ast.DictComp: ("value",),
}
NO_ELSE = "else"


class Missed(NamedTuple):
    """Consecutive code that did not run, or an `if` whose condition was never false."""

    nodes: Sequence[ast.AST]
    line: int
    text: str


def record_branches() -> set[Position]:
    """The set that the package's modules, if imported from now on, add to as they run."""
    executed: set[Position] = set()

    class Loader(SourceFileLoader):
        def get_code(self, fullname: str) -> CodeType:
            tree = ast.parse(self.get_data(self.path))
            _add_probes(tree, fullname)
            return compile(ast.fix_missing_locations(tree), self.path, "exec")

        def exec_module(self, module: ModuleType) -> None:
            vars(module)["__executed__"] = executed.add
            super().exec_module(module)

    class Finder:
        @staticmethod
        def find_spec(name: str, path: Any, target: Any = None) -> ModuleSpec | None:
            spec = PathFinder.find_spec(name, path) if name.startswith("overparam.") else None
            if spec and spec.origin:
                spec.loader = Loader(name, spec.origin)
            return spec

    sys.meta_path.insert(0, Finder)
    return executed


def missed(node: ast.AST, module: str, executed: Container[Position]) -> Iterator[Missed]:
    """What did not run inside `node`, apart from code that only reports or stops."""

    def ran(part: Any, kind: str = "") -> bool:
        return _position(part, module, kind) in executed

    if _gives_no_number(node):
        return
    skipped = [part for part in _conditional_parts(node) if not ran(part)]
    yield from (Missed([part], part.lineno, ast.unparse(part)) for part in skipped)
    for block in _blocks(node):
        rest = [statement for statement in block if not ran(statement)]
        if rest and isinstance(rest[-1], ast.Raise):
            skipped += rest
        elif rest := [statement for statement in rest if not _gives_no_number(statement)]:
            skipped += rest
            yield Missed(rest, rest[0].lineno, ast.unparse(rest[0]).splitlines()[0])
    if isinstance(node, ast.If) and not node.orelse and not ran(node, NO_ELSE):
        yield Missed([node.test], node.lineno, f"the case that {ast.unparse(node.test)} is false")
    for child in ast.iter_child_nodes(node):
        if child not in skipped:
            yield from missed(child, module, executed)


def _add_probes(tree: ast.AST, module: str) -> None:
    def probe(node: ast.AST, kind: str = "") -> ast.expr:
        return ast.parse(f"__executed__({_position(node, module, kind)})", mode="eval").body

    for node in list(ast.walk(tree)):
        for part in _conditional_parts(node):
            _replace(node, part, lambda part: ast.BoolOp(ast.Or(), [probe(part), part]))
        for block in _blocks(node):
            block[:] = [new for old in block for new in (ast.Expr(probe(old)), old)]
        if isinstance(node, ast.If) and not node.orelse:
            node.orelse = [ast.Expr(probe(node, NO_ELSE))]


def _replace(parent: ast.AST, child: ast.AST, wrap: Callable[[Any], ast.AST]) -> None:
    for name, value in ast.iter_fields(parent):
        if value is child:
            setattr(parent, name, wrap(child))
        elif isinstance(value, list) and child in value:
            value[value.index(child)] = wrap(child)


def _conditional_parts(node: ast.AST) -> list[Any]:
    if isinstance(node, ast.BoolOp):
        return node.values[1:]
    return [getattr(node, name) for name in CONDITIONAL.get(type(node), ())]


def _blocks(node: ast.AST) -> list[list[ast.stmt]]:
    """The lists of statements in `node`. Those of a module or a class run when it is imported."""
    if isinstance(node, ast.Module | ast.ClassDef):
        return []
    fields = (getattr(node, name, None) for name in ("body", "orelse", "finalbody"))
    return [field for field in fields if isinstance(field, list) and field]


def _position(node: Any, module: str, kind: str) -> Position:
    return module, node.lineno, node.col_offset, kind or type(node).__name__


def _gives_no_number(node: ast.AST) -> bool:
    match node:
        case ast.Raise() | ast.Assert() | ast.Pass() | ast.Expr(ast.Constant()):
            return True
        case ast.Expr(ast.Call(ast.Name("print" | "require"))) | ast.If(ast.Name("TYPE_CHECKING")):
            return True
    return False
