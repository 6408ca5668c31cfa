"""What the Snakefile's rules ask for: files to make, stamps to watch, and resources.

Snakemake decides by timestamps, which miss changes and invent others. So a step whose content is
up to date has `ancient` inputs, and one that is out of date has its stamp renewed.
"""

import json
import math
import os
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from overparam.catalog.exhibits import EXHIBITS
from overparam.datasets.catalog import DATASETS
from overparam.datasets.files import missing
from overparam.errors import UserError
from overparam.locations import INSTALLED, PACKAGE
from overparam.pipeline import recovery, steps
from overparam.pipeline.plan import SETTINGS_VARIABLE, STATE, Job, Plan

LONG_AGO = 10**9  # The time of every mark, so that none looks newer than what was made from it.
SLOWEST_MACHINE = 5  # A cluster's time limit is this many times our estimate, plus start-up.


def start(config: Mapping[str, Any], *, main_process: bool) -> "Build":
    """Checks the settings and prepares the folder. A mistake ends in a message, not a traceback."""
    try:
        build = Build(config)
        if main_process:
            build.reconcile()
    except (UserError, OSError) as error:
        sys.exit(f"overparam: {error}")
    _prepend("PATH", Path(sys.executable).parent)
    if not INSTALLED:
        _prepend("PYTHONPATH", PACKAGE.parent)
    os.environ[SETTINGS_VARIABLE] = json.dumps(config, default=str)
    return build


class Build:
    """One call of Snakemake."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.plan = plan = Plan(config)
        self.stale: set[tuple[str, str]] = set()
        self.steps: dict[tuple[str, str], steps.Step] = {}  # Each after those that it needs.
        for name in filter(plan.runs.get, plan.runs):
            self.steps["gather", name] = steps.gather(plan, name)
            self.steps["draw", name] = steps.draw(plan, name)
        self.steps["judge", "claims"] = steps.judge(plan)
        self.steps["page", "index"] = steps.page(plan)

    def reconcile(self) -> None:
        """Makes the marks and stamps on the disk say what the files' content says."""
        self._folder_lock = recovery.clear_after_kill()
        plan = self.plan
        for job in plan.jobs.values():
            _set_mark(job.mark, all(run.path.exists() for run in job.runs))
        for name in {name for job in plan.jobs.values() for name in job.downloads}:
            _set_mark(self._data_mark(name), not missing(DATASETS[name], plan.data_dir))
        self.stale = self.outdated()
        for key, step in self.steps.items():
            stamp = step.receipt.with_suffix(".stamp")
            if key in self.stale or not stamp.exists():
                stamp.parent.mkdir(parents=True, exist_ok=True)
                stamp.write_text(str(time.time_ns()))  # Snakemake ignores a touch of a small file.

    def exhibit(self, name: str) -> list[str]:
        """An exhibit's files."""
        if not self.plan.runs[name]:
            sys.exit(
                "overparam: custom needs your file: --config 'custom={path: FILE, target: NAME}'"
            )
        return [str(path) for path in (self.plan.parquet(name), *self.plan.drawings(name))]

    def inputs(self, kind: str, name: str) -> list[Any]:
        """The inputs of a step: its stamp, and the files that other rules make for it."""
        plan, step = self.plan, self.steps[kind, name]
        files = [step.receipt.with_suffix(".stamp")]
        files += [path for path in step.sources if path.parent in (plan.results, plan.figures)]
        marks = (plan.job_of[run.key].mark for run in plan.runs[name]) if kind == "gather" else ()
        # Snakemake never looks at a job that is behind both a running job and an ancient input.
        watched = str if (kind, name) in self.stale else _ancient
        return [*map(watched, files), *map(str, dict.fromkeys(marks))]

    def title(self, wildcards: Any) -> str:
        return EXHIBITS[wildcards.exhibit].title

    def job(self, wildcards: Any) -> Job:
        return self.plan.jobs[wildcards.job]

    def data(self, wildcards: Any) -> list[Any]:
        """Marks that say that the job's data sets are in `data_dir`."""
        return [_ancient(self._data_mark(name)) for name in self.job(wildcards).downloads]

    def minutes(self, wildcards: Any) -> int:
        """A job's time limit."""
        return 5 + math.ceil(SLOWEST_MACHINE * self.job(wildcards).seconds / 60)

    def outdated(self) -> set[tuple[str, str]]:
        """The steps that are out of date, or come after one that is."""
        found, files = set(), set[Path]()
        for key, step in self.steps.items():
            if not files.isdisjoint(step.sources) or not step.is_current():
                found.add(key)
                files.update(step.outputs)
        return found

    def _data_mark(self, name: str) -> Path:
        return STATE / "data" / f"{name}.done"


def _ancient(path: Path) -> Any:
    return ancient(str(path))


def _set_mark(mark: Path, present: bool) -> None:
    if not present:
        mark.unlink(missing_ok=True)
        return
    mark.parent.mkdir(parents=True, exist_ok=True)
    mark.touch()
    os.utime(mark, (LONG_AGO, LONG_AGO))


def _prepend(variable: str, folder: Path) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))
