"""The package today and at earlier commits: what each version gives, and how two differ."""

import ast
import csv
import io
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from overparam.store.code import Code, Place, digest
from overparam.store.locations import ROOT
from overparam.store.runs import SAME_NUMBERS, Run
from overparam.store.syntax import outline
from tools.branches import Position, missed
from tools.samples import LISTED, Sample

FIND_FUNCTION = """
import gc, importlib, pathlib, sys, overparam
catalogs = pathlib.Path(overparam.__path__[0]).glob("*/catalog.py")
[catalog] = (p for p in catalogs if "EXHIBITS" in p.read_text())
importlib.import_module(f"overparam.{catalog.parent.name}.catalog")
found = (each for each in gc.get_objects() if type(each).__name__ == "Experiment")
print(*{each.function for each in found if each.name == sys.argv[1]})
"""


class Version:
    """The package in `root`. `executed` has the branches that its samples have run so far."""

    def __init__(self, name: str, root: Path) -> None:
        self.name, self.root, self.code = name, root, Code(root / "scripts" / "overparam")
        self.executed: set[Position] = set()
        self.references = cache(self._references)

    def equivalents(self) -> set[tuple[str, ...]]:
        """The rows of this version's table of equivalent digests."""
        table = self.root / SAME_NUMBERS.relative_to(ROOT)
        return set(map(tuple, list(csv.reader(table.read_text("utf-8").splitlines()))[1:]))

    def references_of(self, run: Run) -> list[str]:
        """The code behind `run`, under the names that it has in this version."""
        return self.references(run.experiment.name, *run.references)

    def results(self, calls: Sequence[tuple[Run, Sample]]) -> list[dict[str, Any] | str]:
        """The columns, or the error, of each sample of a run's experiment."""
        samples = [
            sample._asdict()
            | {"function": sample.settings is not None and self.references_of(run)[0]}
            for run, sample in calls
        ]
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "samples")).write_bytes(pickle.dumps(samples))
            self._python("-m", "tools.run_samples", str(path))
            results, executed = pickle.loads(path.read_bytes())
        self.executed |= executed
        return results

    def unexecuted(self, places: set[Place]) -> Iterator[tuple[str, str]]:
        """The digest and the description of each part of those definitions that has not run."""
        for module, name in sorted(places):
            path = self.code.file(module)
            assert path is not None
            for statement in self.code.statements((module, name)):
                for part in missed(statement, module, self.executed):
                    where = f"{path.relative_to(self.code.folder)}:{part.line}"
                    label = digest(outline(part.nodes, []))[:8]
                    yield f"{name}-{label}", f"{where}: {part.text[:90]}"

    def _references(self, experiment: str, function: str, *others: str) -> list[str]:
        if not self.code.reached(function):  # It has been moved or renamed since.
            function = self._python("-c", FIND_FUNCTION, experiment).strip()
        return [function, *others] if function else []

    def _python(self, *arguments: str) -> str:
        paths = os.pathsep.join(map(str, [self.root / "scripts", ROOT]))
        done = subprocess.run(
            [sys.executable, "-P", "-B", *arguments],
            cwd=LISTED,  # The samples' optimisers are there, as a user's would be.
            env=os.environ | {"PYTHONPATH": paths, "OMP_NUM_THREADS": "1"},
            capture_output=True,
            text=True,
        )
        if done.returncode:
            sys.exit(f"The code of {self.name} does not run:\n{done.stderr}")
        return done.stdout


class History:
    """The commits behind the working tree, each unpacked into `folder` when first asked for."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.at = folder, cache(self._unpack)

    def __iter__(self) -> Iterator[Version]:
        commits = _git("rev-list", "--abbrev-commit", "HEAD", "--", "scripts").decode().split()
        return map(self.at, commits)

    def _unpack(self, commit: str) -> Version:
        root = Path(tempfile.mkdtemp(dir=self._folder))
        ZipFile(io.BytesIO(_git("archive", "--format=zip", "-0", commit, "scripts"))).extractall(
            root
        )
        return Version(commit, root)


def changed(version: Version, other: Version, run: Run) -> set[Place]:
    """The definitions behind `run` that `other` lacks, or that use a constant which it lacks."""
    code, places = version.code, version.code.reached(*version.references_of(run))
    known = {other.code.definition(p)[0] for p in other.code.reached(*other.references_of(run))}
    found = {place for place in places if code.definition(place)[0] not in known}
    while True:  # A constant is computed on import. It has been tried only where its users have.
        constants = {place for place in found if not _is_function(code.statements(place))}
        users = {place for place in places if constants & set(code.definition(place)[1])}
        if users <= found:
            return found
        found |= users


def _is_function(statements: list[ast.AST]) -> bool:
    return all(isinstance(each, ast.FunctionDef | ast.ClassDef) for each in statements)


def _git(*arguments: str) -> bytes:
    done = subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True)
    if done.returncode:
        sys.exit(f"The earlier code is read from git, which says: {done.stderr.decode()}")
    return done.stdout
