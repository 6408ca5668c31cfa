"""The settings that the targets `sweep` and `robustness` go through."""

import json
import math
from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import product
from typing import Any, NamedTuple

import yaml

from overparam.errors import UserError
from overparam.pipeline.catalog import EXHIBITS, Settings
from overparam.settings.labels import show
from overparam.settings.merge import load_settings, merge
from overparam.store.locations import CONFIG

MOST_POINTS = 1000
DEFAULT = "our defaults"


class Point(NamedTuple):
    """One exhibit under some settings, and the columns that tell its rows from the others'."""

    exhibit: str
    user: Mapping[str, Any]
    columns: dict[str, Any]


def sweep(user: Mapping[str, Any], settings: Settings) -> Iterator[Point]:
    """Every combination of the values in `sweep.over`, on top of the user's other settings."""
    name, over = settings.sweep.exhibit or "", settings.sweep.over
    if not (name or over):
        return
    if name not in EXHIBITS or not (outcome := (exhibit := EXHIBITS[name]).outcome):
        allowed = ", ".join(name for name, own in EXHIBITS.items() if own.outcome)
        raise UserError(f"sweep.exhibit: must be one of {allowed} (got {name!r})")
    wrong = [key for key in over if key.split(".")[0] not in exhibit.blocks]
    if wrong or not over:
        raise UserError(
            f"sweep.over: needs dotted keys under {' or '.join(exhibit.blocks)}, each with a list "
            f"of values (got {', '.join(wrong) or 'none'})"
        )
    if math.prod(map(len, over.values())) > MOST_POINTS:
        raise UserError(f"sweep.over: the limit is {MOST_POINTS:,} combinations.")
    told = {"sweep_exhibit": name, "sweep_keys": json.dumps(list(over))}
    told["sweep_outcome"] = json.dumps(outcome)
    for values in product(*over.values()):
        changes = (_nested(key, value) for key, value in zip(over, values, strict=True))
        own = reduce(merge, changes, {k: v for k, v in user.items() if k != "sweep"})
        typed = load_settings(Settings, own).model_dump()
        ran: dict[str, Any] = {key: reduce(dict.__getitem__, key.split("."), typed) for key in over}
        ran = {key: v if isinstance(v, int | float | str) else show(v) for key, v in ran.items()}
        yield Point(name, own, told | ran)


def robustness(settings: Settings) -> Iterator[Point]:
    """The committed alternatives. Of the user's settings, only `data` has a say."""
    for study in yaml.safe_load((CONFIG / "robustness.yaml").read_bytes()):
        base = {"scale": study["scale"], "data": settings.data, **study.get("size", {})}
        for name, (choice, changes) in product(
            study["exhibits"], {DEFAULT: {}, **study["choices"]}.items()
        ):
            own = merge(base, {key: value for key, value in changes.items() if key != "only"})
            yield Point(name, own, {"choice": choice, "only": changes.get("only", "*")})


def _nested(key: str, value: Any) -> dict[str, Any]:
    return reduce(lambda inner, part: {part: inner}, reversed(key.split(".")), value)
