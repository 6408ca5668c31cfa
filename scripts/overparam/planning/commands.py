"""The commands that results name, quoted so that they work as typed."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from overparam.planning.catalog import EXHIBITS
from overparam.planning.plan import Plan
from overparam.review.commands import Commands
from overparam.settings.labels import Setting
from overparam.settings.merge import merge, shipped
from overparam.store.locations import COMMAND

# The settings that say where and how a build runs. A command keeps the user's values of them.
KEPT = {"variant", "data_dir", "studies", "mirrors", "device", "gpus", "max_memory_gb"}
KEPT |= {"max_cpu_hours"}


def commands(plan: Plan, exhibit: str, only: Sequence[str] = ()) -> Commands:
    """An exhibit's commands. Where a setting lists its parts, they make `only` those.

    One that would test a claim drops the user's changes to sizes and to what the papers state, and
    keeps the others. If nothing would then differ from this run, it drops our choices' too.
    """
    s, blocks, part = plan.settings, EXHIBITS[exhibit].blocks, narrowed(exhibit, only)
    general = s.model_dump(include={*KEPT, "data"})
    general = {key: value for key, value in general.items() if value != shipped(s.scale)[key]}
    as_run = merge({"scale": s.scale} | general | plan.labels.overrides(blocks), part)

    def testing(scale: str) -> dict[str, Any]:
        base = {"scale": scale} | {key: value for key, value in general.items() if key in KEPT}
        if scale == s.scale and s.data == "full":
            base |= general
        typed = None if scale == s.scale else plan.user
        config = merge(base | plan.labels.overrides(blocks, _leaves_testable, typed), part)
        if config == as_run:
            config = merge(base | plan.labels.overrides(blocks, _only_adds_runs), part)
        if scale == s.scale and config.keys().isdisjoint(blocks):
            config.pop("variant", None)  # That folder holds the changed run.
        return config

    configs = (as_run, *map(testing, (s.scale, "laptop", "paper")))
    return Commands(*(command(exhibit, config) for config in configs))


def _leaves_testable(setting: Setting) -> bool:
    return setting.origin != "stated" and not setting.size


def _only_adds_runs(setting: Setting) -> bool:
    return setting.origin == "user"


def narrowed(exhibit: str, only: Sequence[str]) -> dict[str, Any]:
    """The setting that limits an exhibit to some of its parts, unless those are all."""
    if not only or not (setting := EXHIBITS[exhibit].part_setting):
        return {}
    block, key = setting
    return {} if set(only) == set(shipped("paper")[block][key]) else {block: {key: list(only)}}


def command(target: str, config: Mapping[str, Any]) -> str:
    """The shell command that builds `target` with `config`."""
    settings = ["--config", *pairs(config)] if config else []
    return shlex.join([COMMAND, target, "--cores", "2", *settings])


def pairs(config: Mapping[str, Any]) -> list[str]:
    """The arguments of --config."""
    return [f"{key}={_typed(value)}" for key, value in config.items()]


def _typed(value: Any) -> str:
    """Snakemake reads a value as YAML, so all but plain words and paths go as JSON."""
    plain = isinstance(value, str) and re.fullmatch(r"(?:[^\W\d]|[~/]|\.+/)[\w./-]*", value)
    return value if plain else json.dumps(value, ensure_ascii=False)
