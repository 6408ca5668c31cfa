"""The commands of `python -m overparam`."""

import argparse
import json
import sys
from pathlib import Path
from pkgutil import resolve_name

from overparam.engine.failures import INTERRUPTED, noting_failure
from overparam.errors import UserError
from overparam.planning.cpu_time import refuse_long_cpu_training
from overparam.planning.plan import Plan
from overparam.planning.refusals import refuse_misspelt_arguments, refuse_too_large
from overparam.settings.files import read_settings
from overparam.settings.merge import merge
from overparam.studies.chapter_6.cifar10.exhibits import MODELS

JOBS = {  # The commands of the workflow's rules, and the module that has a function of that name.
    **dict.fromkeys(("fetch", "compute", "gather", "draw", "judge", "page"), "engine.actions"),
    **dict.fromkeys(("forget", "prune"), "engine.housekeeping"),
    **dict.fromkeys(("record", "redraw"), "reporting.reference"),
}


def run(arguments: list[str]) -> None:
    """Runs one command. A user's mistake ends in a message, not a traceback."""
    parser = argparse.ArgumentParser(prog="python -m overparam")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    for kind, module in JOBS.items():
        job = commands.add_parser(kind, argument_default=argparse.SUPPRESS)
        job.add_argument("names", nargs="*", default=[])
        job.add_argument("--to", nargs="+", type=Path, help="the files to write")
        job.add_argument("--of", help="the exhibit or the sweep that has the runs")
        job.add_argument("--runs", nargs="+", metavar="KEY", help="the runs to compute")
        job.add_argument("--settings", type=json.loads, default={}, help="the user's, as JSON")
        job.set_defaults(command=_job, kind=kind, module=module)

    train = commands.add_parser("train", help="one cell of Table 6.1, without Snakemake")
    train.add_argument("model", choices=list(MODELS))
    train.add_argument("optimizer", choices=["sgd", "adam"])
    train.set_defaults(command=_train)

    together = commands.add_parser("train-missing", help="VGG-16 and ResNet-18, sharing one GPU")
    together.set_defaults(command=_train_missing)
    for command in (train, together):
        command.add_argument("--scale", help="default: paper")
        command.add_argument("--data-dir", help="the folder that has CIFAR-10; default: data")
        command.add_argument("--device", help="auto, cpu or cuda; default: auto")
        command.add_argument("--configfile", type=Path, help="a settings file")

    given = parser.parse_args(arguments)
    try:
        given.command(given)
    except (UserError, OSError) as error:
        sys.exit(f"overparam: {error}")
    except KeyboardInterrupt:
        sys.exit(f"overparam: {INTERRUPTED}")


def _job(given: argparse.Namespace) -> None:
    options = {name: value for name, value in vars(given).items() if name in ("to", "runs")}
    name = given.to[0].stem if "to" in given else " ".join(given.names)
    with noting_failure(f"{given.kind} {name}".strip()):
        planned = [vars(given).get("of", name)] if "to" in given else None
        action = resolve_name(f"overparam.{given.module}:{given.kind}")
        action(Plan(given.settings, planned), *given.names, **options)


def _train(given: argparse.Namespace) -> None:
    from overparam.jobs.compute import execute

    plan = _plan(given, [given.model])
    runs = [run for run in plan.runs["table_6_1"] if run.settings["optimizer"] == given.optimizer]
    refuse_long_cpu_training(plan, [run for run in runs if not run.is_stored])
    execute(runs, data_dir=plan.data_dir, device=plan.device)
    print(*(run.path for run in runs), sep="\n")


def _train_missing(given: argparse.Namespace) -> None:
    from overparam.by_hand.train_missing import train_side_by_side

    plan = _plan(given, ["resnet18", "vgg16"])
    refuse_long_cpu_training(plan, [run for run in plan.runs["table_6_1"] if not run.is_stored])
    train_side_by_side(plan)


def _plan(given: argparse.Namespace, models: list[str]) -> Plan:
    stored = read_settings(given.configfile) if given.configfile else {}
    flags = {key: value for key in ("scale", "data_dir", "device") if (value := vars(given)[key])}
    user = merge({"scale": "paper", **stored, **flags}, {"image_classifiers": {"models": models}})
    plan = Plan(user, ["table_6_1"])
    refuse_misspelt_arguments(plan)
    refuse_too_large(plan, plan.runs["table_6_1"])
    return plan
