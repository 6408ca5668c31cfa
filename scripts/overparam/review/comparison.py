"""Sets verdicts beside the recorded ones, and beside those under other choices."""

from typing import Any

import numpy as np
import pandas as pd

from overparam.drawing.caveats import in_words
from overparam.review.claims import NOT_TESTED, REPRODUCED

DEFAULT = "our defaults"  # As the test of robustness names them.
RECORDED_COLUMNS = ["verdict", "value", "low", "high", "scale", "reduced", "runs_digest"]
SIZE, SETTINGS = "size", "settings"
CLOSE = 0.05  # Two statistics agree within this share, even where their intervals do not meet.


def beside_recorded(claims: pd.DataFrame, recorded: pd.DataFrame) -> pd.DataFrame:
    """Adds the `recorded_` columns, and `agrees`: null where either side has no statistic.

    `explained_by` says how the runs differ from the recorded ones, and is empty if they do not.
    """
    theirs = recorded.set_index("claim")[RECORDED_COLUMNS].add_prefix("recorded_")
    both = claims.join(theirs, on="claim")
    meet = (both["low"] <= both["recorded_high"]) & (both["recorded_low"] <= both["high"])
    close = (both["value"] - both["recorded_value"]).abs() <= CLOSE * both["recorded_value"].abs()
    known = both["value"].notna() & both["recorded_value"].notna()
    other_runs = both["runs_digest"] != both["recorded_runs_digest"]
    smaller = (both["reduced"] != "") & (both["reduced"] != both["recorded_reduced"])
    return both.assign(
        agrees=(meet | close).astype("boolean").where(known),
        explained_by=np.select([other_runs & smaller, other_runs], [SIZE, SETTINGS], ""),
    )


def with_choices(claims: pd.DataFrame, tries: pd.DataFrame | None, origin: str) -> pd.DataFrame:
    """Adds the counts of the settings that were tried, and those that change the verdict.

    `tries` has one row per claim and choice, with our defaults first. `origin` is "recorded" or
    "this run". The claim's own settings count as one, and an untested claim has none.
    """
    tested: dict[Any, pd.DataFrame] = {}
    if tries is not None:
        tested = dict(iter(tries[tries["verdict"] != NOT_TESTED].groupby("claim")))
    rows = [_choices(claim, tested.get(claim["claim"]), origin) for _, claim in claims.iterrows()]
    names = ["choices_tried", "choices_holding", "choices_flipping", "choices_size"]
    return claims.join(pd.DataFrame(rows, columns=names, index=claims.index))


def _choices(
    claim: pd.Series, tries: pd.DataFrame | None, origin: str
) -> tuple[int, int, str, str]:
    verdict = claim["verdict"]
    if verdict == NOT_TESTED:
        return 0, 0, "", ""
    others: dict[str, str] = {}
    where = ""
    if tries is not None and not claim["by_user"]:
        others, where = _others(claim, tries, origin)
    flips = {name: found for name, found in others.items() if found != verdict}
    if claim["earlier_choice"]:  # It changed the recorded verdict, whatever this run's is.
        name = f"earlier, {claim['earlier_choice']}"
        others[name] = flips[name] = claim["earlier_verdict"]
    holding = [verdict, *others.values()].count(REPRODUCED)
    return 1 + len(others), holding, "; ".join(map(": ".join, flips.items())), where


def _others(claim: pd.Series, tries: pd.DataFrame, origin: str) -> tuple[dict[str, str], str]:
    """The other choices' verdicts, and a sentence on their size.

    Where our defaults at that size give another verdict than the claim has, the size is the cause.
    A choice then counts only if it changes that verdict in turn.
    """
    reduced = tries["size"].iloc[0]
    size = f"with {in_words(reduced).replace('; ', ', ')}" if reduced else "at full size"
    others = dict(zip(tries["choice"], tries["verdict"], strict=True))
    where = f"The other choices ({origin}) were run {size}."
    default = others.pop(DEFAULT, claim["verdict"])
    if default != claim["verdict"]:
        changing = {name: found for name, found in others.items() if found != default}
        return changing, f"{where} There our defaults are {default}, so they are set against that."
    if reduced != claim["reduced"]:
        others = {f"{DEFAULT} {size}": default, **others}
    return others, where
