"""The digest of code."""

import ast
import sys

import pytest

from overparam import lab
from overparam.planning.plan import Plan
from overparam.store.code import Code, digest, outline
from overparam.store.locations import PACKAGE
from project import OTHER_SEEDS

SOURCE = '''
def f(x: int, *, scale=2) -> str:
    """Words."""
    return f"{x * scale:>{x}.2f} and {x!r}"
'''


def source_digest(source):
    return digest(outline(ast.parse(source), []))


def test_the_digest_is_the_one_that_every_python_gives():
    assert source_digest(SOURCE) == "99d899fe244d49fd"


@pytest.mark.parametrize(
    ("old", "new"),
    [("Words.", "Other words."), (": int", ": float"), ("=2", " = (2)"), ('!r}"', '!r}"  # Why.')],
)
def test_wording_is_not_in_the_digest(old, new):
    assert source_digest(SOURCE.replace(old, new)) == source_digest(SOURCE)


@pytest.mark.parametrize(
    ("old", "new"),
    [("=2", "=2.0"), ("=2", "=None"), ("x * ", "x + "), (".2f", ".3f"), ("!r", "!s"), (" *,", "")],
)
def test_meaning_is_in_the_digest(old, new):
    assert source_digest(SOURCE.replace(old, new)) != source_digest(SOURCE)


def test_keys_follow_the_code_that_runs_and_no_other(project):
    keys = "from overparam.planning.plan import Plan; print(*Plan({}).job_of(''))"
    command = ["env", "PYTHONPATH=scripts", sys.executable, "-c", keys]
    project.reword("numerics/arguments.py")
    project.append("numerics/arguments.py", "def unused():\n    return 1")
    assert project.run(command).split() == list(Plan({}).job_of(""))
    project.wrap(*OTHER_SEEDS)
    assert project.run(command).split() != list(Plan({}).job_of(""))


@pytest.mark.parametrize("name", lab.__all__)
def test_a_key_finds_each_of_labs_names_where_python_does(name):
    assert (getattr(lab, name).__module__, name) in Code(PACKAGE).reached(f"overparam.lab.{name}")


def test_a_key_follows_load_into_its_module():
    assert ("overparam.reporting.loading", "rows_of") in Code(PACKAGE).reached("overparam.load")


def test_packages_hold_no_logic_that_keys_would_miss():
    """`lab` and `overparam.load` import on demand. The tests above show that keys follow them."""
    for path in set(PACKAGE.glob("*/**/__init__.py")) - {PACKAGE / "lab/__init__.py"}:
        for node in ast.parse(path.read_text()).body:
            dunder = isinstance(node, ast.Assign) and node.targets[0].id.startswith("__")
            assert dunder or isinstance(node, ast.ImportFrom | ast.Expr), path
