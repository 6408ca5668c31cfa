"""Removes stored runs, on request only."""

import sys
from collections.abc import Iterable
from pathlib import Path

from overparam.errors import UserError
from overparam.pipeline.catalog import EXHIBITS
from overparam.pipeline.plan import Plan
from overparam.settings.general import SCALES
from overparam.store.frames import read_frame
from overparam.store.locations import RUNS


def forget_runs(plan: Plan) -> None:
    """Removes the runs of the exhibits that the setting `exhibits` names."""
    if not plan.settings.exhibits:
        raise UserError("forget needs to know what: add --config exhibits=fig_6_2, for example.")
    runs = (run for name in plan.reviewed for run in plan.runs[name])
    _remove({path for run in runs for path in run.path.parent.glob(f"{run.key}.*")})


def prune_runs(plan: Plan) -> None:
    """Removes the runs that no stored exhibit shows, and that neither `plan` nor a scale needs."""
    plans = (plan, *(Plan({"scale": scale}) for scale in SCALES))
    used = {
        run.key for each in plans for name in [*EXHIBITS, "sweep"] for run in each.runs_of(name)
    }
    for path in RUNS.parent.glob("*/*.parquet"):
        if path.stem != "claims":
            used.update(k for keys in read_frame(path)["run_key"].unique() for k in keys.split("+"))
    _remove(path for path in RUNS.glob("*/*") if path.name.strip(".").split(".")[0] not in used)


def _remove(paths: Iterable[Path]) -> None:
    stored = [path for path in sorted(paths) if path.suffix != ".lock"]
    for path in stored:
        print(f"Removing {path}")
        path.unlink()
    print(f"Removed {len(stored)} files.", file=sys.stderr)
