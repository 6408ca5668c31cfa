"""Copies finished runs into the recorded results."""

import json
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from overparam.jobs.gather import gathered, read_exhibit
from overparam.planning.catalog import EXHIBITS, RECORDED
from overparam.planning.plan import Plan
from overparam.settings.general import SCALES
from overparam.store.atomic import replacing
from overparam.store.frames import take_in, write_frame
from overparam.store.locations import REFERENCE, RUNS
from overparam.store.runs import Run

# Finished runs at `paper` that cannot be recorded until the others of their part have finished.
PENDING = Path("pending_runs")

PartName = tuple[str, str]  # A value of the exhibit's column `part`, and a `recorded_with` as JSON.


def record_exhibits() -> None:
    """Records each exhibit, or part of one, from the largest scale whose own runs are all stored.

    A recorded part is replaced only by one of the same scale or a larger one.
    """
    for kept in PENDING.glob("*/*.parquet"):
        if not (stored := RUNS / kept.relative_to(PENDING)).exists():
            _copy(kept, stored)
    pending = {run.path for name in RECORDED for run in _record(name)}
    for stored in pending:
        _copy(stored, PENDING / stored.relative_to(RUNS))
    for kept in PENDING.glob("*/*.parquet"):
        if RUNS / kept.relative_to(PENDING) not in pending:
            kept.unlink()


def origins(name: str, frame: pd.DataFrame) -> Iterator[tuple[Plan, pd.DataFrame]]:
    """A recorded exhibit's rows, with each of the plans that made them. The largest is first."""
    for scale in reversed(SCALES):
        for settings, rows in frame[frame["scale"] == scale].groupby("recorded_with"):
            yield _plan(name, scale, str(settings)), rows


def keys_in(rows: pd.DataFrame) -> set[str]:
    """The keys of the runs that these rows show. A row that rests on two has both."""
    return {key for joined in rows["run_key"].unique() for key in joined.split("+")}


def _record(name: str) -> list[Run]:
    """Renews the exhibit's finished parts. Returns the stored runs of those that still wait."""
    exhibit, path = EXHIBITS[name], REFERENCE / f"{name}.parquet"
    parts = _split(read_exhibit(path), exhibit.part) if path.exists() else {}
    renewed, waiting = {}, []
    for scale in exhibit.recorded_from:
        for settings in map(json.dumps, exhibit.recorded_with):
            plan = _plan(name, scale, settings)
            for value, runs in _grouped(plan.runs[name], exhibit.part).items():
                recorded = parts.get((value, settings))
                recorded_scale = SCALES[0] if recorded is None else recorded["scale"].iloc[0]
                stored = [run for run in runs if take_in(run)]
                if len(stored) == len(runs) and SCALES.index(scale) >= SCALES.index(recorded_scale):
                    renewed[value, settings] = plan, runs
                elif scale == "paper" and not _shows(recorded, runs):
                    waiting += stored
    for (value, settings), (plan, runs) in renewed.items():
        parts[value, settings] = gathered(plan, name, runs).assign(recorded_with=settings)
        print(f"Recorded {name} {value}".strip(), "at scale", plan.settings.scale, file=sys.stderr)
    if renewed:
        frame = pd.concat([parts[part] for part in sorted(parts, key=lambda p: (p[0], len(p[1])))])
        hook = exhibit.before_recording
        write_frame(resolve_name(hook)(frame) if hook else frame, path)
    return waiting


@cache
def _plan(name: str, scale: str, settings: str) -> Plan:
    return Plan({"scale": scale, **json.loads(settings)}, [name])


def _split(frame: pd.DataFrame, by: str | None) -> dict[PartName, pd.DataFrame]:
    values: Any = frame[by] if by else pd.Series("", frame.index)
    groups = frame.groupby([values, "recorded_with"])
    return {(str(value), str(settings)): rows for (value, settings), rows in groups}


def _grouped(runs: Iterable[Run], by: str | None) -> dict[str, list[Run]]:
    parts: dict[str, list[Run]] = {}
    for run in runs:
        parts.setdefault(str(run.columns[by]) if by else "", []).append(run)
    return parts


def _shows(recorded: pd.DataFrame | None, runs: Iterable[Run]) -> bool:
    """Whether the recorded rows are of these runs: at `paper`, and from no others."""
    if recorded is None or recorded["scale"].iloc[0] != "paper":
        return False
    return keys_in(recorded) <= {run.key for run in runs}


def _copy(source: Path, target: Path) -> None:
    with replacing(target) as stream:
        stream.write(source.read_bytes())
