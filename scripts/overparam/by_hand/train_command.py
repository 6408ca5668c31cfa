"""The commands `train` and `train-missing`: cells of Table 6.1, without Snakemake."""

import argparse
from pathlib import Path
from typing import Any

from overparam.planning.cpu_time import refuse_long_cpu_training
from overparam.planning.plan import Plan
from overparam.planning.refusals import refuse_misspelt_arguments, refuse_too_large
from overparam.settings.files import read_settings
from overparam.settings.merge import merge
from overparam.studies.chapter_6.cifar10.exhibits import MODELS


def add_training_commands(commands: Any) -> None:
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
