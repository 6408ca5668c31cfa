"""Refuses a misspelt argument of a user's optimiser, before anything is trained.

A constructor with **kwargs would take `momentun` in silence, and train with its default momentum.
"""

import inspect
import sys
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from difflib import get_close_matches
from types import CodeType
from typing import Any

from overparam.errors import UserError
from overparam.planning.plan import Plan
from overparam.studies.chapter_6.plugins import load_class

BLOCKS = ("cubic_cnn", "image_classifiers")
NEAR = 0.75  # The similarity, by difflib's measure, from which a name is a near miss.


def refuse_misspelt_arguments(plan: Plan) -> None:
    """Checks each optimiser that the settings or their sweep add. Only those cost an import."""
    points = [plan.settings]
    if any("optimizers" in key.split(".") for key in plan.settings.sweep.over):
        points += [part.plan.settings for part in plan.parts("sweep")]
    added = {
        (f"{block}.optimizers.{name}", entry["class"], tuple(sorted(entry.keys() - {"class"})))
        for settings in points
        for block in BLOCKS
        for name, entry in getattr(settings, block).optimizers.items()
    }
    for setting, name, arguments in sorted(added):
        try:
            with redirect_stdout(sys.stderr):  # Snakemake's own output may be a graph.
                kind = load_class(name)
        except (UserError, ImportError, SystemExit):  # Its job reports that, and the others go on.
            continue
        for typed, meant in near_misses(kind, arguments):
            raise UserError(f"{setting}: {name} has no argument {typed}. Did you mean {meant}?")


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
