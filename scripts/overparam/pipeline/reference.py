"""The recorded results in figures/reference/."""

import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

from overparam.drawing.style import Look
from overparam.errors import UserError
from overparam.pipeline.catalog import EXHIBITS, RECORDED
from overparam.pipeline.drawing import render
from overparam.pipeline.gather import gathered, read_exhibit
from overparam.pipeline.judging import Plans, present, verdicts, write_verdicts
from overparam.pipeline.plan import Plan
from overparam.pipeline.robustness import robustness
from overparam.settings.general import SCALES
from overparam.store.frames import take_in, write_frame
from overparam.store.locations import REFERENCE
from overparam.store.runs import Run

DRAWING_PROCESSES = 2
ROBUSTNESS = REFERENCE / "robustness.parquet"


def record_runs() -> None:
    """Records each exhibit, or part of one, from the largest scale whose own runs are all stored.

    A recorded part is replaced only by one of the same scale or a larger one.
    """
    plans = {scale: Plan({"scale": scale}) for scale in SCALES}
    for name in RECORDED:
        path, by = REFERENCE / f"{name}.parquet", EXHIBITS[name].part
        parts = _split(read_exhibit(path), by) if path.exists() else {}
        renewed = {}
        for scale in EXHIBITS[name].recorded_from:
            for part, runs in _finished(plans[scale].runs[name], by).items():
                kept = parts[part]["scale"].iloc[0] if part in parts else SCALES[0]
                if SCALES.index(scale) >= SCALES.index(kept):
                    renewed[part] = scale, runs
        for part, (scale, runs) in renewed.items():
            parts[part] = gathered(plans[scale], name, runs)
            print(f"Recorded {name} {part}".strip(), f"at scale {scale}", file=sys.stderr)
        if renewed:
            write_frame(pd.concat([parts[part] for part in sorted(parts)]), path)
    if _finished(plans["paper"].runs_of("robustness"), None):
        write_frame(robustness(plans["paper"]), ROBUSTNESS)
        print("Recorded robustness", file=sys.stderr)


def redraw_reference() -> None:
    """Draws, judges and presents the recorded parquet. Needs no runs and no data."""
    if not (plans := recorded_plans(REFERENCE)):
        raise UserError(
            f"{Path.cwd() / REFERENCE} holds no results. Build exhibits, then `record`."
        )
    with ProcessPoolExecutor(DRAWING_PROCESSES, get_context("spawn")) as pool:
        list(pool.map(_redraw, [*plans, *["robustness"] * ROBUSTNESS.exists()]))
    paths = [REFERENCE / name for name in ("claims.parquet", "review.md", "claims.tex")]
    write_verdicts(verdicts(REFERENCE, plans, ROBUSTNESS, recorded=True), paths, "Recorded results")
    present(REFERENCE, REFERENCE, plans, curve=ROBUSTNESS.exists(), recorded=True)
    print(f"Recorded page: {REFERENCE / 'index.html'}", file=sys.stderr)


def recorded_plans(folder: Path) -> Plans:
    """The plan of each exhibit that is recorded in `folder`, at its largest recorded scale."""
    plans = {scale: Plan({"scale": scale}, []) for scale in SCALES}
    return {
        name: plans[max(read_exhibit(path)["scale"], key=SCALES.index)]
        for name in RECORDED
        if (path := folder / f"{name}.parquet").exists()
    }


def _redraw(name: str) -> None:
    paths = [REFERENCE / path.name for path in Plan({}, []).drawings(name)[:2]]
    render(REFERENCE / f"{name}.parquet", paths, Look(), recorded=True)


def _split(frame: pd.DataFrame, by: str | None) -> dict[str, pd.DataFrame]:
    return {str(part): rows for part, rows in frame.groupby(by)} if by else {"": frame}


def _finished(runs: list[Run], by: str | None) -> dict[str, list[Run]]:
    parts: dict[str, list[Run]] = {}
    for run in runs:
        parts.setdefault(run.columns[by] if by else "", []).append(run)
    return {part: own for part, own in parts.items() if all(map(take_in, own))}
