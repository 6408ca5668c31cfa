"""The settings that the targets `sweep` and `robustness` go through."""

import json
import math
from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import product
from typing import Any, NamedTuple

import yaml

from overparam.errors import UserError
from overparam.settings.general import General, Sweeping
from overparam.settings.labels import DEFAULT, show
from overparam.settings.merge import load_settings, merge
from overparam.store.arguments import decoded
from overparam.store.locations import CONFIG
from overparam.studies.exhibit import Exhibit

MOST_POINTS = 1000


class Point(NamedTuple):
    """One exhibit under some settings, and the columns that tell its rows from the others'."""

    exhibit: str
    user: Mapping[str, Any]
    columns: dict[str, Any]


def sweep(
    user: Mapping[str, Any], settings: General, exhibits: Mapping[str, Exhibit]
) -> Iterator[Point]:
    """Every combination of the values in `sweep.over`, on top of the user's other settings."""
    name, over = settings.sweep.exhibit or "", settings.sweep.over
    if not (name or over):
        return
    if name not in exhibits or not (exhibit := exhibits[name]).blocks:
        allowed = ", ".join(other.name for other in exhibits.values() if other.blocks)
        raise UserError(f"sweep.exhibit: must be one of {allowed} (got {name!r})")
    wrong = [key for key in over if key.split(".")[0] not in exhibit.blocks]
    if wrong or not over:
        raise UserError(
            f"sweep.over: needs dotted keys under {' or '.join(exhibit.blocks)}, each with a list "
            f"of values (got {', '.join(wrong) or 'none'})"
        )
    if math.prod(map(len, over.values())) > MOST_POINTS:
        raise UserError(f"sweep.over: the limit is {MOST_POINTS:,} combinations.")
    description = {
        "sweep_exhibit": name,
        "sweep_keys": json.dumps(list(over)),
        "sweep_outcome": json.dumps(_outcome(exhibit, settings.sweep)),
    }
    other_settings = {key: value for key, value in user.items() if key != "sweep"}
    for values in product(*over.values()):
        changes = (_nested(key, value) for key, value in zip(over, values, strict=True))
        point = reduce(merge, changes, other_settings)
        typed = load_settings(type(settings), point).model_dump()
        yield Point(name, point, description | {key: _as_column(typed, key) for key in over})


def robustness(settings: General) -> Iterator[Point]:
    """The committed alternatives. Of the user's settings, only `data` has a say."""
    for study in yaml.safe_load((CONFIG / "robustness.yaml").read_bytes()):
        base = {"scale": study["scale"], "data": settings.data, **study.get("size", {})}
        for name, (choice, changes) in product(
            study["exhibits"], {DEFAULT: {}, **study["choices"]}.items()
        ):
            point = merge(base, {key: value for key, value in changes.items() if key != "only"})
            yield Point(name, point, {"choice": choice, "only": changes.get("only", "*")})


def _outcome(exhibit: Exhibit, sweep: Sweeping) -> list[Any]:
    """The exhibit's own outcome, with the user's choices in place of its defaults.

    A study has no default for `by`, which is then None: its rows show what tells them apart.
    """
    default = exhibit.swept
    if not (column := sweep.outcome or default.column):
        raise UserError(f"sweep.outcome: {exhibit.name} has no default, so name a numeric column.")
    return [column, default.by if sweep.by is None and not exhibit.study else sweep.by, default.at]


def _as_column(settings: dict[str, Any], key: str) -> Any:
    """The value of a dotted key, as it ran."""
    value = decoded(reduce(dict.__getitem__, key.split("."), settings))
    return value if isinstance(value, int | float | str) else show(value)


def _nested(key: str, value: Any) -> dict[str, Any]:
    return reduce(lambda inner, name: {name: inner}, reversed(key.split(".")), value)
