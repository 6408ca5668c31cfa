"""The commands that results name, quoted so that they work as typed."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from overparam.pipeline.catalog import EXHIBITS
from overparam.pipeline.plan import Plan
from overparam.review.commands import Commands
from overparam.settings.merge import merge, shipped
from overparam.store.locations import COMMAND


def commands(plan: Plan, exhibit: str, only: Sequence[str] = ()) -> Commands:
    """An exhibit's commands. Where a setting lists its parts, they make `only` those."""
    s = plan.settings
    chosen = s.model_dump(include={"variant", "data", "data_dir", "studies"})
    chosen = {key: value for key, value in chosen.items() if value != shipped(s.scale)[key]}
    folder = {key: value for key, value in chosen.items() if key == "data_dir"}
    as_run = {"scale": s.scale} | chosen | plan.labels.overrides(EXHIBITS[exhibit].blocks)
    configs = (as_run, *({"scale": scale} | folder for scale in (s.scale, "laptop", "paper")))
    return Commands(*(command(exhibit, merge(c, narrowed(exhibit, only))) for c in configs))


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
