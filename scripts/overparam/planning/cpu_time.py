"""Refuses to start days of CNN training on a CPU, and says what this machine can do instead."""

import subprocess
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from overparam.errors import UserError
from overparam.planning.commands import command
from overparam.planning.plan import Plan
from overparam.settings.general import RECORDED_SCALE
from overparam.settings.merge import merge
from overparam.store.machine import OLDER_CARDS, visible_gpus
from overparam.store.runs import Run
from overparam.studies.chapter_6.cifar10 import exhibits
from overparam.studies.chapter_6.cifar10.exhibits import IMAGE_CLASSIFIER

TRY_THE_CARD = "import torch; torch.ones(1, device='cuda').add(1).item()"
# Each target that a CPU may manage, with its changes to `image_classifiers`. Of each group, the
# first that fits is suggested.
LESSER: list[dict[str, tuple[str, dict[str, Any]]]] = [
    {
        "Table 6.1 under the short recipe": ("table_6_1", {"recipe": "short"}),
        "ResNet-18's two cells from 10 epochs of the short recipe": (
            "table_6_1",
            {"recipe": "short", "models": ["resnet18"], "short": {"resnet18_epochs": 10}},
        ),
    },
    {"AlexNet's two cells in full": ("table_6_1", {"recipe": "full", "models": ["alexnet"]})},
    {"The pair that tests Figure 6.1's claim": ("fig_6_1", {"filter_seeds": ["fresh"]})},
]


def refuse_long_cpu_training(plan: Plan, runs: Iterable[Run]) -> None:
    """Stops if these runs would take a CPU more than `max_cpu_hours`."""
    if reason := why_too_long(plan, runs):
        raise UserError(f"Nothing was started. {reason}")


def why_too_long(plan: Plan, runs: Iterable[Run]) -> str:
    """The estimate and the commands that fit this machine. Empty if these runs fit it."""
    cnns = _cnns(runs)
    hours, limit = _hours(cnns), plan.settings.max_cpu_hours
    if hours <= limit or plan.device == "cuda":  # Then a job fails at once without a GPU.
        return ""
    has_card = plan.device == "auto" and visible_gpus()
    if has_card and _card_works():
        return ""
    lines = [
        f"Without a GPU, the CNNs would train for about {hours:,.0f} "
        f"CPU-hours, and max_cpu_hours is {limit:g}."
    ]
    if has_card:
        lines.append(f"This machine has a GPU that torch cannot use. {OLDER_CARDS}")
    if not exhibits.has_bfloat16() and plan.settings.image_classifiers.precision == "bfloat16":
        in_float32 = sum(run.seconds for run in cnns) / 3600
        lines.append(
            f"It is so many because {exhibits.SLOW_BFLOAT16} That leaves about {in_float32:,.0f}."
        )
    lines += ["These fit this machine:", *_commands_that_fit(plan)]
    recorded = {key: value for key, value in plan.user.items() if key in ("style", "variant")}
    shown = command("table_6_1", recorded | {"scale": RECORDED_SCALE})
    lines.append(f"Our recorded runs need no training:\n    {shown}")
    lines.append(f"To train them all the same, add the setting max_cpu_hours={hours + 1:.0f}.")
    return "\n".join(lines)


def _cnns(runs: Iterable[Run]) -> list[Run]:
    """The runs that train a CNN, each once."""
    return list({run.key: run for run in runs if run.experiment == IMAGE_CLASSIFIER}.values())


def _hours(cnns: Iterable[Run]) -> float:
    return sum(map(exhibits.seconds_on_this_cpu, cnns)) / 3600


def _card_works() -> bool:
    return not subprocess.run([sys.executable, "-c", TRY_THE_CARD], capture_output=True).returncode


def _fastest_here(changes: dict[str, Any]) -> dict[str, Any]:
    """Without hardware for bfloat16 that is float32, in which the short recipe has large tiles."""
    if exhibits.has_bfloat16():
        return changes
    tiles = {"short": {"large_tiles": True}} if changes.get("recipe") == "short" else {}
    return merge(changes, {"precision": "float32"} | tiles)


def _commands_that_fit(plan: Plan) -> Iterator[str]:
    """Each keeps the user's other settings."""
    user = {key: value for key, value in plan.user.items() if key != "claim"}
    for group in LESSER:
        for title, (target, changes) in group.items():
            settings = merge(user, {"image_classifiers": _fastest_here(changes)})
            cnns = _cnns(Plan(settings, [target]).runs[target])
            hours = _hours(run for run in cnns if not run.is_stored)
            if hours <= plan.settings.max_cpu_hours:
                cost = f"{hours:.0f} CPU-hours" if hours >= 1.5 else "a CPU-hour or less"
                yield f"  {title}, about {cost}:\n    {command(target, settings)}"
                break
    others = [name for name in plan.reviewed if name not in ("table_6_1", "fig_6_1")]
    if others:
        yield f"  The other exhibits:\n    {command('all', user | {'exhibits': others})}"
