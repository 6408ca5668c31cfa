"""What each rule runs. Each action imports its own libraries, so that none pays for another's."""

from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from overparam.datasets.catalog import DATASETS
from overparam.engine.steps import Steps
from overparam.errors import UserError
from overparam.planning.edits import Edited
from overparam.planning.plan import CHECK, RECORD, Plan


def fetch(plan: Plan, dataset: str) -> None:
    """Downloads a data set."""
    from overparam.datasets.download import download

    download(DATASETS[dataset], plan.data_dir, plan.settings.mirrors)


def compute(plan: Plan, function: str, *, to: list[Path]) -> None:
    """Calls `function` for each of a job's runs that is not stored, and writes all their rows."""
    from overparam.jobs.compute import execute
    from overparam.jobs.gather import rows_of_job
    from overparam.jobs.own_process import in_subprocess
    from overparam.store.frames import write_frame

    runs = plan.job(to[0].stem).runs
    _require(function, runs[0].experiment.function)
    computing = partial(execute, runs, data_dir=plan.data_dir, device=plan.device)
    if all(study.name == runs[0].settings.get("study") for study in plan.studies):
        computing()
    else:  # Importing a study may have changed anything here, such as torch's default type.
        in_subprocess(computing, str(plan.job(to[0].stem)), fork=False)
    write_frame(rows_of_job(runs), to[0])


def gather(plan: Plan, name: str, *, to: list[Path]) -> None:
    """Writes an exhibit's rows, from its stored runs."""
    from overparam.jobs.gather import gathered, swept
    from overparam.store.frames import write_frame

    if not all(run.path.exists() or run.failure.exists() for run in plan.runs_of(name)):
        raise Edited  # The build's jobs have stored the runs of other keys.
    with Steps(plan).gather(name).making():
        if name == "robustness":
            from overparam.reporting.robustness import robustness

            frame = robustness(plan)
        elif name == CHECK:
            from overparam.reporting.check import checked

            frame = checked(plan, RECORD / "robustness.parquet")
        else:
            frame = swept(plan) if name == "sweep" else gathered(plan, name)
        write_frame(frame, to[0])


def draw(plan: Plan, function: str, parquet: str, *, to: list[Path]) -> None:
    """Calls `function` on a parquet's rows, and writes its figure or table."""
    from overparam.jobs.draw import render

    _require(function, plan.plot(name := Path(parquet).stem))
    with Steps(plan).draw(name).making():
        render(Path(parquet), to, plan.look(name), plan.plot(name))
        optional = {plan.figures / f"{name}.{ending}" for ending in ("svg", "caption.tex")}
        for outdated in optional - set(to):  # Of an earlier style.
            outdated.unlink(missing_ok=True)


def _require(function: str, planned: str) -> None:
    """Stops unless a command's function exists, and is the one that the build has planned with."""
    try:
        resolve_name(f"overparam.{function}")
    except (ImportError, AttributeError, ValueError) as error:
        raise UserError(f"The rule names {function}, which cannot be loaded: {error}") from None
    if f"overparam.{function}" != planned:
        raise UserError(f"The command names {function}, but its files are planned for {planned}.")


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

    if given := sorted({"style", "exhibits"} & plan.user.keys()):
        raise UserError(
            f"redraw renews the whole record in its own style, so it takes no {given[0]}. To draw "
            "our results your way, name the exhibits as targets and add --config scale=recorded."
        )
    redraw_reference()


def forget(plan: Plan) -> None:
    from overparam.engine.housekeeping import forget_runs

    forget_runs(plan)


def prune(plan: Plan) -> None:
    from overparam.engine.housekeeping import prune_runs

    prune_runs(plan)


ACTIONS = (fetch, compute, gather, draw, judge, page, record, redraw, forget, prune)
