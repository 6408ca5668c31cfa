"""What each rule runs. Each action imports its own libraries, so that none pays for another's."""

import sys

from overparam.datasets.catalog import DATASETS
from overparam.errors import UserError
from overparam.pipeline import steps
from overparam.pipeline.commands import commands
from overparam.pipeline.plan import Plan


def fetch(plan: Plan, dataset: str) -> None:
    from overparam.datasets.download import download

    download(DATASETS[dataset], plan.data_dir, plan.settings.mirrors)


def compute(plan: Plan, job: str) -> None:
    if job not in plan.jobs:
        raise UserError("The code or a data file changed during the build. Start it again.")
    if waiting := [run for run in plan.jobs[job].runs if not run.path.exists()]:
        from overparam.pipeline.execute import execute

        execute(waiting, data_dir=plan.data_dir, device=plan.settings.device)


def gather(plan: Plan, exhibit: str) -> None:
    from overparam.pipeline.store import write_frame

    with steps.gather(plan, exhibit).making():
        write_frame(plan.gathered(exhibit, plan.runs[exhibit]), plan.parquet(exhibit))


def draw(plan: Plan, exhibit: str) -> None:
    # scipy is optional for seaborn, and half of its import time. No plot needs it.
    sys.modules["scipy"] = None  # type: ignore[assignment]
    from overparam.plots.render import render

    with steps.draw(plan, exhibit).making():
        render(exhibit, plan.parquet(exhibit), plan.figures)


def judge(plan: Plan) -> None:
    from overparam.review.verdicts import write_verdicts

    with steps.judge(plan).making():
        write_verdicts(plan.results, commands(plan))


def page(plan: Plan) -> None:
    from overparam.review.page import write_page

    with steps.page(plan).making():
        write_page(plan.results, plan.figures, commands(plan))


def record(plan: Plan) -> None:
    from overparam.review.reference import record_runs, redraw_reference

    record_runs()
    redraw_reference()


def redraw(plan: Plan) -> None:
    from overparam.review.reference import redraw_reference

    redraw_reference()


def forget(plan: Plan) -> None:
    from overparam.pipeline.housekeeping import forget_runs

    forget_runs(plan)


def prune(plan: Plan) -> None:
    from overparam.pipeline.housekeeping import prune_runs

    prune_runs(plan)


ACTIONS = (fetch, compute, gather, draw, judge, page, record, redraw, forget, prune)
