"""What went into a step, piece by piece, so that a dry run can say which piece has changed."""

from collections.abc import Iterable, Mapping
from typing import Any

from overparam.pipeline.catalog import EXHIBITS
from overparam.pipeline.plan import Plan
from overparam.store.code import digest

# Each piece's digest, by its name. What follows a "#" only tells pieces of one name apart.
Ingredients = dict[str, str]


def of_runs(plan: Plan, name: str) -> Ingredients:
    """The settings, the code and the data behind an exhibit's runs."""
    parts = plan.parts(name)
    blocks = {block for part in parts for block in EXHIBITS[part.exhibit].blocks}
    settings = plan.settings.model_dump(mode="json", include={*blocks, name})
    found: Ingredients = {}
    for block, values in settings.items():
        inner = values.items() if isinstance(values, dict) else [("", values)]
        found |= {f"the setting {block}.{key}".rstrip("."): digest(value) for key, value in inner}
    data: dict[str, set[str]] = {}
    for run in plan.runs_of(name):
        found[f"the code#{run.experiment.name} {run.references}"] = run.code
        if plugin := run.settings.get("plugin"):
            found[f"the code of {plugin['class']}"] = plugin["source"]
        if study := run.settings.get("study"):
            found[f"the code of {study}.{run.settings['function']}"] = run.settings["source"]
        if run.data:
            data.setdefault(run.experiment.name, set()).add(run.data.checksum)
    return found | {f"the data#{key}": digest(sorted(sums)) for key, sums in data.items()}


def changed(before: Mapping[str, Any], now: Ingredients) -> list[str]:
    """A phrase for each piece that has changed."""
    names = (name for name in now if before.get(name, now[name]) != now[name])
    return unique(f"{name.partition('#')[0]} changed" for name in names)


def unique(phrases: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(phrases))
