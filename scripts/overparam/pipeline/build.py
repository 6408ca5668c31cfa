"""What the Snakefile's rules ask for: inputs, commands and resources. Asking writes nothing.

Snakemake decides by timestamps and by its own records, which miss changes and invent others. Here
content decides: a job that is out of date is forced, and one that is not has `ancient` inputs.
"""

import json
import math
import os
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from snakemake.settings.types import DeploymentMethod

from overparam.datasets.catalog import DATASETS
from overparam.datasets.files import missing
from overparam.errors import UserError
from overparam.pipeline import recovery
from overparam.pipeline.catalog import EXHIBITS, SURVEYS
from overparam.pipeline.plan import Job, Plan
from overparam.pipeline.steps import Step, Steps
from overparam.settings.merge import refuse_altered_variant
from overparam.store.locations import INSTALLED, PACKAGE, STATE
from overparam.store.machine import visible_gpus

SLOWEST_MACHINE = 5  # A cluster's time limit is this many times our estimate, plus start-up.
NEEDS = {
    "custom": "custom={path: FILE, target: NAME}",
    "sweep": "sweep={exhibit: table_6_2, over: {cubic_cnn.width: [10, 20]}}",
}


class Build:
    """One call of Snakemake. Methods that take `wildcards` are called as it builds its graph."""

    def __init__(self, config: Mapping[str, Any], workflow: Any) -> None:
        self.workflow = workflow
        with _without_traceback():
            given = workflow.config_settings
            refuse_altered_variant(config, given.config_args or [], given.configfiles)
            self.plan = Plan(config)
            if workflow.is_main_process:
                for name in [*EXHIBITS, "sweep"]:
                    self.plan.refuse_too_large(self.plan.runs_of(name))

    @cached_property
    def steps(self) -> Steps:
        return Steps(self.plan, self.workflow.dag_settings.targets)

    def command(self, wildcards: Any) -> str:
        """Starts a job with the user's settings. It works as printed, in any shell."""
        python = [sys.executable, "-P", "-m", "overparam"]
        if DeploymentMethod.CONDA in self.workflow.deployment_settings.deployment_method:
            python[0] = "python"
            if INSTALLED:  # The folder has other packages too, which must not hide conda's.
                start = f"import sys, runpy; sys.path.append({str(PACKAGE.parent)!r}); "
                python[2:] = ["-c", start + "runpy.run_module('overparam', run_name='__main__')"]
        if not INSTALLED:
            folders = [str(PACKAGE.parent), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
            python = ["env", f"PYTHONPATH={os.pathsep.join(filter(None, folders))}", *python]
        settings = json.dumps(self.plan.user, default=str, ensure_ascii=False)
        return shlex.join([*python, "job", *(["--settings", settings] if self.plan.user else [])])

    def job(self, wildcards: Any) -> Job:
        return self.plan.job(wildcards.job)

    def minutes(self, wildcards: Any) -> int:
        """A job's time limit."""
        return 5 + math.ceil(SLOWEST_MACHINE * self.job(wildcards).seconds / 60)

    def data(self, wildcards: Any) -> list[str]:
        """Asks for the job's data sets that `data_dir` lacks."""
        names = self.job(wildcards).downloads
        lacking = (name for name in names if missing(DATASETS[name], self.plan.data_dir))
        return [self._forced(STATE / "data" / f"{name}.done") for name in lacking]

    def runs(self, wildcards: Any) -> list[Any]:
        """The marks of the jobs behind an exhibit. A job whose runs were copied in has none."""
        if not (runs := self.plan.runs_of(name := wildcards.exhibit)):
            sys.exit(f"overparam: {name} needs its settings, as in: --config '{NEEDS[name]}'")
        step, job_of = self.steps.gather(name), self.plan.job_of(name)
        marks = {job_of[run.key].mark for run in runs}
        marks = {mark for mark in marks if mark.exists()}
        if self.steps.is_stale(step):
            from overparam.store.frames import is_intact  # pyarrow is slow to import.

            with _without_traceback():
                lacking = (run for run in runs if not is_intact(run.path, run.key))
                marks |= {Path(self._forced(job_of[run.key].mark)) for run in lacking}
        return self._inputs(step, sorted(marks))

    def sources(self, find: Callable[[Steps], Step]) -> Callable[[Any], list[Any]]:
        """The input function of a step: the files that other rules make for it."""
        return lambda wildcards: self._inputs(
            step := find(self.steps), self.steps.made(step.sources)
        )

    def checked(self, wildcards: Any) -> list[str]:
        """The figure or table behind the claim that the setting `claim` names."""
        from overparam.pipeline.ledger import find_claim  # pandas is slow to import.

        with _without_traceback():
            return list(map(str, self.plan.drawings(find_claim(self.plan.settings.claim).exhibit)))

    def gpu(self, wildcards: Any) -> int | None:
        """1 for a job that will train on a GPU. Snakemake then runs no more of them than fit."""
        return 1 if self._gpus else None

    def title(self, name: str) -> str:
        return (EXHIBITS | SURVEYS)[name].title

    @cached_property
    def _gpus(self) -> int:
        s, workflow = self.plan.settings, self.workflow
        local = not workflow.executor_plugin or workflow.local_exec
        return 0 if s.device == "cpu" else s.gpus or (visible_gpus() if local else 0)

    def _inputs(self, step: Step, files: list[Path]) -> list[Any]:
        self._prepared  # noqa: B018
        wishes = self.workflow.dag_settings
        if self.steps.is_stale(step):
            self._forced(*step.outputs)
        elif not (wishes.forcerun or wishes.forcetargets):
            return [ancient(str(path)) for path in files]
        return list(map(str, files))

    def _forced(self, *paths: Path) -> str:
        self.workflow.dag.forcefiles.update(str(path) for path in paths if path.exists())
        return str(paths[0])

    @cached_property
    def _prepared(self) -> object:
        """Sets Snakemake's own records aside. A real build clears the locks of a killed one."""
        workflow = self.workflow
        workflow.dag_settings.rerun_triggers = frozenset()
        workflow.dag.ignore_incomplete = True  # No output is ever half written.
        builds = workflow.is_main_process and workflow.executor_plugin and not workflow.dryrun
        if builds and workflow.local_exec and self._gpus and "gpu" not in workflow.global_resources:
            workflow.register_resource("gpu", self._gpus)  # Before the scheduler copies them.
        with _without_traceback():
            return builds and recovery.clear_after_kill()


@contextmanager
def _without_traceback() -> Iterator[None]:
    try:
        yield
    except (UserError, OSError) as error:
        sys.exit(f"overparam: {error}")
