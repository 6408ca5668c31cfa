"""Takes finished runs into the record, and gathers the recorded exhibits from it."""

import sys
from pathlib import Path

import pandas as pd

from overparam.jobs.gather import gathered
from overparam.planning.catalog import RECORDED
from overparam.planning.plan import Plan
from overparam.settings.general import RECORDED_SCALE
from overparam.store.frames import read_frame, read_run, take_in, write_frame
from overparam.store.locations import REFERENCE
from overparam.store.record import recorded_files, write_record
from overparam.store.runs import Run
from overparam.studies.chapter_4.summary import thinned
from overparam.studies.volterra.summary import in_single_precision


def plan_of_the_record(folder: Path) -> Plan:
    """What recorded.yaml asks for, with the runs that the record in `folder` has."""
    return Plan({"scale": RECORDED_SCALE}, RECORDED, record=folder)


def record_exhibits() -> None:
    """Records each finished run that recorded.yaml asks for, and each exhibit that is then whole.

    A recorded run is never replaced. It is dropped once nothing asks for it and nothing is missing.
    """
    plan = plan_of_the_record(REFERENCE)
    planned = {run.key: run for runs in plan.runs.values() for run in runs}
    kept = {
        key: (run.experiment.name, read_run(run) if run.recorded else _small(run))
        for key, run in planned.items()
        if take_in(run)
    }
    if len(kept) < len(planned):
        for key, path in recorded_files(REFERENCE).items():
            kept.setdefault(key, (path.stem.rpartition("-")[0], read_frame(path, key)))
    write_record(REFERENCE, kept.values())
    plan = plan_of_the_record(REFERENCE)
    for name in RECORDED:
        if missing := {run.key for run in plan.runs[name] if not run.recorded}:
            print(f"{name} stays as it was: {len(missing)} runs are not stored.", file=sys.stderr)
        else:
            write_frame(as_recorded(plan, name), REFERENCE / f"{name}.parquet")


def as_recorded(plan: Plan, name: str) -> pd.DataFrame:
    """An exhibit's rows from the recorded runs, which were computed at the scale `paper`."""
    return gathered(plan, name).assign(scale="paper")


def _small(run: Run) -> pd.DataFrame:
    """A run's rows as the record keeps them."""
    rows = read_run(run)
    if run.experiment.name == "relu_descent":
        return thinned(rows, run.columns["target_loss"])
    return in_single_precision(rows) if run.experiment.name.startswith("volterra") else rows
