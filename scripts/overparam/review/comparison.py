"""Sets verdicts beside the recorded ones, and beside those under other choices."""

from typing import Any

import pandas as pd

from overparam.review.claims import NOT_TESTED, REPRODUCED

DEFAULT = "our defaults"  # As the test of robustness names them.
RECORDED_COLUMNS = ["verdict", "value", "low", "high", "scale"]
CLOSE = 0.05  # Two statistics agree within this share, even where their intervals do not meet.


def beside_recorded(claims: pd.DataFrame, recorded: pd.DataFrame) -> pd.DataFrame:
    """Adds the `recorded_` columns, and `agrees`: null where either side has no statistic."""
    theirs = recorded.set_index("claim")[RECORDED_COLUMNS].add_prefix("recorded_")
    both = claims.join(theirs, on="claim")
    meet = (both["low"] <= both["recorded_high"]) & (both["recorded_low"] <= both["high"])
    close = (both["value"] - both["recorded_value"]).abs() <= CLOSE * both["recorded_value"].abs()
    known = both["value"].notna() & both["recorded_value"].notna()
    return both.assign(agrees=(meet | close).astype("boolean").where(known))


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
    if tries is None or claim["by_user"]:
        return 1, int(verdict == REPRODUCED), "", ""

    first = tries.iloc[0]
    size = f"with {first['size'].replace('; ', ', ')}" if first["size"] else "at full size"
    others = dict(zip(tries["choice"], tries["verdict"], strict=True))
    default = others.pop(DEFAULT, None)
    if default and (first["size"], default) != (claim["reduced"], verdict):
        others = {f"{DEFAULT} {size}": default, **others}
    flips = "; ".join(f"{name}: {found}" for name, found in others.items() if found != verdict)
    holding = [verdict, *others.values()].count(REPRODUCED)
    return 1 + len(others), holding, flips, f"The other choices ({origin}) were run {size}."
