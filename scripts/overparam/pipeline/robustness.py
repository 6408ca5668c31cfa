"""Judges each claim under each of the committed alternatives."""

from fnmatch import fnmatch

import pandas as pd

from overparam.pipeline.gather import gathered
from overparam.pipeline.ledger import CLAIMS
from overparam.pipeline.plan import Plan
from overparam.pipeline.points import DEFAULT
from overparam.review.verdicts import judge, selected


def robustness(plan: Plan) -> pd.DataFrame:
    """One row per claim and choice that bears on it."""
    found, default_runs = [], dict[str, str]()
    for part in plan.parts("robustness"):
        frame, choice = gathered(part.plan, part.exhibit), part.columns["choice"]
        for claim in CLAIMS:
            if claim.exhibit != part.exhibit or claim.on_published:
                continue
            rows = selected(frame, claim.where)
            keys = "+".join(rows["run_key"].unique())
            changes_runs = default_runs.setdefault(claim.id, keys) != keys
            if choice == DEFAULT or (changes_runs and fnmatch(claim.id, part.columns["only"])):
                notes = " ".join(rows["stand_in_note"].unique()).strip()
                origin = {"run_key": keys, "stand_in": bool(notes), "stand_in_note": notes}
                limits = {"least": claim.criterion.least, "most": claim.criterion.most}
                found.append(judge(claim, frame) | {"choice": choice} | origin | limits)
    return pd.DataFrame(found).rename(columns={"reduced": "size"}).drop(columns="command")
