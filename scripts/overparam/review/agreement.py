"""Whether a run agrees with the record, as the terminal, the page and review.md say it."""

import json
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from overparam.review import key_results, wording
from overparam.review.claims import INCONCLUSIVE, NOT_REPRODUCED, NOT_TESTED, REPRODUCED, VERDICTS
from overparam.review.comparison import CODE, SEEDS, SIZE
from overparam.review.verdicts import CHANGED, STAND_IN
from overparam.store import machine

ALARM, ALL_CLEAR, NO_CHECK = "alarm", "all-clear", "no-check"


class Agreement(NamedTuple):
    """The conclusion and its kind, the counts and runs behind it, and each difference in words."""

    kind: str
    conclusion: str
    details: str
    differences: dict[str, str]


def agreement(claims: pd.DataFrame, frames: Iterable[pd.DataFrame]) -> Agreement | None:
    """`frames` are the exhibits' rows. It is None if the record tests none of these claims."""
    papers = wording.of_papers(claims)
    if (papers := papers[papers["recorded_verdict"].isin(set(VERDICTS) - {NOT_TESTED})]).empty:
        return None
    frames = list(frames)
    runs = _where_the_runs_come_from(runs_of(frames))
    own = papers[~papers["from_record"]]
    # A run that diverges where the record's does not is a result too.
    diverged = own["diverged"] & ~own["reason"].str.startswith((CHANGED, STAND_IN))
    compared = own[(own["verdict"] != NOT_TESTED) | diverged]
    if compared.empty and len(own) < len(papers):
        told = "These verdicts rest on the project's recorded runs, so they are no check of them."
        return Agreement(NO_CHECK, told, runs, {})
    differing = compared[
        (compared["verdict"] != compared["recorded_verdict"]) | compared["agrees"].eq(False)
    ]
    adjusted = any(frame["adjusted"].any() for frame in frames if "adjusted" in frame)
    whose = "Your run, with its changed settings," if adjusted else "Your run"
    return Agreement(
        *_conclusion(whose, own, compared, differing),
        f"{_counts(papers, compared, differing)} {runs}".strip(),
        {claim["claim"]: _difference(claim) for _, claim in differing.iterrows()},
    )


def runs_of(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One row for each run that the exhibits show, with its circumstances."""
    columns = ["run_key", "from_record", *sorted(machine.CIRCUMSTANCES)]
    runs = pd.concat(frame.drop_duplicates("run_key").reindex(columns=columns) for frame in frames)
    return runs[runs["hardware"].fillna("") != ""].drop_duplicates("run_key")


def versions_of(runs: pd.DataFrame) -> str:
    """Each library with the versions that computed these runs."""
    found = pd.DataFrame(map(json.loads, runs["versions"].unique()))
    return ", ".join(f"{name} {' and '.join(found[name].dropna().unique())}" for name in found)


def _conclusion(
    whose: str, own: pd.DataFrame, compared: pd.DataFrame, differing: pd.DataFrame
) -> tuple[str, str]:
    """Its kind, and the sentences that a reviewer pastes."""
    other_code = (own["explained_by"] == CODE).any()
    opening = "Your code is not the record's. " if other_code else ""
    if compared.empty:
        return NO_CHECK, f"{opening}{whose} tests no claim, so it is no check of the record."
    changed = differing[differing["verdict"] != differing["recorded_verdict"]]
    reversals = changed[["verdict", "recorded_verdict"]].isin([REPRODUCED, NOT_REPRODUCED])
    faults = {
        "reversed": reversals.all(axis=1).sum(),
        "lost to runs that diverged": changed["diverged"].sum(),
    }
    if any(faults.values()) or differing["explained_by"].isin([CODE, ""]).any():
        kind, outcome = ALARM, "does not agree with the record"
    elif other_code:
        kind, outcome = NO_CHECK, "shows no disagreement with the record, but is no check of it"
    elif len(differing) == len(compared):
        kind, outcome = NO_CHECK, "neither confirms nor contradicts the record"
    else:
        kind, outcome = ALL_CLEAR, "agrees with the record"
    same = _counted(len(compared) - len(changed), "is", "are", "the same")
    told = " and ".join(_counted(n, "is", "are", what) for what, n in faults.items() if n)
    return kind, (
        f"{opening}{whose} {outcome}. It tested {key_results.count_tested(own)}. Of "
        f"{len(compared)} verdicts, {same}, and {told or 'none is reversed'}."
    )


def _counts(papers: pd.DataFrame, compared: pd.DataFrame, differing: pd.DataFrame) -> str:
    """What became of the verdicts that are not simply the same."""
    changed = differing[differing["verdict"] != differing["recorded_verdict"]]
    doubt = (changed[["verdict", "recorded_verdict"]] == INCONCLUSIVE).any(axis=1)
    weaker = (changed["verdict"] == INCONCLUSIVE) & changed["explained_by"].isin([SIZE, SEEDS])
    unexplained = (differing["explained_by"] == "").sum()
    left_out = papers.drop(compared.index)
    recorded, need_data = left_out["from_record"].sum(), (left_out["reason"] == STAND_IN).sum()
    counts = [
        (weaker.sum(), "is", "are", "inconclusive at this size or with these seeds"),
        ((doubt & ~weaker).sum(), "moves", "move", "to or from inconclusive otherwise"),
        (len(differing) - len(changed), "has", "have", "the same verdict with another statistic"),
        (unexplained, "differs", "differ", "in a way that no code or setting explains"),
        (recorded, "rests", "rest", "on recorded runs"),
        (need_data, "needs", "need", "the real data"),
        (len(left_out) - recorded - need_data, "needs", "need", "other runs than these"),
    ]
    parts = [_counted(*count) for count in counts if count[0]]
    return f"Of the claims, {'; '.join(parts)}." if parts else ""


def _counted(count: int, one: str, many: str, what: str) -> str:
    return f"{count} {one if count == 1 else many} {what}"


def _where_the_runs_come_from(runs: pd.DataFrame) -> str:
    own = runs[~runs["from_record"].eq(True)]
    here = (own["machine_id"] == machine.origin()["machine_id"]).sum()
    unknown = own["machine_id"].isna().sum()
    others = [
        (len(runs) - len(own), "is", "are", "the project's recorded runs"),
        (len(own) - here - unknown, "was", "were", "copied in"),
        (unknown, "does", "do", "not say where"),
    ]
    parts = [_counted(here, "was", "were", f"computed on this machine, {machine.processor()}")]
    parts += [_counted(*count) for count in others if count[0]]
    return f"Of the {len(runs)} runs shown, {'; '.join(parts)}."


def _difference(claim: pd.Series) -> str:
    yours = f"{wording.ours(claim)}, {claim['verdict']}"
    return (
        f"recorded {wording.ours(claim, 'recorded_')}, {claim['recorded_verdict']}; yours "
        f"{'diverged' if claim['diverged'] else yours}. {wording.cause(claim)}"
    )
