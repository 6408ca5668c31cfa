"""What Tables 6.1 and 6.2 share: the paper's columns, and the note on a user's optimisers."""

from collections.abc import Sequence

import pandas as pd

from overparam.drawing import style
from overparam.drawing.optimizers import is_users
from overparam.drawing.tables import Cell

PAPER = "Paper"  # The heading of the columns that `style.paper_columns` removes.


def yours_note(frame: pd.DataFrame) -> str:
    if has_users(frame) and style.current().mark_yours:
        return (
            " Optimisers marked (yours) are the user's, and no verdict on the paper rests on them."
        )
    return ""


def has_users(frame: pd.DataFrame) -> bool:
    return any(is_users(run) for _, run in frame.iterrows())


def as_printed(value: float, digits: str) -> str:
    return "-" if pd.isna(value) else format(value, digits)


def without_unwanted_columns(lines: Sequence[list[Cell]]) -> list[list[Cell]]:
    """The header and the rows, with the paper's columns only if the style keeps them."""
    kept = [style.current().paper_columns or heading != PAPER for heading in lines[0]]
    return [[cell for cell, keep in zip(line, kept, strict=True) if keep] for line in lines]
