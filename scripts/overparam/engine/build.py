"""What the Snakefile's rules ask for: inputs, commands and resources. Asking writes nothing.

Snakemake decides by timestamps and by its own records, which miss changes and invent others. Here
content decides: a job that is out of date is forced, and one that is not has `ancient` inputs.
"""

import json
import math
import os
import shlex
import sys
import time
from collections import UserString
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from overparam.datasets.catalog import DATASETS
from overparam.datasets.files import missing
from overparam.engine.fork_server import ADDRESS
from overparam.engine.internals import Snakemake, survive_without_solver
from overparam.engine.locks import LiveBuild
from overparam.engine.steps import Step, Steps
from overparam.errors import UserError, refuse_dangling_links
from overparam.planning.catalog import CHECK, SWEEPS
from overparam.planning.cpu_time import refuse_long_cpu_training
from overparam.planning.edits import Edited
from overparam.planning.grouping import Job
from overparam.planning.plan import Plan
from overparam.planning.refusals import refuse_misspelt_arguments, refuse_too_large
from overparam.settings.files import refuse_dropped_settings
from overparam.settings.merge import refuse_mistyped
from overparam.store.locations import INSTALLED, JOBS, PACKAGE, RUNS, STATE
from overparam.store.machine import visible_gpus
from overparam.store.runs import Run
from overparam.studies.extension import as_typed

SLOWEST_MACHINE = 5  # A cluster's time limit is this many times our estimate, plus start-up.
CUDA_MEGABYTES = 4000  # An allowance, not a measurement, for CUDA's libraries in the host's memory.
NEEDS = {
    "custom": "custom={path: FILE, target: NAME}",
    "sweep": "sweep={exhibit: table_6_2, over: {cubic_cnn.width: [10, 20]}}",
}


class Build:
    """One call of Snakemake. Methods that take `wildcards` are called as it builds its graph."""

    def __init__(self, config: Mapping[str, Any], workflow: Any) -> None:
        self.snakemake = Snakemake(workflow)
        self._reasons: dict[str, Step] = {}  # By file, the step whose being stale has it made.
        self._warned: set[Step] = set()
        self._jobs: dict[str, Job] = {}  # By name, those found so far.
        survive_without_solver()
        with _without_traceback():
            if self.snakemake.is_main_process:
                refuse_dropped_settings(sys.argv[1:])
            refuse_mistyped(config, *self.snakemake.given_config)
            self.plan = Plan(as_typed(config, *self.snakemake.given_config))
            refuse_dangling_links(self.plan.results, self.plan.figures, RUNS, JOBS, STATE)
            if self.snakemake.reports and not self.plan.figures.exists():
                raise UserError(
                    f"{self.plan.figures} is not built, so there is nothing to report. Build it "
                    "first, or give --report the --config of the build that you mean."
                )
            if self.snakemake.is_main_process:
                refuse_misspelt_arguments(self.plan)
        self.exhibits = [*self.plan.exhibits, *SWEEPS, CHECK]

    def follow_rules(self) -> None:
        """Plans anew if a rule names another function than the usual one for its files.

        That function's code is then in the keys, and in what decides whether to draw again.
        """
        plan = self.plan
        usual = {f"plot {name}": plan.plot(name) for name in (*plan.exhibits, *SWEEPS)}
        for experiment in {run.experiment for runs in plan.runs.values() for run in runs}:
            usual[f"train {experiment.name}"] = experiment.function.removeprefix("overparam.")
        named = {
            f"{kind} {output.parent.name if kind == 'train' else output.stem}": name
            for output, params in self.snakemake.rules
            for kind, name in params.items()
            if kind in ("train", "plot")
        }
        if others := {key: name for key, name in named.items() if usual.get(key, name) != name}:
            with _without_traceback():
                self.plan = Plan({**plan.user, "functions": others})

    @cached_property
    def steps(self) -> Steps:
        return Steps(self.plan, self._graph.targets)

    def command(self, wildcards: Any) -> str:
        """The start of a job's command. It works as printed, in any shell."""
        if self.snakemake.reports:  # A report is passed on, so it shows no path of the user's.
            return "python -m overparam"
        python = [sys.executable, "-P", "-m", "overparam"]
        if self.snakemake.uses_conda:
            python[0] = "python"
            if INSTALLED:  # The folder has other packages too, which must not hide conda's.
                start = f"import sys, runpy; sys.path.append({str(PACKAGE.parent)!r}); "
                python[2:] = ["-c", start + "runpy.run_module('overparam', run_name='__main__')"]
        if not INSTALLED:
            folders = [str(PACKAGE.parent), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
            python = ["env", f"PYTHONPATH={os.pathsep.join(filter(None, folders))}", *python]
        if wildcards.get("job") and self._on_gpu(self.job(wildcards)):
            python = ["env", "-u", ADDRESS, *python]  # CUDA does not survive the server's fork.
        return shlex.join(python)

    def settings(self, wildcards: Any) -> str:
        """The end of a job's command: the user's settings.

        Importing a study may change anything, such as torch's default type. So a job that computes
        is told of no study but its own.
        """
        user = dict(self.plan.user)
        if wildcards.get("job") and (studies := set(self.plan.studies)):
            own = studies & {self.job(wildcards).runs[0].settings.get("study")}
            user = {key: user[key] for key in user if key not in studies - own}
            user["studies"] = list(own)
        text = json.dumps(user, default=str)  # In ASCII, which every locale can pass on.
        return f"--settings {shlex.quote(text)}" if user and not self.snakemake.reports else ""

    def drawings(self, name: str) -> list[str]:
        """An exhibit's figure or table."""
        with _without_traceback():
            return list(map(str, self.plan.drawings(name)))

    def job(self, wildcards: Any) -> Job:
        """The job that the wildcard `job` names. A sweep's own jobs end in _sweep."""
        with _without_traceback():
            if (name := wildcards.get("job")) not in self._jobs:
                self._jobs |= {j.name: j for j in self.plan.job_of(name.partition("_")[2]).values()}
            if name not in self._jobs:
                raise Edited
        return self._jobs[name]

    def megabytes(self, wildcards: Any) -> int:
        """The memory that a job asks for."""
        job = self.job(wildcards)
        return job.megabytes + (CUDA_MEGABYTES if self._on_gpu(job) else 0)

    def minutes(self, wildcards: Any) -> int:
        """A job's time limit."""
        return 5 + math.ceil(SLOWEST_MACHINE * self.job(wildcards).seconds / 60)

    def data(self, wildcards: Any) -> list[str]:
        """Asks for the job's data sets that `data_dir` lacks."""
        names = self.job(wildcards).downloads
        lacking = (name for name in names if missing(DATASETS[name], self.plan.data_dir))
        self._graph.force(flags := [STATE / "data" / f"{name}.done" for name in lacking])
        return list(map(str, flags))

    def runs(self, wildcards: Any) -> list[Any]:
        """The outputs of the jobs behind an exhibit. A run that is only stored needs no job."""
        with _without_traceback():
            if not (runs := self.plan.runs_of(name := wildcards.exhibit)):
                raise UserError(f"{name} needs its settings, as in: --config '{NEEDS[name]}'")
            runs = [run for run in runs if not run.recorded]
            step, job_of = self.steps.gather(name), self.plan.job_of(name)
            files = {job_of[run.key].output for run in runs}
            files = {path for path in files if path.exists() or self._graph.user_forces_file(path)}
            if self.steps.is_stale(step):
                from overparam.store.frames import is_intact  # pyarrow is slow to import.

                lacking = [run for run in runs if not is_intact(run.path, run.key)]
                if self.snakemake.is_main_process:
                    refuse_too_large(self.plan, lacking)
                self._force(step, forced := {job_of[run.key].output for run in lacking})
                files |= forced
            return self._inputs(step, sorted(files))

    def sources(self, find: Callable[[Steps], Step]) -> Callable[[Any], list[Any]]:
        """The input function of a step: the files that other rules make for it."""

        def inputs(wildcards: Any) -> list[Any]:
            with _without_traceback():
                return self._inputs(step := find(self.steps), self.steps.made(step.sources))

        return inputs

    def why(self, wildcards: Any, output: Any) -> UserString:
        """In a dry run, the end of a job's message: what has changed.

        It is no plain string, because Snakemake would keep that and take a new one for a change.
        """
        if self.snakemake.builds or not self.snakemake.is_main_process:
            return UserString("")
        step = self._reasons.get(str(output[0]))
        return UserString(f" ({self.steps.why_stale(step) if step else 'as asked'})")

    def forced_runs(self) -> list[Run]:
        """The stored runs of the jobs that the user has forced."""
        jobs = (job for job in self._computing() if self._graph.user_forces_file(job.output))
        return [run for job in jobs for run in job.runs if run.is_stored]

    def refuse_long_training(self) -> None:
        """Stops before any job where the CNNs would keep a CPU busy for days."""
        with _without_traceback():
            refuse_long_cpu_training(self.plan, self.runs_to_compute())

    def runs_to_compute(self) -> list[Run]:
        """The runs that are not stored, and those that the user has forced."""
        new = [run for job in self._computing() for run in job.runs if not run.is_stored]
        return [*new, *self.forced_runs()]

    def _computing(self) -> list[Job]:
        return [self.job({"job": job.name}) for job in self._graph.jobs(to_run=True) if job.name]

    def claim_files(self) -> None:
        """Stops where another build is at work on the same files."""
        inputs = {path for job in self._graph.jobs(to_run=False) for path in job.inputs}
        writes = {path for job in self._graph.jobs(to_run=True) for path in job.outputs}
        with _without_traceback():
            if inputs or writes:
                self._live.claim(inputs, writes)

    def undo_future_dates(self) -> None:
        """Resets inputs' dates that are in the future, as a ZIP's may be. Their jobs would fail."""
        for path in {path for job in self._graph.jobs(to_run=True) for path in job.inputs}:
            with suppress(FileNotFoundError):
                if Path(path).stat().st_mtime > time.time():
                    os.utime(path)

    def checked(self, wildcards: Any) -> list[str]:
        """The verdict on the claim that the setting `claim` names, if there can be one."""
        from overparam.reporting.check import refuse_untestable  # pandas is slow to import.

        with _without_traceback():
            refuse_untestable(self.plan)
        return [str(self.plan.parquet(CHECK))]

    def gpu(self, wildcards: Any) -> int | None:
        """1 for a job that will train on a GPU. Snakemake then runs no more of them than fit."""
        return 1 if self._gpus else None

    @cached_property
    def _gpus(self) -> int:
        settings = self.plan.settings
        if settings.device == "cpu":
            return 0
        found = settings.gpus or (visible_gpus() if self.snakemake.is_local else 0)
        return found or (1 if settings.device == "cuda" else 0)

    def _on_gpu(self, job: Job) -> bool:
        return bool(job.runs[0].experiment.uses_gpu and self._gpus)

    def _inputs(self, step: Step, files: list[Path]) -> list[Any]:
        if self.steps.is_stale(step):
            # Snakemake would take the outdated outputs, and say nothing of the missing rule.
            for path in (p for p in files if not self._graph.has_rule_for(p)):
                raise UserError(f"No rule makes {path}, which {step.outputs[0]} needs.")
            self._force(step, step.outputs)
            if self.snakemake.reports and step.outputs[0].is_relative_to(self.plan.figures):
                self._warn_once(step)
        elif not self._graph.user_forces:
            return [ancient(str(path)) for path in files]
        return list(map(str, files))

    def _warn_once(self, step: Step) -> None:
        """Warns of a stale or missing file, which Snakemake's report would pass over in silence."""
        if step not in self._warned:
            self._warned.add(step)
            path, why = step.outputs[0], self.steps.why_stale(step)
            outcome = "is out of date in this report" if path.exists() else "is not in this report"
            print(f"Warning: {path} {outcome} ({why}). Build it first.", file=sys.stderr)

    def _force(self, step: Step, paths: Collection[Path]) -> None:
        self._graph.force(paths)
        self._reasons |= dict.fromkeys(map(str, paths), step)

    @cached_property
    def _graph(self) -> Snakemake:
        """Snakemake, once it builds its graph. A real build first registers as running."""
        self.snakemake.check_graph()
        if self.snakemake.reports:
            self.snakemake.ignore_incomplete()
        if self.snakemake.builds:
            self._live  # noqa: B018
            if self.snakemake.is_local and self._gpus:
                self.snakemake.provide_gpus(self._gpus)  # Before the scheduler copies them.
        return self.snakemake

    @cached_property
    def _live(self) -> LiveBuild:
        with _without_traceback():
            return LiveBuild()


@contextmanager
def _without_traceback() -> Iterator[None]:
    try:
        yield
    except (UserError, OSError) as error:
        sys.exit(f"overparam: {error}")
