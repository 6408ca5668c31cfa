"""Judges a claim, and its controls, on the rows of its exhibit."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from overparam.drawing.caveats import listed
from overparam.review.claims import INCONCLUSIVE, NOT_REPRODUCED, NOT_TESTED, REPRODUCED, Claim
from overparam.review.commands import Commands
from overparam.review.estimates import Estimate

NO_COMMANDS = Commands("", "", "", "")
NEAREST_TO_PASSING = (REPRODUCED, INCONCLUSIVE, NOT_REPRODUCED)
COLUMNS = [
    *("claim", "exhibit", "verdict", "reason", "place", "says", "statistic", "criterion"),
    *("paper_value", "value", "low", "high", "reduced", "remark", "scale", "command"),
    *("detail", "control", "control_verdict"),
]


def judge(claim: Claim, frame: pd.DataFrame, commands: Commands = NO_COMMANDS) -> dict[str, Any]:
    """The claim's row. `command` reruns it or, where it is not tested, would test it."""
    rows = selected(frame, claim.where)
    reason, command = _obstacle(claim, rows, commands)
    estimate, verdict, detail, controls = Estimate(math.nan), NOT_TESTED, "", {}
    if not reason:
        estimate, detail = _measured(claim, rows), claim.detail(rows)
        verdict = claim.criterion.verdict(estimate)
        for control in () if isinstance(claim.controls, str) else claim.controls:
            wrong = control.change(selected(frame, {**claim.where, **control.where}))
            controls[control.says] = claim.criterion.verdict(_measured(claim, wrong))
        passing = [says for says, own in controls.items() if own == REPRODUCED]
        if passing:
            verdict, reason = INCONCLUSIVE, f"A wrong version passes too: {passing[0]}."
        elif verdict == INCONCLUSIVE:
            reason = _doubt(claim, estimate)
        elif verdict == NOT_REPRODUCED:
            reason = claim.cause or f"None of its interval is {claim.criterion}."
    named = claim.controls
    sample = rows["data"].str.contains("5,000-digit").any()
    reduced = filter(None, [listed(rows, "reduced"), "MNIST 5000 digits of 60000" * bool(sample)])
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
        "reduced": "" if claim.on_published else "; ".join(reduced),
        "remark": claim.remark,
        "scale": (rows if len(rows) else frame)["scale"].iloc[0],
        "command": command,
        "detail": detail,
        "control": named if isinstance(named, str) else "; ".join(c.says for c in named),
        "control_verdict": min(controls.values(), key=NEAREST_TO_PASSING.index, default=None),
    }


def selected(frame: pd.DataFrame, where: Mapping[str, Any]) -> pd.DataFrame:
    """The rows that match `where`. No claim is about what a user added."""
    kept = ~frame["by_user"].eq(True) if "by_user" in frame else pd.Series(True, frame.index)
    for column, value in where.items():
        kept &= column in frame and frame[column] == value
    return frame[kept]


def _measured(claim: Claim, rows: pd.DataFrame) -> Estimate:
    with np.errstate(all="ignore"):
        return claim.measure(rows) if len(rows) else Estimate(math.nan)


def _obstacle(claim: Claim, rows: pd.DataFrame, commands: Commands) -> tuple[str, str]:
    larger = commands.at_laptop if claim.testable_at == "laptop" else commands.at_paper
    if rows.empty:
        return "Its runs are not among these results.", larger
    if claim.on_published:
        return "", commands.rerun
    if (rows["stand_in"] & ~rows["stand_in_alike"]).any():
        return "Stand-in data: digits take the place of CIFAR-10.", larger
    if changed := listed(rows, "changed"):
        return f"A setting that the paper states was changed: {changed}.", commands.at_own_scale
    if diverged := rows.loc[rows["diverged"], "run_key"].nunique():
        return f"{diverged} of its runs diverged.", commands.at_own_scale
    reason = claim.untestable(rows)
    return reason, larger if reason else commands.rerun


def _doubt(claim: Claim, estimate: Estimate) -> str:
    if math.isnan(estimate.value):
        return "The runs give no value: too few sizes, or one without a result."
    if math.isnan(estimate.low):
        return "Too few seeds for an interval."
    if estimate.low > claim.criterion.most:
        return claim.cause or "It misses the criterion by less than these sizes can decide."
    return "The interval allows both."
