"""The text of a user's study: which of it a run depends on, and on which line something stands."""

import ast
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from symtable import Function, symtable

from overparam.lab.keys.user_code import UserCode, meaning, parsed
from overparam.settings.general import SCALES
from overparam.settings.merge import shipped
from overparam.store import reach, syntax
from overparam.store.code import code_digest, digest
from overparam.store.syntax import nodes


class StudySource:
    """A study's own file at `path`. `code` has that, and the user's files that it imports."""

    def __init__(self, name: str, path: Path, code: UserCode) -> None:
        self.name, self.path, self.code, self.tree = name, path, code, parsed(path)
        self._helpers = {file: parsed(file) for file in code.files if file != path}
        self.behind = cache(self._behind)

    def _behind(self, function: str) -> tuple[str, set[str]]:
        """The digest of all the code behind a function's runs, and the strings in that code."""
        helpers = list(self._helpers.values())
        own = _reached(function, self.name, self.tree, helpers)
        names = [file.name for file in self._helpers]
        ours = _digest_of_ours([own, *([helper] for helper in helpers)])
        found = [meaning(code := [*own, *helpers]), names, self.code.packages, ours]
        return digest(found), syntax.strings(code)

    def find(self, word: object, *, keyword: str = "", last: bool = False) -> str:
        """The place of a string or a name: as the value of `keyword` if it is, or else anywhere."""
        keywords = (node for node in ast.walk(self.tree) if isinstance(node, ast.keyword))
        values = [node.value for node in keywords if node.arg == keyword]
        lines = _lines(values, word) or _lines([self.tree], word) or [v.lineno for v in values[:1]]
        return f"{self.path}, line {lines[-1 if last else 0]}" if lines else str(self.path)

    def axis(self, name: str) -> str:
        """The place where a grid gives an argument its values."""
        calls = (node for node in ast.walk(self.tree) if isinstance(node, ast.Call))
        lines = _lines((call for call in calls if ast.unparse(call.func).endswith("grid")), name)
        return f"{self.path}, line {lines[0]}" if lines else self.find(name)


def whole_digest(code: UserCode) -> str:
    """Identifies all that a drawing, a claim or an optimiser in that code may use."""
    return digest([code.digest, _digest_of_ours([parsed(file)] for file in code.files)])


def _digest_of_ours(files: Iterable[Sequence[ast.AST]]) -> str:
    """Identifies what some files use of this package: its code, and the settings of its runs."""
    used = set[str]()
    for code in files:
        syntax.outline(list(code), names := ["*"], exact=True)
        origins = syntax.origins(code)
        used.update(full for name in names for full in syntax.full_names(name, origins))
    found = code_digest(*sorted(name for name in used if name.startswith("overparam.")))
    return digest([found, *map(shipped, SCALES)]) if "overparam.run" in used else found


def _reached(
    function: str, study: str, tree: ast.Module, helpers: list[ast.Module]
) -> list[ast.AST]:
    """The code of a study's file that a run of `function` depends on."""
    module = reach.Module(study, tree)
    kept = {statement: module.effects(statement) for statement in module.statements}
    code: list[ast.AST] = []
    while True:
        names = {function}.union(*map(_mentioned, code))
        kept |= {each: [each] for name in names for each in module.definitions.get(name, ())}
        if code == (code := [part for parts in kept.values() for part in parts]):
            break
    imports = {name.partition(".")[0] for name in syntax.imported([tree, *helpers])}
    imports_by_name = {*reach.IMPORTERS, "resolve_name"} & syntax.identifiers([*code, *helpers])
    is_opaque = study in imports or imports_by_name or reach.reflects([*code, *helpers])
    return list(tree.body) if is_opaque else code


@cache
def _mentioned(node: ast.AST) -> set[str]:
    """The names in some code that may be the file's own, as opposed to a function's locals."""
    found, scopes = set[str](), [symtable(ast.unparse(node), "study", "exec")]
    for s in scopes:
        found.update(s.get_globals() if isinstance(s, Function) else s.get_identifiers())
        scopes += s.get_children()
    return found


def _lines(code: Iterable[ast.AST], word: object) -> list[int]:
    lines = []
    for node in nodes(code):
        match node:
            case ast.Constant(found) | ast.Name(found) | ast.keyword(found) | ast.arg(found):
                lines += [node.lineno] if found == word else []
    return sorted(lines)
