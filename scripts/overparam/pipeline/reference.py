"""The recorded results in figures/reference/."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

from overparam.drawing.export import render
from overparam.errors import UserError
from overparam.pipeline.catalog import EXHIBITS, STANDARD
from overparam.pipeline.commands import commands
from overparam.pipeline.gather import gathered
from overparam.pipeline.ledger import CLAIMS
from overparam.pipeline.plan import Plan
from overparam.review.commands import Commands
from overparam.review.page import write_page
from overparam.review.verdicts import write_verdicts
from overparam.settings.general import SCALES
from overparam.store.frames import read_frame, write_frame
from overparam.store.locations import REFERENCE
from overparam.store.runs import Run

PARTS = {"table_6_1": "model"}  # Each network is recorded by itself, with both of its optimisers.
DRAWING_PROCESSES = 2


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
            parts[part] = gathered(plan, exhibit, runs)
            print(f"Recorded {exhibit} {part}".strip(), f"at scale {plan.settings.scale}")
        if renewed:
            write_frame(pd.concat([parts[part] for part in sorted(parts)]), path)


def redraw_reference() -> None:
    """Draws, judges and presents the recorded parquet. Needs no runs and no data."""
    if not (own := recorded_commands(REFERENCE)):
        raise UserError(
            f"{Path.cwd() / REFERENCE} holds no results. Build exhibits, then `record`."
        )
    draw = partial(render, folder=REFERENCE, recorded=True)
    with ProcessPoolExecutor(DRAWING_PROCESSES, get_context("spawn")) as pool:
        list(
            pool.map(
                draw,
                (EXHIBITS[name].draw for name in own),
                (REFERENCE / f"{exhibit}.parquet" for exhibit in own),
            )
        )
    write_verdicts(CLAIMS, REFERENCE, own)
    write_page(EXHIBITS, REFERENCE, REFERENCE, own, recorded=True)
    print(f"Recorded page: {REFERENCE / 'index.html'}")


def recorded_commands(folder: Path) -> dict[str, Commands]:
    """The commands of each exhibit that is recorded in `folder`, at its recorded scale."""
    by_scale = {scale: commands(Plan({"scale": scale})) for scale in SCALES}
    return {
        exhibit: by_scale[max(read_frame(path)["scale"], key=SCALES.index)][exhibit]
        for exhibit in STANDARD
        if (path := folder / f"{exhibit}.parquet").exists()
    }


def _split(frame: pd.DataFrame, by: str | None) -> dict[str, pd.DataFrame]:
    return {str(part): rows for part, rows in frame.groupby(by)} if by else {"": frame}


def _finished(runs: list[Run], by: str | None) -> dict[str, list[Run]]:
    parts: dict[str, list[Run]] = {}
    for run in runs:
        parts.setdefault(run.settings[by] if by else "", []).append(run)
    return {part: own for part, own in parts.items() if all(run.path.exists() for run in own)}
