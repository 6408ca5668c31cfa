"""Sets verdicts beside the recorded ones, and beside those under other choices."""

import pandas as pd

from overparam.review.claims import NOT_TESTED, REPRODUCED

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
    "this run". A claim that it lacks counts its own settings alone.
    """
    tested = (
        {} if tries is None else dict(iter(tries[tries["verdict"] != NOT_TESTED].groupby("claim")))
    )
    rows = []
    for claim, verdict in zip(claims["claim"], claims["verdict"], strict=True):
        if (own := tested.get(claim)) is None:
            rows.append((int(verdict != NOT_TESTED), int(verdict == REPRODUCED), "", ""))
            continue
        usual = own["verdict"].iloc[0] if verdict == NOT_TESTED else verdict
        flips = own[own["verdict"] != usual]
        size = f"{origin}, at {'a reduced' if own['size'].iloc[0] else 'full'} size"
        shrunk = (flips.index == own.index[0]) & (flips["size"] != "")  # Our defaults.
        named = flips["choice"].mask(shrunk, flips["choice"] + " at a reduced size")
        told = "; ".join(named + ": " + flips["verdict"])
        rows.append((len(own), int((own["verdict"] == REPRODUCED).sum()), told, size))
    names = ["choices_tried", "choices_holding", "choices_flipping", "choices_size"]
    return claims.join(pd.DataFrame(rows, columns=names, index=claims.index))
