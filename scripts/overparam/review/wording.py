"""A claim's row in words, for the terminal, the page and the review."""

import json
from collections.abc import Mapping
from typing import Any

import pandas as pd

from overparam.drawing.caveats import in_words
from overparam.review.claims import NOT_TESTED, REPRODUCED, VERDICTS
from overparam.review.comparison import CODE, SEEDS, other_settings
from overparam.review.estimates import Estimate
from overparam.review.verdicts import CHANCE, WRONG_VERSION

Row = Mapping[Any, Any] | pd.Series
UNMET = "not all conditions met"
RULE = (
    "A claim is reproduced when its whole 95% interval meets its criterion, and none of its "
    "controls, which are deliberately wrong versions, passes. For the papers' claims, one control "
    "must also clearly fail. A claim is not reproduced when none of the interval meets its "
    "criterion. Where a result hides constants, a miss refutes it only beyond a second "
    'threshold, "refuted above"; a smaller miss is inconclusive, since our sizes cannot tell it '
    "from them. So is any miss outside the conditions that the paper states. A comparison is no "
    "test of the papers, and is in no count. No interval is corrected for the number of claims."
)


def of_papers(claims: pd.DataFrame) -> pd.DataFrame:
    """The rows that test the papers."""
    return claims[claims["counted"] & ~claims["by_user"]]


def of_user(claims: pd.DataFrame) -> pd.DataFrame:
    """The rows that test a user's claims."""
    return claims[claims["counted"] & claims["by_user"]]


def tally(claims: pd.DataFrame) -> str:
    """The count of each verdict among the rows."""
    return ", ".join(f"{(claims['verdict'] == verdict).sum()} {verdict}" for verdict in VERDICTS)


def label(claim: Row) -> str:
    """A row's verdict, or that it is a comparison and has none that counts."""
    return str(claim["verdict"]) if claim["counted"] else "comparison"


def label_with_warnings(claim: Row) -> str:
    """A row's verdict, with what must be seen beside it."""
    beside = ", ".join(warnings(claim))
    return f"{label(claim)} ({beside})" if beside else label(claim)


def measured(claim: Row) -> str:
    """A row's statistic in words, with its value and what that must be."""
    return f"{claim['statistic']}, {ours(claim)}; needed: {claim['criterion']}"


def warnings(claim: Row) -> list[str]:
    """What must be seen beside a verdict."""
    if claim["verdict"] == NOT_TESTED:
        return []
    applies = {
        "stand-in data": claim["stand_in"],
        "reduced size": claim["reduced"],
        "post hoc": claim["post_hoc"],
        UNMET: any(status != "met" for *_, status in conditions(claim)),
    }
    return [warning for warning, value in applies.items() if value]


def conditions(claim: Row) -> list[tuple[str, str, str]]:
    """Each condition of a claim: what it says, its value in the runs, and whether it is met."""
    return [(says, ours, status) for says, ours, status in json.loads(claim["conditions"])]


def controls(claims: pd.DataFrame) -> str:
    """How well the reproduced claims are guarded."""
    kinds = claims.loc[claims["verdict"] == REPRODUCED, "control_kind"].tolist()
    return (
        f"Of the {len(kinds)} reproduced claims, {kinds.count(WRONG_VERSION)} have a wrong version "
        f"that fails, and {kinds.count(CHANCE)} have only their own runs, shuffled or reversed."
    )


def control(claim: Row) -> str:
    """A claim's controls, with what came of each."""
    return str(claim["control_outcomes"] or claim["control"])


def ours(claim: Row, prefix: str = "") -> str:
    """A value with its interval."""
    return Estimate(*(claim[prefix + name] for name in Estimate._fields)).in_words()


def holds(claim: Row) -> str:
    """How the verdict fares under other choices, or "" if none was tried."""
    if claim["choices_tried"] < 2 or claim["verdict"] == NOT_TESTED:
        return ""
    if claim["verdict"] != REPRODUCED and not claim["choices_flipping"]:
        return f"is {claim['verdict']} under all {claim['choices_tried']} choices"
    return f"holds under {claim['choices_holding']} of {claim['choices_tried']} choices"


def robustness(claim: Row) -> str:
    """`holds`, with the choices that change the verdict."""
    flips = f" ({claim['choices_flipping']})" if claim["choices_flipping"] else ""
    return holds(claim) and f"{holds(claim)}{flips}"


def agreement(claim: Row) -> str:
    """This run's verdict and statistic against the recorded ones."""
    if claim["from_record"]:
        return "nothing to compare: it rests on recorded runs"
    if pd.isna(claim["agrees"]):
        return "nothing to compare"
    same = claim["verdict"] == claim["recorded_verdict"]
    verdicts = "the verdicts agree" if same else "the verdicts differ"
    told = f"{verdicts}, and the statistics {'agree' if claim['agrees'] else 'differ'}"
    return f"the code is not the record's; {told}" if claim["explained_by"] == CODE else told


def differs(claim: Row) -> bool:
    """Whether this run's verdict or statistic is not the recorded one."""
    if pd.isna(claim["agrees"]):
        return False
    return bool(claim["verdict"] != claim["recorded_verdict"] or not claim["agrees"])


def cause(claim: Row) -> str:
    """What can explain a difference from the record."""
    if claim["explained_by"] == CODE:
        return "The code is not the record's, which can explain it."
    same_runs = claim["runs_digest"] == claim["recorded_runs_digest"]
    if same_runs or not (settings := other_settings(claim)):
        return "Both come from the same code and settings, so nothing explains it."
    named = [f"{key} is {ours} (recorded: {theirs})" for key, (ours, theirs) in settings.items()]
    if not claim["explained_by"]:
        return f"Other seeds cannot explain intervals that do not meet: {named[0]}."
    what = "Other seeds" if claim["explained_by"] == SEEDS else "Other settings"
    return f"{what} can explain it: {'; '.join(named)}."


def facts(claim: Row, *, recorded: bool = False) -> dict[str, str]:
    """Everything about one claim, under its headings."""
    paper: str = "no number" if pd.isna(claim["paper_value"]) else f"{claim['paper_value']:g}"
    found = {"Statistic": claim["statistic"], "Criterion": claim["criterion"], "Paper": paper}
    if claim["recorded_verdict"] in VERDICTS:
        found["Recorded"] = _result(claim, "recorded_")
    if not recorded:
        found["This run"] = _result(claim)
        found["Agreement"] = agreement(claim)
        found["Cause"] = cause(claim) if differs(claim) else ""
        found["Your seeds"] = claim["own_seeds"]
    if not claim["counted"]:
        found["Counted"] = "No: it is a comparison, and no test of the papers."
    if claim["stand_in"]:
        found["Data"] = "Other data stand in for the paper's."
    found |= {
        "Why": claim["reason"],
        "Conditions": " ".join(f"{c}: {status} ({ours})." for c, ours, status in conditions(claim)),
        "Post hoc": claim["post_hoc"],
        "Also": claim["detail"],
        "Control": control(claim),
        "Choices": f"{holds(claim) and f'It {robustness(claim)}.'} {claim['choices_size']}".strip(),
        "Reduced": in_words(claim["reduced"]),
        "Remark": claim["remark"],
    }
    return {heading: text for heading, text in found.items() if text}


def _result(claim: Row, prefix: str = "") -> str:
    verdict, scale = claim[prefix + "verdict"], claim[prefix + "scale"]
    if verdict == NOT_TESTED:
        return f"{verdict} at scale {scale}"
    return f"{ours(claim, prefix)} at scale {scale}: {verdict}"
