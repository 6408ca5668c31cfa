"""The text of a user's study: which of it a run depends on, and on which line something stands."""

import ast
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from overparam.lab import reach
from overparam.store import syntax
from overparam.store.code import code_digest, digest
from overparam.store.syntax import nodes
from overparam.store.user_code import UserCode, parsed


class RunCode(NamedTuple):
    """The digest of all the code behind a function's runs, and what that code names."""

    digest: str
    named: syntax.Named


class StudySource:
    """A study's own file at `path`. `code` has that, and the user's files that it imports."""

    def __init__(self, name: str, path: Path, code: UserCode) -> None:
        self.name, self.path, self.code, self.tree = name, path, code, parsed(path)
        self._helpers = {file: parsed(file) for file in code.files if file != path}
        self.behind = cache(self._behind)

    def _behind(self, function: str) -> RunCode:
        helpers = list(self._helpers.values())
        own = reach.behind(function, self.name, self.tree, helpers)
        names = [file.name for file in self._helpers]
        ours = _digest_of_ours([own, *([helper] for helper in helpers)])
        found = [syntax.meaning(code := [*own, *helpers]), names, self.code.packages, ours]
        return RunCode(digest(found), syntax.named(code))

    def whole_digest(self) -> str:
        """Identifies all that a drawing or a claim may use."""
        files = [[tree] for tree in (self.tree, *self._helpers.values())]
        return digest([self.code.digest, _digest_of_ours(files)])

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
        for where in (values, [self.tree]):
            if lines := sorted(node.lineno for node in nodes(where) if _spells(node, word)):  # type: ignore[attr-defined]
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


def _digest_of_ours(files: Iterable[Sequence[ast.AST]]) -> str:
    return code_digest(*sorted({name for code in files for name in reach.ours_in(code)}))


def _spells(node: ast.AST, word: object) -> bool:
    match node:
        case ast.Constant(found) | ast.Name(found) | ast.keyword(found) | ast.arg(found):
            return bool(found == word)
    return False
