"""The commands that results name, quoted so that they work as typed."""

import json
import re
import shlex
from collections.abc import Mapping
from typing import Any

from overparam.pipeline.catalog import EXHIBITS
from overparam.pipeline.plan import Plan
from overparam.review.commands import Commands
from overparam.settings.merge import shipped
from overparam.store.locations import COMMAND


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
