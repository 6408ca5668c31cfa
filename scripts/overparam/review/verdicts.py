"""Judges every claim on the parquet of its exhibit."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from overparam.drawing.caveats import listed
from overparam.review.claims import INCONCLUSIVE, NOT_TESTED, VERDICTS, Claim
from overparam.review.commands import Commands
from overparam.review.estimates import Estimate
from overparam.store.frames import read_frame, write_frame

LEAST_IMAGES_SEEN = 100_000  # Two passes over CIFAR-10. Fewer say nothing about an optimiser.
COLUMNS = [
    *("claim", "exhibit", "verdict", "reason", "place", "says", "statistic", "criterion"),
    *("paper_value", "value", "low", "high", "reduced", "remark", "scale", "command"),
]


def write_verdicts(claims: list[Claim], results: Path, commands: Mapping[str, Commands]) -> None:
    """Writes claims.parquet beside the parquet of the exhibits that `commands` names."""
    write_frame(verdicts(claims, results, commands), results / "claims.parquet")


def verdicts(claims: list[Claim], results: Path, commands: Mapping[str, Commands]) -> pd.DataFrame:
    """One row per claim."""
    rows = []
    for exhibit, own in commands.items():
        frame = read_frame(results / f"{exhibit}.parquet")
        rows += [judge(claim, frame, own) for claim in claims if claim.exhibit == exhibit]
    return pd.DataFrame(rows, columns=COLUMNS)


def judge(claim: Claim, frame: pd.DataFrame, commands: Commands) -> dict[str, Any]:
    """The claim's row. `command` reruns it or, where it is not tested, would test it."""
    rows = frame
    for column, value in claim.where.items():
        rows = rows[rows[column] == value] if column in rows else rows[:0]
    reason, command = _obstacle(claim, rows, commands) or ("", commands.rerun)
    estimate, verdict = Estimate(math.nan), NOT_TESTED
    if not reason:
        with np.errstate(all="ignore"):
            estimate = claim.measure(rows)
        verdict = claim.criterion.verdict(estimate)
    if verdict == INCONCLUSIVE:
        reason = _doubt(claim, estimate)
    sample = (
        ["MNIST 5000 digits of 60000"] if rows["data"].str.contains("5,000-digit").any() else []
    )
    return {
        "claim": claim.id,
        "verdict": verdict,
        "reason": reason,
        **{
            name: getattr(claim, name)
            for name in ("exhibit", "place", "says", "statistic", "remark")
        },
        "criterion": str(claim.criterion),
        "paper_value": claim.paper,
        **{name: float(value) for name, value in estimate._asdict().items()},
        "reduced": "; ".join(filter(None, [listed(rows, "reduced"), *sample])),
        "scale": (rows if len(rows) else frame)["scale"].iloc[0],
        "command": command,
    }


def tally(claims: pd.DataFrame) -> str:
    """The count of each verdict, in words."""
    return ", ".join(f"{(claims['verdict'] == verdict).sum()} {verdict}" for verdict in VERDICTS)


def ours(claim: Mapping[Any, Any] | pd.Series) -> str:
    """Our value with its interval, in words."""
    value, low, high = (f"{claim[name] + 0:.3g}" for name in ("value", "low", "high"))
    if math.isnan(claim["value"]):
        return "-"
    return value if math.isnan(claim["low"]) or low == high else f"{value} ({low} to {high})"


def _obstacle(claim: Claim, rows: pd.DataFrame, commands: Commands) -> tuple[str, str] | None:
    on_real_data = commands.at_laptop if claim.testable_at == "laptop" else commands.at_paper
    if rows.empty:
        return "These settings leave out the runs that it is about.", on_real_data
    brief = (
        claim.needs_training and (rows["epochs"] * rows["train_images"]).min() < LEAST_IMAGES_SEEN
    )
    if rows["stand_in"].any():
        return "Stand-in data: digits take the place of CIFAR-10.", on_real_data
    if changed := listed(rows, "changed"):
        return f"A setting that the paper states was changed: {changed}.", commands.at_own_scale
    if diverged := rows.loc[rows["diverged"], "run_key"].nunique():
        return f"{diverged} of its runs diverged.", commands.at_own_scale
    if brief:
        return (
            f"Trained too briefly: on fewer than {LEAST_IMAGES_SEEN:,} images in all.",
            on_real_data,
        )
    return None


def _doubt(claim: Claim, estimate: Estimate) -> str:
    if math.isnan(estimate.value):
        return "The runs give no value: too few sizes, or one without a result."
    if math.isnan(estimate.low):
        return "Too few seeds for an interval."
    if estimate.low > claim.criterion.most:
        return "It misses the criterion by less than these sizes can decide."
    return "The interval allows both."
