"""`python -m overparam`: the workflow's jobs, and training without Snakemake."""

import argparse
import gc
import json
import sys
from pathlib import Path
from typing import get_args

import yaml

from overparam.errors import UserError
from overparam.pipeline.actions import ACTIONS
from overparam.pipeline.plan import Plan
from overparam.pipeline.recovery import noting_failure
from overparam.settings.merge import merge
from overparam.studies.chapter_6.settings import Model


def main() -> None:
    """Runs one command. A user's mistake ends in a message, not a traceback."""
    parser = argparse.ArgumentParser(prog="python -m overparam", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    job = commands.add_parser("job", help="one job of the workflow; the Snakefile calls this")
    job.add_argument("--settings", type=json.loads, default={}, help="the user's, as JSON")
    job.add_argument("action", choices=[action.__name__ for action in ACTIONS])
    job.add_argument("names", nargs="*")
    job.set_defaults(command=_job)

    train = commands.add_parser("train", help="one cell of Table 6.1, without Snakemake")
    train.add_argument("model", choices=get_args(Model))
    train.add_argument("optimizer", choices=["sgd", "adam"])
    train.add_argument("--scale", help="default: paper")
    train.add_argument("--data-dir", help="the folder that has CIFAR-10; default: data")
    train.add_argument("--device", help="auto, cpu or cuda; default: auto")
    train.add_argument("--configfile", type=Path, help="a settings file")
    train.set_defaults(command=_train)

    arguments = parser.parse_args()
    try:
        arguments.command(arguments)
    except (UserError, OSError, yaml.YAMLError) as error:
        sys.exit(f"overparam: {error}")


def _job(arguments: argparse.Namespace) -> None:
    action = next(action for action in ACTIONS if action.__name__ == arguments.action)
    gc.set_threshold(100_000)  # At the default, collecting takes a fifth of torch's import.
    with noting_failure(" ".join([arguments.action, *arguments.names])):
        action(Plan(arguments.settings), *arguments.names)
    gc.freeze()  # Spares the last collection, at exit.


def _train(arguments: argparse.Namespace) -> None:
    from overparam.pipeline.execute import execute

    stored = arguments.configfile and yaml.safe_load(arguments.configfile.read_bytes())
    if not isinstance(stored or {}, dict):
        raise UserError(f"{arguments.configfile} must hold settings as `key: value` lines.")
    flags = {
        key: value for key in ("scale", "data_dir", "device") if (value := vars(arguments)[key])
    }
    only = {"image_classifiers": {"models": [arguments.model]}}
    plan = Plan(merge({"scale": "paper", **(stored or {}), **flags}, only))
    [run] = (r for r in plan.runs["table_6_1"] if r.settings["optimizer"] == arguments.optimizer)
    plan.refuse_too_large([run])
    execute([run], data_dir=plan.data_dir, device=plan.settings.device)
    print(run.path)


if __name__ == "__main__":
    main()
