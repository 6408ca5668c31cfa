"""Sets verdicts beside the recorded ones, and beside those under other choices."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from overparam.drawing.caveats import in_words
from overparam.review.claims import NOT_TESTED, REPRODUCED
from overparam.settings.labels import DEFAULT

RECORDED_COLUMNS = ["verdict", "value", "low", "high", "scale", "reduced"]
RECORDED_COLUMNS += ["runs_digest", "code", "settings"]
CODE, SIZE, SETTINGS, SEEDS = "code", "size", "settings", "seeds"
CLOSE = 0.05  # Two statistics agree within this fraction, even where their intervals do not meet.


def beside_recorded(claims: pd.DataFrame, recorded: pd.DataFrame) -> pd.DataFrame:
    """Adds the `recorded_` columns, and `agrees`: null where either side has no statistic.

    `explained_by` says what could explain a difference from the record, or is empty.
    """
    theirs = recorded.set_index("claim")[RECORDED_COLUMNS].add_prefix("recorded_")
    both = claims.join(theirs, on="claim")
    meet = (both["low"] <= both["recorded_high"]) & (both["recorded_low"] <= both["high"])
    close = (both["value"] - both["recorded_value"]).abs() <= CLOSE * both["recorded_value"].abs()
    known = both["value"].notna() & both["recorded_value"].notna() & ~both["from_record"]
    both["agrees"] = (meet | close).astype("boolean").where(known)
    causes = [_cause(claim) for _, claim in both.iterrows()]
    return both.assign(explained_by=pd.Series(causes, both.index, "str"))


def other_settings(claim: Mapping[Any, Any] | pd.Series) -> dict[str, tuple[str, str]]:
    """Each setting whose value is not the recorded one, with its value here and in the record."""
    ours, theirs = json.loads(claim["settings"]), json.loads(claim["recorded_settings"])
    return {key: (ours[key], theirs.get(key)) for key in ours if ours[key] != theirs.get(key)}


def _cause(claim: pd.Series) -> str:
    """Other code comes first, since it can explain anything.

    Other seeds can widen an interval, and so change a verdict. They cannot explain an interval that
    lies apart from the recorded one.
    """
    if pd.isna(claim["recorded_verdict"]):
        return ""
    if not {*claim["code"].split("+")} <= {*claim["recorded_code"].split("+")}:
        return CODE
    if claim["runs_digest"] == claim["recorded_runs_digest"] or not (keys := other_settings(claim)):
        return ""
    if all(key.endswith("seeds") for key in keys):
        lies_apart = claim["agrees"] is False and pd.notna(claim["low"])
        return "" if lies_apart else SEEDS
    return SIZE if claim["reduced"] not in ("", claim["recorded_reduced"]) else SETTINGS


def with_choices(claims: pd.DataFrame, tries: pd.DataFrame | None, origin: str) -> pd.DataFrame:
    """Adds the counts of the settings that were tried, and those that change the verdict.

    `claims` come from `beside_recorded`. `tries` has one row per claim and choice, with our
    defaults first. `origin` is "recorded" or "this run". The claim's own settings count as one, and
    an untested claim has none.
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
    is_comparable = claim["explained_by"] != CODE  # What we recorded is a result of our code.
    if tries is not None and (is_comparable or origin != "recorded"):
        reduced = tries["size"].iloc[0]
        size = f"with {in_words(reduced).replace('; ', ', ')}" if reduced else "at full size"
        others = dict(zip(tries["choice"], tries["verdict"], strict=True))
        default = others.pop(DEFAULT, verdict)
        if reduced != claim["reduced"] or default != verdict:
            others = {f"{DEFAULT} {size}": default, **others}
        where = f"The other choices ({origin}) were run {size}."
    if claim["earlier_choice"] and is_comparable:
        others[f"earlier, {claim['earlier_choice']}"] = claim["earlier_verdict"]
    flips = [
        f"{name}: {found}"
        for name, found in others.items()
        if changes_the_verdict([verdict, found])
    ]
    return 1 + len(others), [verdict, *others.values()].count(REPRODUCED), "; ".join(flips), where
