"""How long runs take on this CPU. Days of CNN training are refused, with what fits instead."""

import subprocess
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from overparam.errors import UserError
from overparam.planning.commands import command
from overparam.planning.plan import Plan
from overparam.settings.general import RECORDED_SCALE
from overparam.settings.merge import merge
from overparam.store.machine import OLDER_CARDS, has_bfloat16, visible_gpus
from overparam.store.runs import Run

SLOWDOWN_OF_BFLOAT16 = 12  # Against float32, on a processor without hardware for it.
SLOW_BFLOAT16 = (
    "this processor reports no hardware for bfloat16, which is then about "
    f"{SLOWDOWN_OF_BFLOAT16} times slower than float32. The remedy is the setting "
    "'image_classifiers={precision: float32}'."
)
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


def is_slow_here(run: Run) -> bool:
    """Whether a run uses bfloat16, and this processor has no hardware for it."""
    return run.settings.get("precision") == "bfloat16" and not has_bfloat16()


def seconds_here(runs: Iterable[Run]) -> float:
    """The estimated time on one core of this processor. A run that is listed twice counts once."""
    distinct = {run.key: run for run in runs}.values()
    return sum(run.seconds * (SLOWDOWN_OF_BFLOAT16 if is_slow_here(run) else 1) for run in distinct)


def refuse_long_cpu_training(plan: Plan, runs: Iterable[Run]) -> None:
    """Stops if these runs would take a CPU more than `max_cpu_hours`."""
    if reason := why_too_long(plan, runs):
        raise UserError(f"Nothing was started. {reason}")


def why_too_long(plan: Plan, runs: Iterable[Run]) -> str:
    """The estimate and the commands that fit this machine. Empty if these runs fit it."""
    cnns = {run.key: run for run in runs if run.experiment.name == "image_classifier"}.values()
    hours, limit = seconds_here(cnns) / 3600, plan.settings.max_cpu_hours
    if hours <= limit or plan.device == "cuda":  # Then a job fails at once without a GPU.
        return ""
    has_card = plan.device == "auto" and visible_gpus()
    trial = [sys.executable, "-c", TRY_THE_CARD]
    if has_card and not subprocess.run(trial, capture_output=True).returncode:
        return ""
    lines = [
        f"Without a GPU, the CNNs would train for about {hours:,.0f} "
        f"CPU-hours, and max_cpu_hours is {limit:g}."
    ]
    if has_card:
        lines.append(f"This machine has a GPU that torch cannot use. {OLDER_CARDS}")
    if any(map(is_slow_here, cnns)):
        in_float32 = sum(run.seconds for run in cnns) / 3600
        lines.append(f"It is so many because {SLOW_BFLOAT16} That leaves about {in_float32:,.0f}.")
    lines += ["These fit this machine:", *_commands_that_fit(plan)]
    recorded = {key: value for key, value in plan.user.items() if key in ("style", "variant")}
    shown = command("table_6_1", recorded | {"scale": RECORDED_SCALE})
    lines.append(f"Our recorded runs need no training:\n    {shown}")
    lines.append(f"To train them all the same, add the setting max_cpu_hours={hours + 1:.0f}.")
    return "\n".join(lines)


def _fastest_here(changes: dict[str, Any]) -> dict[str, Any]:
    """The CNNs' fastest settings here. Without bfloat16 hardware: float32, with large tiles."""
    if has_bfloat16():
        return changes
    tiles = {"short": {"large_tiles": True}} if changes.get("recipe") == "short" else {}
    return merge(changes, {"precision": "float32"} | tiles)


def _commands_that_fit(plan: Plan) -> Iterator[str]:
    """Commands that train the CNNs in less time, and keep the user's other settings."""
    user = {key: value for key, value in plan.user.items() if key != "claim"}
    for group in LESSER:
        for title, (target, changes) in group.items():
            settings = merge(user, {"image_classifiers": _fastest_here(changes)})
            runs = Plan(settings, [target]).runs[target]
            hours = seconds_here(run for run in runs if not run.is_stored) / 3600
            if hours <= plan.settings.max_cpu_hours:
                cost = f"{hours:.0f} CPU-hours" if hours >= 1.5 else "a CPU-hour or less"
                yield f"  {title}, about {cost}:\n    {command(target, settings)}"
                break
    others = [name for name in plan.reviewed if name not in ("table_6_1", "fig_6_1")]
    if others:
        yield f"  The other exhibits:\n    {command('all', user | {'exhibits': others})}"
