"""What a build prints: one line for each job, the time left, and then the verdicts or a cause."""

import atexit
import gc
import logging
import sys
import threading
import time
from importlib import import_module

from snakemake.settings.types import DeploymentMethod

from overparam.pipeline import recovery, warm
from overparam.pipeline.build import Build
from overparam.pipeline.imports import stages
from overparam.pipeline.steps import Steps
from overparam.store.code import remember_digests

STEP_SECONDS = 1  # Of a job that computes no run, and of any job's start.
WARM_FROM = 3  # Jobs.
CHATTER = ("Select jobs to execute", "Execute ", "Touching output file", "Activating conda")


class Console(logging.Filter):
    """Snakemake calls no handler when there is nothing to do, so that case is caught at exit."""

    def __init__(self, build: Build) -> None:
        self._build, self._workflow, self._started = build, build.workflow, time.time()
        if self._workflow.is_main_process:
            atexit.register(self._idle)

    def started(self) -> None:
        """Shortens what Snakemake prints from here on. Its log file and --verbose keep it all."""
        from tqdm import tqdm

        remember_digests()
        dag, plan = self._workflow.dag, self._build.plan
        self._seconds = {
            dag.jobid(job): STEP_SECONDS + (plan.job(name).seconds if name else 0)
            for job in dag.needrun_jobs()
            for name in [job.wildcards_dict.get("job")]
        }
        self._begun = 0
        conda = DeploymentMethod.CONDA in self._workflow.deployment_settings.deployment_method
        if self._workflow.local_exec and not conda and len(self._seconds) >= WARM_FROM:
            self._warm = warm.start(stages(plan, list(dag.needrun_jobs())))
        # While the jobs run, so that the verdicts follow at once.
        threading.Thread(target=import_module, args=["overparam.pipeline.announce"]).start()
        self._bar = tqdm(
            total=sum(self._seconds.values()),
            bar_format="{percentage:3.0f}% |{bar:20}| {elapsed}, about {remaining} left\r",
            smoothing=0,
            leave=False,
            disable=None,  # Where the output is no terminal.
        )
        if not self._workflow.output_settings.verbose:
            for handler in logging.getLogger("snakemake.logging").handlers:
                if getattr(handler, "stream", None) in (sys.stdout, sys.stderr):
                    handler.addFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        facts = vars(record)
        event = facts.get("event")
        if event == "job_info" and facts["rule_msg"]:
            self._begun += 1
            line = f"[{self._begun}/{len(self._seconds)}] {facts['rule_name']}: {facts['rule_msg']}"
            self._bar.write(line, file=sys.stderr)
        elif event == "job_finished":
            self._bar.update(self._seconds.get(facts["job_id"], 0))
        hidden = event in ("job_info", "job_finished", "job_started", "progress")
        return not hidden and not record.getMessage().startswith(CHATTER)

    def succeeded(self) -> None:
        """Prints, after all else, the verdicts on what was made or asked for, and where to look."""
        self._bar.close()
        atexit.unregister(self._idle)
        atexit.register(print, self._announcement(), file=sys.stderr)

    def failed(self) -> None:
        """Has the failed jobs' causes printed after all that Snakemake prints."""
        self._bar.close()
        atexit.unregister(self._idle)
        recovery.print_causes_at_exit(self._started)

    def _announcement(self) -> str:
        from overparam.pipeline.announce import announce  # pandas is slow to import.

        rules = {job.rule.name for job in self._workflow.dag.jobs}
        gc.freeze()  # Spares the last collection, at exit.
        return announce(Steps(self._build.plan), rules)

    def _idle(self) -> None:
        workflow, dag = self._workflow, self._workflow.dag
        if dag is None or not workflow.executor_plugin or workflow.dryrun:
            return
        resolved = len(dag.targetjobs) >= max(len(workflow.dag_settings.targets), 1)
        if resolved and len(dag) == 0:
            print(self._announcement(), file=sys.stderr)
