"""How a call of Snakemake ends: with the verdicts that were asked for, or a failure's cause."""

import atexit
import sys
import time
from typing import Any

from overparam.pipeline import recovery
from overparam.pipeline.build import Build


class Ending:
    """Snakemake calls no handler when there is nothing to do, so that case is caught at exit."""

    def __init__(self, build: Build, workflow: Any) -> None:
        self._build, self._workflow, self._started = build, workflow, time.time()
        if workflow.is_main_process:
            atexit.register(self._idle)

    def succeeded(self) -> None:
        """Prints the verdicts on what was made or asked for, and where to look."""
        from overparam.review.announce import announce  # pandas is slow to import.

        atexit.unregister(self._idle)
        build, outdated = self._build, self._build.outdated()
        targets = {job.rule.name for job in self._workflow.dag.targetjobs}
        asked = {("draw", name) for name in targets}
        if targets & {"all", "claims", "page"}:
            asked.add(("judge", "claims"))
        current = (build.stale | asked) - outdated
        text = announce(
            build.plan,
            [name for name in build.plan.runs if ("draw", name) in current],
            judged=("judge", "claims") in current,
            page_is_current=("page", "index") not in outdated,
        )
        if text:
            print(text, file=sys.stderr)

    def failed(self) -> None:
        """Has the failed jobs' causes printed after all that Snakemake prints."""
        atexit.unregister(self._idle)
        recovery.print_causes_at_exit(self._started)

    def _idle(self) -> None:
        workflow, dag = self._workflow, self._workflow.dag
        if dag is None or not workflow.execution_settings or workflow.dryrun:
            return
        resolved = len(dag.targetjobs) >= max(len(workflow.dag_settings.targets), 1)
        if resolved and len(dag) == 0:
            self.succeeded()
