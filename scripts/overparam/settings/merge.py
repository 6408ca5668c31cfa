"""Merges the papers' settings, the scale's overlay and the user's, and checks the result."""

import difflib
from collections.abc import Mapping
from functools import cache
from typing import Any

import yaml
from pydantic import ValidationError

from overparam.errors import UserError
from overparam.locations import CONFIG
from overparam.pipeline.formats import refuse_newer
from overparam.settings.model import SCALES, Settings

Layer = Mapping[str, Any]


def load_settings(user: Layer) -> Settings:
    """The settings that result from `user`, which holds the user's file and command line."""
    if str(version := user.get("format_version")).isdigit():
        refuse_newer(int(str(version)), "The settings file")
    scale = user.get("scale", "quick")
    if scale not in SCALES:
        raise UserError(f"scale: must be one of {', '.join(SCALES)} (got {scale!r})")
    try:
        return Settings.model_validate(merge(shipped(scale), user))
    except ValidationError as error:
        problems = (_explain(problem, shipped(scale)) for problem in error.errors())
        raise UserError("\n".join(problems)) from None


@cache
def shipped(scale: str) -> dict[str, Any]:
    """A scale's own settings."""
    text = (CONFIG / f"{scale}.yaml").read_text(encoding="utf-8-sig")
    layer = yaml.load(text, yaml.CSafeLoader) | {"scale": scale}
    return layer if scale == "paper" else merge(shipped("paper"), layer)


def merge(base: Layer, overlay: Layer) -> dict[str, Any]:
    """`overlay` on `base`. Blocks merge, a list replaces a list, and an empty block is fine."""
    merged = dict(base)
    for key, value in overlay.items():
        if isinstance(base.get(key), Mapping) and isinstance(value, Mapping | None):
            value = merge(base[key], value or {})
        merged[key] = value
    return merged


def _explain(problem: Any, known: Any) -> str:
    path = [part for part in problem["loc"] if isinstance(part, str)]
    key, found = ".".join(path), problem["input"]
    if problem["type"] == "extra_forbidden":
        for part in path[:-1]:
            known = known[part]
        close = difflib.get_close_matches(path[-1], known, n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        return f"{key}: unknown setting.{hint} Allowed here: {', '.join(known)}."
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "must")
    if problem["type"] == "model_type":
        message = "must be a block of settings, such as {key: value}"
    return f"{key}: {message}" + ("" if isinstance(found, Mapping) else f" (got {found!r})")
