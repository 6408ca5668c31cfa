"""What each rule runs. Each action imports its own libraries, so that none pays for another's."""

from functools import partial

from overparam.datasets.catalog import DATASETS
from overparam.engine.receipts import Steps
from overparam.planning.edits import Edited
from overparam.planning.plan import Plan


def fetch(plan: Plan, dataset: str) -> None:
    from overparam.datasets.download import download

    download(DATASETS[dataset], plan.data_dir, plan.settings.mirrors)


def compute(plan: Plan, job: str) -> None:
    from overparam.jobs.compute import execute
    from overparam.jobs.own_process import apart

    runs = plan.job(job).runs
    computing = partial(execute, runs, data_dir=plan.data_dir, device=plan.device)
    if all(study.name == runs[0].settings.get("study") for study in plan.studies):
        computing()
    else:  # Importing a study may have changed anything here, such as torch's default type.
        apart(computing, job, fork=False)


def gather(plan: Plan, name: str) -> None:
    from overparam.jobs.gather import gathered, swept
    from overparam.store.frames import write_frame

    if not all(run.path.exists() or run.failure.exists() for run in plan.runs_of(name)):
        raise Edited  # The build's jobs have stored the runs of other keys.
    with Steps(plan).gather(name).making():
        if name == "robustness":
            from overparam.reporting.robustness import robustness

            frame = robustness(plan)
        else:
            frame = swept(plan) if name == "sweep" else gathered(plan, name)
        write_frame(frame, plan.parquet(name))


def draw(plan: Plan, name: str) -> None:
    from overparam.jobs.draw import render

    with Steps(plan).draw(name).making():
        render(plan.parquet(name), plan.drawings(name), plan.look(name))
        optional = {plan.figures / f"{name}.{ending}" for ending in ("svg", "caption.tex")}
        for outdated in optional - set(plan.drawings(name)):  # Of an earlier style.
            outdated.unlink(missing_ok=True)


def judge(plan: Plan) -> None:
    from overparam.reporting.judging import verdicts, write_verdicts

    with (steps := Steps(plan)).judge().making():
        claims = verdicts(plan.results, dict.fromkeys(plan.reviewed, plan), steps.robustness())
        exhibits, origin = (
            list(map(plan.parquet, plan.reviewed)),
            f"A run at scale {plan.results.name}",
        )
        write_verdicts(claims, exhibits, steps.verdict_files, origin, recorded=False)


def page(plan: Plan) -> None:
    from overparam.reporting.judging import present

    with (steps := Steps(plan)).page().making():
        curve = steps.robustness().parent == plan.results
        present(plan.results, plan.figures, dict.fromkeys(plan.reviewed, plan), curve=curve)


def record(plan: Plan) -> None:
    from overparam.reporting.reference import record_runs, redraw_reference

    record_runs()
    redraw_reference()


def redraw(plan: Plan) -> None:
    from overparam.reporting.reference import redraw_reference

    redraw_reference()


def forget(plan: Plan) -> None:
    from overparam.engine.housekeeping import forget_runs

    forget_runs(plan)


def prune(plan: Plan) -> None:
    from overparam.engine.housekeeping import prune_runs

    prune_runs(plan)


ACTIONS = (fetch, compute, gather, draw, judge, page, record, redraw, forget, prune)
