"""Judges a claim, and its controls, on the rows of its exhibit."""

import json
import math
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from overparam.datasets.catalog import DATASETS, STAND_IN
from overparam.drawing.caveats import added_to_the_record, in_words, listed
from overparam.review.claims import (
    INCONCLUSIVE,
    NOT_REPRODUCED,
    NOT_TESTED,
    REPRODUCED,
    Claim,
)
from overparam.review.estimates import Estimate
from overparam.store.code import digest

CHANGED = "A setting that the paper states was changed"
MOST_TELLING = (NOT_TESTED, REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE)  # Of a control's verdicts.
NONE_FAILS = "No wrong version clearly fails its criterion here, so passing it shows little."
WRONG_VERSION, CHANCE, NO_CONTROL = "wrong version", "chance", "none"
COLUMNS = [
    *("claim", "exhibit", "verdict", "reason", "place", "says", "statistic", "criterion"),
    *("paper_value", "value", "low", "high", "reduced", "stand_in", "remark", "scale", "command"),
    *("detail", "control", "control_kind", "control_verdict", "control_value"),
    *("control_outcomes", "diverged", "conditions"),
    *("counted", "post_hoc", "by_user", "key_result"),
    *("earlier_choice", "earlier_verdict", "runs_digest"),
]


class Tried(NamedTuple):
    """What came of one control."""

    says: str
    verdict: str | None
    value: float

    def __str__(self) -> str:
        value = "no value" if math.isnan(self.value) else f"{self.value + 0:.3g}"
        return f"{self.says} gives {value}: {self.verdict}"


def judge(
    claim: Claim, frame: pd.DataFrame, commands: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """The claim's row. `command` reruns it or, where it is not tested, would test it."""
    rows = claim.rows(frame)
    reason, purpose = obstacle(claim, rows)
    reason = claim.flaw_in(frame) or reason
    estimate, verdict, detail = Estimate(math.nan), NOT_TESTED, ""
    control, tried = Tried("", None, math.nan), []
    conditions = []
    if not reason:
        conditions = [[each.says, each.ours, each.status] for each in claim.conditions(rows)]
        estimate, detail = _measured(claim, rows), claim.detail(rows)
        tried = _tried(claim, frame)
        control = min(tried, key=partial(_telling_first, claim), default=control)
        if fault := claim.fault_of(estimate):
            estimate, reason = Estimate(math.nan), f"Its estimate {fault}."
        else:
            estimate, repeats = claim.allowing_for_repeats(rows, estimate)
            verdict, reason = _verdict(claim, rows, estimate, control)
            reason = reason and f"{repeats} {reason}".strip()
    elif reason.startswith(CHANGED) and not (rows["diverged"].any() or claim.untestable(rows)):
        detail = f"With it, {claim.statistic}: {_measured(claim, rows).in_words()}."
    return {
        "claim": claim.id,
        "exhibit": claim.exhibit,
        "verdict": verdict,
        "reason": reason,
        "place": claim.place,
        "says": claim.says,
        "statistic": claim.statistic,
        "criterion": str(claim.criterion),
        "paper_value": claim.paper,
        **{name: float(value) for name, value in estimate._asdict().items()},
        "reduced": _reductions(rows),
        "stand_in": bool(rows["stand_in"].any()),
        "remark": claim.remark,
        "scale": (rows if len(rows) else frame)["scale"].iloc[0],
        # The papers' scales and stated settings do not bind a user's claim.
        "command": commands["rerun" if claim.by_user else purpose] if commands else "",
        "detail": detail,
        "conditions": json.dumps(conditions, ensure_ascii=False),
        **_described(claim),
        "control_verdict": control.verdict,
        "control_value": control.value,
        "control_outcomes": "; ".join(map(str, tried)),
        "diverged": bool(rows["diverged"].any()),
        "counted": claim.counted,
        "post_hoc": claim.post_hoc,
        "by_user": claim.by_user,
        "key_result": claim.key_result,
        **dict(zip(("earlier_choice", "earlier_verdict"), claim.earlier or ("", ""), strict=True)),
        "runs_digest": digest(sorted(rows["run_key"].unique())),
    }


def of_own_seeds(claim: Claim, rows: pd.DataFrame) -> str:
    """The statistic on the seeds that a user has added to the recorded ones, or ""."""
    own = added_to_the_record(rows)
    if claim.by_user or own.empty or obstacle(claim, own)[0]:
        return ""
    seeds = ", ".join(f"{seed:.0f}" for seed in own["seed"].unique())
    return f"{_measured(claim, own).in_words()} from your runs alone (seed {seeds})"


def _measured(claim: Claim, rows: pd.DataFrame) -> Estimate:
    with np.errstate(all="ignore"):
        return claim.measure(rows) if len(rows) else Estimate(math.nan)


def _tried(claim: Claim, frame: pd.DataFrame) -> list[Tried]:
    """What comes of each of the claim's controls."""
    tried = []
    for control in claim.wrong_versions:
        estimate = _measured(claim, control.change(claim.rows(frame, control.where)))
        if claim.fault_of(estimate):
            tried.append(Tried(control.says, NOT_TESTED, math.nan))
        else:
            verdict = claim.criterion.verdict(estimate)
            tried.append(Tried(control.says, verdict, float(estimate.value)))
    return tried


def _telling_first(claim: Claim, control: Tried) -> tuple[int, float]:
    """Sorts a control that passes first, and then the nearest of those that fail."""
    return MOST_TELLING.index(control.verdict), claim.criterion.distance(control.value)


def _verdict(
    claim: Claim, rows: pd.DataFrame, estimate: Estimate, control: Tried
) -> tuple[str, str]:
    """The verdict on a claim that could be tested, and its reason."""
    verdict = claim.criterion.verdict(estimate)
    if control.verdict == REPRODUCED and verdict != NOT_REPRODUCED:
        return INCONCLUSIVE, f"A wrong version passes too: {control.says}."
    if verdict == REPRODUCED:
        if control.verdict == NOT_TESTED:
            return NOT_TESTED, f'The control "{control.says}" gives no estimate.'
        could_fail = control.verdict == NOT_REPRODUCED or claim.by_user or not claim.counted
        return (verdict, "") if could_fail else (INCONCLUSIVE, NONE_FAILS)
    if verdict == INCONCLUSIVE:
        return verdict, _doubt(claim, rows, estimate)
    if excuse := claim.why_a_miss_refutes_nothing(rows):
        return INCONCLUSIVE, excuse
    return verdict, claim.cause or f"None of its interval is {claim.criterion}."


def diverged(rows: pd.DataFrame) -> str:
    """A sentence on how many of the runs diverged, or ""."""
    if (lost := rows[rows["diverged"]]).empty:
        return ""
    columns = next(filter(None, lost.get("not_finite", [])), "")
    why = f": {columns} turned NaN or infinite" if columns else ""
    return f"{lost['run_key'].nunique()} of its runs diverged{why}."


def _described(claim: Claim) -> dict[str, str]:
    if not (says := "; ".join(control.says for control in claim.wrong_versions)):
        return {"control": str(claim.controls or "None."), "control_kind": NO_CONTROL}
    if all(control.by_chance for control in claim.wrong_versions):
        return {"control": f"only its own runs, rearranged: {says}", "control_kind": CHANCE}
    return {"control": says, "control_kind": WRONG_VERSION}


def _reductions(rows: pd.DataFrame) -> str:
    samples = (each.reduced for each in DATASETS.values() if (rows["data"] == each.label).any())
    return "; ".join(filter(None, [listed(rows, "reduced"), *samples]))


def obstacle(claim: Claim, rows: pd.DataFrame) -> tuple[str, str]:
    """Why the rows cannot test the claim, or ""; and the key of the command that goes with that."""
    if rows.empty:
        return "Its runs are not among these results.", claim.testable_at
    if (rows["stand_in"] & ~rows["stand_in_alike"]).any():
        return STAND_IN, claim.testable_at
    if not claim.by_user and (changed := listed(rows, "changed")):
        return f"{CHANGED}: {in_words(changed)}.", "own scale"
    if told := diverged(rows):
        return told, "own scale"
    reason = claim.untestable(rows)
    return reason, claim.testable_at if reason else "rerun"


def _doubt(claim: Claim, rows: pd.DataFrame, estimate: Estimate) -> str:
    """The likely cause of an inconclusive verdict."""
    if math.isnan(estimate.value):
        return "The runs give no value: too few sizes, or one without a result."
    if math.isnan(estimate.low):
        return "Too few seeds for an interval."
    if estimate.low > claim.criterion.most:
        return claim.cause or "It misses the criterion by less than these sizes can decide."
    count = f"{rows['run_key'].nunique()} runs{' of a reduced size' * any(rows['reduced'])}"
    return f"The effect, if there is one, is too small for {count} to tell it from chance."
