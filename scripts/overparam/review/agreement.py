"""Whether a run agrees with the record, as the terminal, the page and review.md say it."""

import json
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from overparam.review import wording
from overparam.review.claims import INCONCLUSIVE, NOT_REPRODUCED, NOT_TESTED, REPRODUCED, VERDICTS
from overparam.review.comparison import SETTINGS, SIZE
from overparam.review.verdicts import STAND_IN
from overparam.store import machine

CAUSES = {
    SIZE: "This run is smaller, which can explain it.",
    SETTINGS: "This run has other settings or seeds, which can explain it.",
    "": "Both come from the same settings, so nothing explains it.",
}


class Agreement(NamedTuple):
    """The conclusion, where the runs come from, and a sentence for each claim that differs."""

    conclusion: str
    runs: str
    differences: dict[str, str]


def agreement(claims: pd.DataFrame, frames: Iterable[pd.DataFrame]) -> Agreement | None:
    """`frames` are the exhibits' rows. It is None if the record tests none of these claims."""
    papers = wording.of_papers(claims)
    if (papers := papers[papers["recorded_verdict"].isin(set(VERDICTS) - {NOT_TESTED})]).empty:
        return None
    tested = papers[papers["verdict"] != NOT_TESTED]
    differing = tested[
        (tested["verdict"] != tested["recorded_verdict"]) | tested["agrees"].eq(False)
    ]
    frames = list(frames)
    adjusted = any(frame["adjusted"].any() for frame in frames if "adjusted" in frame)
    whose = "Your run, with its changed settings," if adjusted else "Your run"
    return Agreement(
        f"{whose} {_conclusion(papers, tested, differing)}",
        _where_the_runs_come_from(runs_of(frames)),
        {claim["claim"]: _difference(claim) for _, claim in differing.iterrows()},
    )


def runs_of(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One row for each run that the exhibits show, with its circumstances."""
    columns = ["run_key", *sorted(machine.CIRCUMSTANCES)]
    runs = pd.concat(frame.drop_duplicates("run_key").reindex(columns=columns) for frame in frames)
    return runs[runs["hardware"].fillna("") != ""].drop_duplicates("run_key")


def versions_of(runs: pd.DataFrame) -> str:
    """Each library with the versions that computed these runs."""
    found = pd.DataFrame(map(json.loads, runs["versions"].unique()))
    return ", ".join(f"{name} {' and '.join(found[name].dropna().unique())}" for name in found)


def _conclusion(papers: pd.DataFrame, tested: pd.DataFrame, differing: pd.DataFrame) -> str:
    changed = differing[differing["verdict"] != differing["recorded_verdict"]]
    decided = (
        changed[["verdict", "recorded_verdict"]].isin([REPRODUCED, NOT_REPRODUCED]).all(axis=1)
    )
    unexplained = (differing["explained_by"] == "").sum()
    weaker = (changed["verdict"] == INCONCLUSIVE) & (changed["explained_by"] == SIZE)
    untested = papers[papers["verdict"] == NOT_TESTED]
    need_data = (untested["reason"] == STAND_IN).sum()
    counts = [
        (weaker.sum(), "is", "are", "inconclusive because this run is smaller"),
        ((~weaker & ~decided).sum(), "moves", "move", "to or from inconclusive otherwise"),
        (len(differing) - len(changed), "has", "have", "the same verdict with another statistic"),
        (unexplained, "differs", "differ", "although the settings are the record's"),
        (need_data, "needs", "need", "the real data"),
        (len(untested) - need_data, "needs", "need", "other runs than these"),
    ]
    parts = [f"{n} {one if n == 1 else many} {what}" for n, one, many, what in counts if n]
    if tested.empty:
        return f"tests no claim, so it cannot be set beside the record: {'; '.join(parts)}."
    reversals = {0: "none is", 1: "1 is"}.get(decided.sum(), f"{decided.sum()} are")
    same = f"{len(tested) - len(changed)} of {len(tested)} verdicts are the same"
    outcome = "does not agree" if decided.any() or unexplained else "agrees"
    told = "; ".join([f"{same} and {reversals} reversed", *parts])
    return f"{outcome} with the record. {told}."


def _where_the_runs_come_from(runs: pd.DataFrame) -> str:
    here = (runs["machine_id"] == machine.origin()["machine_id"]).sum()
    unknown = runs["machine_id"].isna().sum()
    told = (
        f"Of the {len(runs)} runs shown, {here} were computed on this machine, "
        f"{machine.processor()}, and {len(runs) - here - unknown} were copied in."
    )
    return f"{told} {unknown} do not say where they were computed." if unknown else told


def _difference(claim: pd.Series) -> str:
    return (
        f"recorded {wording.ours(claim, 'recorded_')}, {claim['recorded_verdict']}; yours "
        f"{wording.ours(claim)}, {claim['verdict']}. {CAUSES[claim['explained_by']]}"
    )
