"""The text of a user's study: which of it a run depends on, and on which line something stands."""

import ast
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from overparam.lab.keys.user_code import UserCode, parsed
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
        own = reach.behind(function, self.name, self.tree, helpers)
        names = [file.name for file in self._helpers]
        ours = _digest_of_ours([own, *([helper] for helper in helpers)])
        found = [syntax.meaning(code := [*own, *helpers]), names, self.code.packages, ours]
        return digest(found), syntax.strings(code)

    def whole_digest(self) -> str:
        """Identifies all that a drawing or a claim may use."""
        files = [[tree] for tree in (self.tree, *self._helpers.values())]
        return digest([self.code.digest, _digest_of_ours(files)])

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


def _digest_of_ours(files: Iterable[Sequence[ast.AST]]) -> str:
    """Identifies the code of this package that some files use."""
    used = {name for code in files for name in syntax.imports_used(code)}
    return code_digest(*sorted(name for name in used if name.startswith("overparam.")))


def _lines(code: Iterable[ast.AST], word: object) -> list[int]:
    lines = []
    for node in nodes(code):
        match node:
            case ast.Constant(found) | ast.Name(found) | ast.keyword(found) | ast.arg(found):
                lines += [node.lineno] if found == word else []
    return sorted(lines)
