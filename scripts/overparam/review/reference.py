"""The recorded results in figures/reference/."""

from pathlib import Path

import pandas as pd

from overparam.catalog.exhibits import STANDARD
from overparam.errors import UserError
from overparam.locations import REFERENCE
from overparam.pipeline.commands import commands
from overparam.pipeline.plan import Plan
from overparam.pipeline.runs import Run
from overparam.pipeline.store import read_frame, write_frame
from overparam.plots.render import render
from overparam.review.page import write_page
from overparam.review.verdicts import write_verdicts
from overparam.settings.model import SCALES

PARTS = {"table_6_1": "model"}  # Each network is recorded by itself, with both of its optimisers.


def record_runs() -> None:
    """Records each exhibit from the largest scale whose own, unchanged runs are all stored.

    A recorded part is replaced only by one of the same scale or a larger one.
    """
    plans = [Plan({"scale": scale}) for scale in SCALES]
    for exhibit in STANDARD:
        path, by = REFERENCE / f"{exhibit}.parquet", PARTS.get(exhibit)
        parts = _split(read_frame(path), by) if path.exists() else {}
        renewed = {}
        for plan in plans:
            for part, runs in _finished(plan.runs[exhibit], by).items():
                kept = parts[part]["scale"].iloc[0] if part in parts else SCALES[0]
                if SCALES.index(plan.settings.scale) >= SCALES.index(kept):
                    renewed[part] = plan, runs
        for part, (plan, runs) in renewed.items():
            parts[part] = plan.gathered(exhibit, runs)
            print(f"Recorded {exhibit} {part}".strip(), f"at scale {plan.settings.scale}")
        if renewed:
            write_frame(pd.concat([parts[part] for part in sorted(parts)]), path)


def redraw_reference() -> None:
    """Draws, judges and presents the recorded parquet. Needs no runs and no data."""
    by_scale = {scale: commands(Plan({"scale": scale})) for scale in SCALES}
    own = {}
    for exhibit in STANDARD:
        if (path := REFERENCE / f"{exhibit}.parquet").exists():
            render(exhibit, path, REFERENCE, recorded=True)
            own[exhibit] = by_scale[max(read_frame(path)["scale"], key=SCALES.index)][exhibit]
    if not own:
        raise UserError(
            f"{Path.cwd() / REFERENCE} holds no results. Build exhibits, then `record`."
        )
    write_verdicts(REFERENCE, own)
    write_page(REFERENCE, REFERENCE, own, recorded=True)
    print(f"Recorded page: {REFERENCE / 'index.html'}")


def _split(frame: pd.DataFrame, by: str | None) -> dict[str, pd.DataFrame]:
    return {str(part): rows for part, rows in frame.groupby(by)} if by else {"": frame}


def _finished(runs: list[Run], by: str | None) -> dict[str, list[Run]]:
    parts: dict[str, list[Run]] = {}
    for run in runs:
        parts.setdefault(run.settings[by] if by else "", []).append(run)
    return {part: own for part, own in parts.items() if all(run.path.exists() for run in own)}
