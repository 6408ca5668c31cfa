"""What each rule runs. Each action imports its own libraries, so that none pays for another's."""

from overparam.datasets.catalog import DATASETS
from overparam.errors import UserError
from overparam.pipeline.catalog import EXHIBITS
from overparam.pipeline.commands import commands
from overparam.pipeline.plan import Plan
from overparam.pipeline.steps import Steps


def fetch(plan: Plan, dataset: str) -> None:
    from overparam.datasets.download import download

    download(DATASETS[dataset], plan.data_dir, plan.settings.mirrors)


def compute(plan: Plan, job: str) -> None:
    from overparam.pipeline.execute import execute

    if job not in plan.jobs:
        raise UserError("The code or a data file changed during the build. Start it again.")
    execute(plan.jobs[job].runs, data_dir=plan.data_dir, device=plan.settings.device)


def gather(plan: Plan, exhibit: str) -> None:
    from overparam.pipeline.gather import gathered
    from overparam.store.frames import write_frame

    with Steps(plan).gather(exhibit).making():
        write_frame(gathered(plan, exhibit), plan.parquet(exhibit))


def draw(plan: Plan, exhibit: str) -> None:
    from overparam.drawing.export import render

    with Steps(plan).draw(exhibit).making():
        render(EXHIBITS[exhibit].draw, plan.parquet(exhibit), plan.figures)


def judge(plan: Plan) -> None:
    from overparam.pipeline.ledger import CLAIMS
    from overparam.review.verdicts import write_verdicts

    with Steps(plan).judge().making():
        write_verdicts(CLAIMS, plan.results, commands(plan))


def page(plan: Plan) -> None:
    from overparam.review.page import write_page

    with Steps(plan).page().making():
        write_page(EXHIBITS, plan.results, plan.figures, commands(plan))


def record(plan: Plan) -> None:
    from overparam.pipeline.reference import record_runs, redraw_reference

    record_runs()
    redraw_reference()


def redraw(plan: Plan) -> None:
    from overparam.pipeline.reference import redraw_reference

    redraw_reference()


def forget(plan: Plan) -> None:
    from overparam.pipeline.housekeeping import forget_runs

    forget_runs(plan)


def prune(plan: Plan) -> None:
    from overparam.pipeline.housekeeping import prune_runs

    prune_runs(plan)


ACTIONS = (fetch, compute, gather, draw, judge, page, record, redraw, forget, prune)
