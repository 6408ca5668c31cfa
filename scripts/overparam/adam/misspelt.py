"""Finds a misspelt argument of an optimiser.

A constructor with **kwargs would take `momentun` in silence, and train with its default momentum.
"""

import inspect
import sys
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from types import CodeType
from typing import Any

NEAR = 0.75  # The similarity, by difflib's measure, from which a name is a near miss.


def check_arguments(
    kind: type, arguments: Iterable[str], name: str, error: type[Exception] = ValueError
) -> None:
    """Refuses an unknown argument that is near a real one, and warns of any other unknown one.

    A class knows the names in its constructors' signatures, and those that its code holds as text,
    as in kwargs.get("momentum").
    """
    real, known = set[str](), set[str]()
    for base in kind.__mro__:
        for attribute, method in vars(base).items():
            if not inspect.isfunction(method):
                continue
            texts = set(_texts(inspect.unwrap(method).__code__))
            known |= texts
            if attribute == "__init__":
                real |= texts | {
                    parameter.name
                    for parameter in list(inspect.signature(method).parameters.values())[2:]
                    if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
                }
    for typed in (typed for typed in arguments if typed not in real | known):
        swapped = [each for each in sorted(real) if sorted(each) == sorted(typed.lower())]
        for meant in swapped[:1] or get_close_matches(typed.lower(), real, 1, NEAR):
            raise error(f"{name} has no argument {typed}. Did you mean {meant}?")
        print(f"Warning: {name} names no argument {typed}, and may ignore it.", file=sys.stderr)


def _texts(constant: Any) -> Iterator[str]:
    """The strings among compiled code's constants that could name an argument."""
    if isinstance(constant, str) and constant.isidentifier():
        yield constant
    elif isinstance(constant, CodeType):
        yield from _texts(constant.co_consts)
    elif isinstance(constant, tuple | frozenset):
        for item in constant:
            yield from _texts(item)
