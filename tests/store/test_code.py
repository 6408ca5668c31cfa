"""The digest of code."""

import ast

import pytest

from overparam.store.code import PACKAGE, source_digest

SOURCE = '''
def f(x: int, *, scale=2) -> str:
    """Words."""
    return f"{x * scale:>{x}.2f} and {x!r}"
'''


def test_the_digest_is_the_one_that_every_python_gives():
    assert source_digest(SOURCE)[0] == "5360bddc6ba2a0cb"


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


def test_packages_hold_no_logic_that_keys_would_miss():
    for path in PACKAGE.rglob("__init__.py"):
        for node in ast.parse(path.read_text()).body:
            dunder = isinstance(node, ast.Assign) and node.targets[0].id.startswith("__")
            assert dunder or isinstance(node, ast.ImportFrom | ast.Expr), path
