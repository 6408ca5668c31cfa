"""Sets verdicts beside the recorded ones, and beside those under other choices."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from overparam.drawing.caveats import in_words
from overparam.review.claims import NOT_TESTED, REPRODUCED
from overparam.settings.labels import DEFAULT

RECORDED_COLUMNS = ["verdict", "value", "low", "high", "scale", "reduced", "runs_digest", "code"]
CODE, SIZE, SETTINGS = "code", "size", "settings"
CLOSE = 0.05  # Two statistics agree within this share, even where their intervals do not meet.


def beside_recorded(claims: pd.DataFrame, recorded: pd.DataFrame) -> pd.DataFrame:
    """Adds the `recorded_` columns, and `agrees`: null where either side has no statistic.

    `explained_by` says how the runs differ from the recorded ones, and is empty if they do not.
    Other code comes first, since it can explain anything.
    """
    theirs = recorded.set_index("claim")[RECORDED_COLUMNS].add_prefix("recorded_")
    both = claims.join(theirs, on="claim")
    meet = (both["low"] <= both["recorded_high"]) & (both["recorded_low"] <= both["high"])
    close = (both["value"] - both["recorded_value"]).abs() <= CLOSE * both["recorded_value"].abs()
    known = both["value"].notna() & both["recorded_value"].notna() & ~both["from_record"]
    other_runs = both["runs_digest"] != both["recorded_runs_digest"]
    smaller = (both["reduced"] != "") & (both["reduced"] != both["recorded_reduced"])
    other_code = [
        isinstance(theirs, str) and not {*ours.split("+")} <= {*theirs.split("+")}
        for ours, theirs in zip(both["code"], both["recorded_code"], strict=True)
    ]
    causes = [np.asarray(each, bool) for each in (other_code, other_runs & smaller, other_runs)]
    return both.assign(
        agrees=(meet | close).astype("boolean").where(known),
        explained_by=np.select(causes, [CODE, SIZE, SETTINGS], ""),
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


def changes_the_verdict(verdicts: Iterable[str]) -> bool:
    """Whether a choice changes a claim's verdict, given those under all its choices."""
    return len(set(verdicts)) > 1


def _choices(
    claim: pd.Series, tries: pd.DataFrame | None, origin: str
) -> tuple[int, int, str, str]:
    """Counts the choices under which a verdict holds. Our defaults at another size are one."""
    verdict = claim["verdict"]
    if verdict == NOT_TESTED:
        return 0, 0, "", ""
    others: dict[str, str] = {}
    where = ""
    if tries is not None and not claim["by_user"]:
        reduced = tries["size"].iloc[0]
        size = f"with {in_words(reduced).replace('; ', ', ')}" if reduced else "at full size"
        others = dict(zip(tries["choice"], tries["verdict"], strict=True))
        default = others.pop(DEFAULT, verdict)
        if reduced != claim["reduced"] or default != verdict:
            others = {f"{DEFAULT} {size}": default, **others}
        where = f"The other choices ({origin}) were run {size}."
    if claim["earlier_choice"]:
        others[f"earlier, {claim['earlier_choice']}"] = claim["earlier_verdict"]
    flips = [
        f"{name}: {found}"
        for name, found in others.items()
        if changes_the_verdict([verdict, found])
    ]
    return 1 + len(others), [verdict, *others.values()].count(REPRODUCED), "; ".join(flips), where
