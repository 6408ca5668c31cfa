"""Which code of a study's file can decide a run's numbers.

A statement is left out if executing it only binds names, and no code that is kept mentions one of
them. Of a statement that does more, at least the calls that may have an effect are kept.
"""

import ast
from collections import Counter
from collections.abc import Sequence
from functools import cache
from symtable import Function, symtable

from overparam.store.installed import is_ours
from overparam.store.syntax import identifiers, imported, nodes, origins, resolved

DECLARATIONS = {"EXHIBITS", "CLAIMS", "INPUTS"}
# Calls that only make a value.
PURE = {
    *(f"overparam.lab.{name}" for name in ("Exhibit", "Claim", "Control", "Estimate", "grid")),
    *(f"overparam.lab.{name}" for name in ("above", "below", "at_most", "instead", "shuffled")),
    *(f"numpy.{name}" for name in ("arange", "array", "geomspace", "linspace", "logspace")),
    *(f"{m}.{name}" for m in ("math", "numpy") for name in ("exp", "log", "log2", "log10", "sqrt")),
    *("overparam.lab.palette", "functools.partial", "itertools.product", "pathlib.Path"),
    *("dict", "enumerate", "float", "int", "len", "list", "range", "round", "str", "tuple", "zip"),
}
PURE_METHODS = {"tolist", "items", "keys", "values", "format"}
DECLARING = {f"{name}.{method}" for name in DECLARATIONS for method in ("append", "extend")}
# With these, code can reach a definition without mentioning it.
REFLECTION = {"globals", "__globals__", "f_globals", "__import__", "import_module", "getmodule"}
REFLECTION |= {"resolve_name", "get_type_hints"}


def behind(function: str, study: str, tree: ast.Module, helpers: list[ast.Module]) -> list[ast.AST]:
    """The code of the study's file that a run of `function` depends on."""
    statements, pure = [s for s in tree.body if not _is_for_scripts(s)], _pure_functions(tree)
    kept = {statement: list(_effects(statement, pure)) for statement in statements}
    code: list[ast.AST] = []
    while True:
        names = {function}.union(*map(_mentioned, code))
        kept |= {each: [each] for each in statements if _bound(each) & names}
        if code == (code := [part for parts in kept.values() for part in parts]):
            break
    imports_itself = study in {name.partition(".")[0] for name in imported([tree, *helpers])}
    return list(tree.body) if imports_itself or _reflects([*code, *helpers]) else code


def _effects(node: ast.AST, pure: set[str]) -> list[ast.AST]:
    """The pieces of some code whose execution may do more than make a value or bind a name."""
    parts = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.FunctionDef | ast.Lambda):  # Its body runs only if it is called.
        parts = [node.args, *filter(None, [getattr(node, "returns", None)])]
    inner = [effect for part in parts for effect in _effects(part, pure)]
    match node:
        case ast.Call(called):
            is_plain = ast.unparse(called) in pure or getattr(called, "attr", "") in PURE_METHODS
        case ast.Import() | ast.ImportFrom():  # Our own dependencies change nothing on import.
            names = imported([node])
            is_plain = all(is_ours(n) and "*" not in n and "__" not in n for n in names or ["*"])
        case ast.Assign(targets):
            is_plain = not any(isinstance(n, ast.Attribute | ast.Subscript) for n in nodes(targets))
        case ast.Subscript(ast.Attribute(_, "environ")):  # A worker's import needs the variable.
            is_plain = False
        case ast.AugAssign(ast.Name(name)):
            is_plain = name in DECLARATIONS
        case ast.FunctionDef(decorator_list=[]) | ast.AnnAssign(ast.Name()) | ast.Expr():
            is_plain = True
        case ast.For() | ast.Return() | ast.IfExp() | ast.BoolOp():
            is_plain = not inner  # It decides whether, and how often, the effects inside it happen.
        case ast.GeneratorExp() | ast.ListComp() | ast.SetComp() | ast.DictComp():
            is_plain = not inner
        case _:
            is_plain = not isinstance(node, ast.stmt | ast.NamedExpr)
    return inner if is_plain else [node]


def _pure_functions(tree: ast.Module) -> set[str]:
    """The functions that only make a value, as the file spells them. Its own may be among them."""
    bindings = Counter(name for statement in tree.body for name in _bound(statement))
    pure, known = set(DECLARING), origins(tree.body)
    for function in (node.func for node in ast.walk(tree) if isinstance(node, ast.Call)):
        first = (spelling := ast.unparse(function)).partition(".")[0]
        if bindings[first] == (first in known) and resolved(function, known) in PURE:
            pure.add(spelling)
    for each in tree.body:
        if not isinstance(each, ast.FunctionDef) or bindings[each.name] > 1:
            continue
        if not any(_effects(part, pure) for part in (each, *each.body)):
            pure.add(each.name)
    return pure


@cache
def _mentioned(node: ast.AST) -> set[str]:
    """The names in some code that may be the file's own, as opposed to a function's locals."""
    found, scopes = set[str](), [symtable(ast.unparse(node), "study", "exec")]
    for s in scopes:
        found.update(s.get_globals() if isinstance(s, Function) else s.get_identifiers())
        scopes += s.get_children()
    return found


@cache
def _bound(statement: ast.stmt) -> set[str]:
    """The names that a statement may bind in the file, and the declarations that it may add to."""
    symbols = symtable(ast.unparse(statement), "study", "exec").get_symbols()
    bound = {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}
    return bound | (_mentioned(statement) & DECLARATIONS)


def _is_for_scripts(statement: ast.stmt) -> bool:
    is_plain_if = isinstance(statement, ast.If) and not statement.orelse
    return is_plain_if and ast.unparse(statement).startswith("if __name__ == '__main__':")


def _reflects(code: Sequence[ast.AST]) -> bool:
    for node in nodes(code):
        match node:
            case ast.Name("eval" | "exec") | ast.Call(ast.Name("vars" | "locals"), []):
                return True
            case ast.Attribute(ast.Name("sys"), "modules") | ast.alias("modules"):
                return True
    return not REFLECTION.isdisjoint(identifiers(code))
