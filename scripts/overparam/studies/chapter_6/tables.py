"""What Tables 6.1 and 6.2 share: the note on a user's optimisers."""

import pandas as pd

from overparam.drawing import style
from overparam.drawing.optimizers import is_users


def yours_note(frame: pd.DataFrame) -> str:
    if has_users(frame) and style.current().mark_yours:
        return (
            " Optimisers marked (yours) are the user's, and no verdict on the paper rests on them."
        )
    return ""


def has_users(frame: pd.DataFrame) -> bool:
    return any(is_users(run) for _, run in frame.iterrows())
