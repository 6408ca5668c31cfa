"""Turns an exception in a user's study into a message with its file and line."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

import pandas as pd

from overparam.errors import OptimizerError, UserError, located
from overparam.lab.state.randomness import seeded


@contextmanager
def blaming(culprit: object, doing: str, columns: Collection[str] = ()) -> Iterator[None]:
    """Reports an error with the user's file and line, or else with those of `culprit`.

    `columns` are those of the rows that the code was given, for a hint at a misspelt one.
    """
    try:
        yield
    except OptimizerError as error:
        raise UserError(f"{error} ({doing})") from error
    except UserError:
        raise
    except (Exception, SystemExit) as error:  # The code is the user's, and may raise anything.
        if code := getattr(culprit, "__code__", None):
            culprit = f"{Path(code.co_filename)}, line {code.co_firstlineno}"
        words = re.findall(r"""(?:^|['"`]|found: )(\w+)(?:['"`]|$)""", str(error))
        unknown = (word for word in words if word not in columns)
        near = [name for word in unknown for name in get_close_matches(word, columns, 1, 0.8)]
        hint = f" Did you mean the column {near[0]}?" if near else ""
        raise UserError(f"{located(error, str(culprit))} ({doing}){hint and '.'}{hint}") from error


@contextmanager
def showing(culprit: object, doing: str, rows: pd.DataFrame) -> Iterator[None]:
    """Seeds a call of the user's that draws or judges `rows`, and gives its errors a line."""
    with seeded("show"), blaming(culprit, doing, list(rows.columns)):
        yield
