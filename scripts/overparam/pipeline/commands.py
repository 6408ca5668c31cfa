"""The commands that results name, quoted so that they work as typed."""

import json
import re
import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

from overparam.catalog.exhibits import EXHIBITS
from overparam.locations import COMMAND
from overparam.pipeline.plan import Plan
from overparam.settings.merge import shipped


class Commands(NamedTuple):
    """How to make an exhibit again, and how to make it with unchanged settings on real data."""

    rerun: str
    at_own_scale: str
    at_laptop: str
    at_paper: str


def commands(plan: Plan) -> dict[str, Commands]:
    """The commands of each reviewed exhibit."""
    s = plan.settings
    chosen = s.model_dump(include={"variant", "data", "data_dir"})
    chosen = {key: value for key, value in chosen.items() if value != shipped(s.scale)[key]}
    folder = {key: value for key, value in chosen.items() if key == "data_dir"}
    return {
        name: Commands(
            command(
                name, {"scale": s.scale} | chosen | plan.labels.overrides(EXHIBITS[name].blocks)
            ),
            *(command(name, {"scale": scale} | folder) for scale in (s.scale, "laptop", "paper")),
        )
        for name in plan.reviewed
    }


def command(target: str, config: Mapping[str, Any]) -> str:
    """The shell command that builds `target` with `config`."""
    pairs = (f"{key}={_typed(value)}" for key, value in config.items())
    return shlex.join([COMMAND, target, "--cores", "2", "--config", *pairs])


def _typed(value: Any) -> str:
    """Snakemake reads a value as YAML, so all but plain words and paths go as JSON."""
    plain = isinstance(value, str) and re.fullmatch(r"(?:[^\W\d]|[~/]|\.+/)[\w./-]*", value)
    return value if plain else json.dumps(value, ensure_ascii=False)
