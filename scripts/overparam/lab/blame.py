"""Turns an exception in a user's study into a message with its file and line."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from overparam.errors import OptimizerError, UserError, located


@contextmanager
def blaming(culprit: object, doing: str) -> Iterator[None]:
    """`culprit`, a function or a place, is named if the error passed through no line of theirs."""
    try:
        yield
    except OptimizerError as error:
        raise UserError(f"{error} ({doing})") from error
    except UserError:
        raise
    except (Exception, SystemExit) as error:  # The code is the user's, and may raise anything.
        if code := getattr(culprit, "__code__", None):
            culprit = f"{Path(code.co_filename)}, line {code.co_firstlineno}"
        raise UserError(f"{located(error, str(culprit))} ({doing})") from error
