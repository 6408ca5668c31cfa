"""The text of a user's study: which of it a run depends on, and on which line something stands."""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path

from overparam.store import sources
from overparam.store.code import code_digest, digest, syntax_digest
from overparam.store.locations import PACKAGE


class StudySource:
    """A study's own file at `path`, and the user's other files, `helpers`, that it imports."""

    def __init__(self, path: Path, helpers: Iterable[Path]) -> None:
        self.path, self.tree = path, ast.parse(sources.source(path))
        self._helpers = [ast.parse(sources.source(helper)) for helper in helpers]

    def behind(self, function: str) -> list[ast.AST]:
        """The code that a function may run: what it reaches in the study's file, and all helpers.

        A statement that is more than a definition, such as a loop, always counts.
        """
        definitions = [(_defined(statement), statement) for statement in self.tree.body]
        names, count = {function}, 0
        while count < len(names):
            count = len(names)
            reached = [each for defined, each in definitions if defined is None or defined & names]
            names |= {node.id for node in _nodes(reached) if isinstance(node, ast.Name)}
        return [*reached, *self._helpers]

    def digest(self, function: str) -> str:
        """Identifies that code without its wording, and all that it uses of this package."""
        code = self.behind(function)
        return digest([syntax_digest(code), code_digest(*_ours(code))])

    def whole_digest(self) -> str:
        """Identifies the study and its helpers with all their strings, which a figure may show."""
        return digest(sorted(map(ast.dump, (self.tree, *self._helpers))))

    def words_behind(self, function: str) -> set[str]:
        """Every string and keyword in that code. Most columns of its rows are among them."""
        words = set()
        for node in _nodes(self.behind(function)):
            match node:
                case ast.Constant(str(word)) | ast.keyword(str(word)) | ast.arg(word):
                    words.add(word)
        return words

    def composes_words(self, function: str) -> bool:
        """Whether that code has an f-string, and so may name a column in a way that we miss."""
        return any(isinstance(node, ast.JoinedStr) for node in _nodes(self.behind(function)))

    def columns_read(self, function: object) -> dict[str, int]:
        """The columns that a function plainly takes from its first argument, with their lines."""
        code = getattr(function, "__code__", None)
        if not code or Path(code.co_filename) != self.path or not code.co_argcount:
            return {}
        rows = code.co_varnames[0]
        candidates = [
            node
            for node in ast.walk(self.tree)
            if isinstance(node, ast.FunctionDef | ast.Lambda) and node.lineno == code.co_firstlineno
        ]
        if len(candidates) != 1 or _changes(candidates[0], rows):
            return {}
        return {
            node.value: node.lineno
            for node in _column_names(candidates[0], rows)
            if isinstance(node, ast.Constant) and isinstance(node.value, str)
        }

    def at(self, line: int) -> str:
        """A place, for a message."""
        return f"{self.path}, line {line}"

    def find(self, word: object, *, keyword: str = "", last: bool = False) -> str:
        """The place of a string or a name: as the value of `keyword` if it is, or else anywhere."""
        values = [
            n.value
            for n in ast.walk(self.tree)
            if getattr(n, "arg", None) == keyword and isinstance(n, ast.keyword)
        ]
        for nodes in (values, [self.tree]):
            if lines := sorted(node.lineno for node in _nodes(nodes) if _spells(node, word)):  # type: ignore[attr-defined]
                return self.at(lines[-1 if last else 0])
        return self.at(values[0].lineno) if values else str(self.path)

    def axis(self, name: str) -> str:
        """The place where a grid gives an argument its values."""
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("grid"):
                for keyword in node.keywords:
                    if keyword.arg == name:
                        return self.at(keyword.lineno)
        return self.find(name)


def _nodes(trees: Iterable[ast.AST]) -> Iterator[ast.AST]:
    return (node for tree in trees for node in ast.walk(tree))


def _spells(node: ast.AST, word: object) -> bool:
    match node:
        case ast.Constant(found) | ast.Name(found) | ast.keyword(found) | ast.arg(found):
            return bool(found == word)
    return False


def _defined(statement: ast.stmt) -> set[str] | None:
    """The names that a statement defines, or None if it may do more than that."""
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return {name}
        case ast.AugAssign(ast.Name(name)):
            return {name}
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("CLAIMS" | "EXHIBITS" as name)))):
            return {name}
        case ast.Expr(ast.Constant()):
            return set()
        case ast.Import(aliases) | ast.ImportFrom(_, aliases) if aliases[0].name != "*":
            return {(alias.asname or alias.name).partition(".")[0] for alias in aliases}
    return None


def _ours(code: list[ast.AST]) -> list[str]:
    """The dotted names in this package that the code uses."""
    imported, used = dict[str, str](), set[str]()
    for node in _nodes(code):
        if isinstance(node, ast.ImportFrom):
            imported |= {a.asname or a.name: f"{node.module}.{a.name}" for a in node.names}
        elif isinstance(node, ast.Import):
            imported |= {
                a.asname or PACKAGE.name: a.name if a.asname else PACKAGE.name
                for a in node.names
                if a.name.startswith(PACKAGE.name)
            }
    for node in _nodes(code):
        if isinstance(node, ast.Name | ast.Attribute):
            first, dot, rest = ast.unparse(node).partition(".")
            if first in imported:
                used.add(imported[first] + dot + rest)
    return sorted(name for name in used if name.startswith(f"{PACKAGE.name}."))


def _changes(function: ast.AST, rows: str) -> bool:
    """Whether the function may give `rows` other columns."""
    for node in ast.walk(function):
        match node:
            case ast.Name(name, ast.Store()) | ast.Subscript(ast.Name(name), _, ast.Store()):
                if name == rows:
                    return True
            case ast.Attribute(_, "loc" | "insert") | ast.keyword("inplace"):
                return True
    return False


def _column_names(function: ast.AST, rows: str) -> Iterator[ast.expr]:
    """What stands for `column` in rows[column], and in seaborn's plot(rows, x=column)."""
    for node in ast.walk(function):
        match node:
            case ast.Subscript(ast.Name(name), column) if name == rows:
                yield column
            case ast.Call(_, arguments, keywords):
                data = [*arguments[:1], *(k.value for k in keywords if k.arg == "data")]
                if any(isinstance(given, ast.Name) and given.id == rows for given in data):
                    yield from (k.value for k in keywords if k.arg in ("x", "y", "hue", "style"))
