"""Finds a misspelt argument of an optimiser.

A constructor with **kwargs would take `momentun` in silence, and train with its default momentum.
"""

import inspect
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from types import CodeType
from typing import Any

NEAR = 0.75  # The similarity, by difflib's measure, from which a name is a near miss.


def near_misses(kind: type, arguments: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each of the `arguments` that the class knows nothing of, with the real one that is near it.

    A class knows the names in its constructors' signatures, and those that its code holds as text,
    as in kwargs.get("momentum").
    """
    real, known = set[str](), set[str]()
    for base in kind.__mro__:
        for name, method in vars(base).items():
            if not inspect.isfunction(method):
                continue
            texts = set(_texts(inspect.unwrap(method).__code__))
            known |= texts
            if name == "__init__":
                real |= texts | {
                    parameter.name
                    for parameter in list(inspect.signature(method).parameters.values())[2:]
                    if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
                }
    for typed in arguments:
        if typed not in real | known:
            swapped = [name for name in sorted(real) if sorted(name) == sorted(typed.lower())]
            for meant in swapped[:1] or get_close_matches(typed.lower(), real, 1, NEAR):
                yield typed, meant


def _texts(constant: Any) -> Iterator[str]:
    """The strings among compiled code's constants that could name an argument."""
    if isinstance(constant, str) and constant.isidentifier():
        yield constant
    elif isinstance(constant, CodeType):
        yield from _texts(constant.co_consts)
    elif isinstance(constant, tuple | frozenset):
        for item in constant:
            yield from _texts(item)
