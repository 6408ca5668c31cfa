"""From the grids of a user's exhibit to its runs."""

import json
from collections.abc import Mapping
from contextlib import suppress
from itertools import product
from typing import TYPE_CHECKING, Any

from overparam.datasets.catalog import DATASETS
from overparam.errors import UserError, hint
from overparam.lab.keys.runs import UsersRun
from overparam.lab.parts.grids import MOST_RUNS, as_axis, parameters, takes_our_device
from overparam.settings.labels import show
from overparam.store.arguments import as_column, decoded, encoded
from overparam.store.runs import Data, Experiment, Run
from overparam.studies.exhibit import Exhibit, Grid
from overparam.studies.sources import named_data

if TYPE_CHECKING:
    from overparam.lab.loading.study import Study

STUDY = Experiment("study", "overparam.lab.train:run")
ON_DEVICE = Experiment("study_on_device", STUDY.function, uses_gpu=True)


def runs_of(study: "Study", exhibit: Exhibit, block: Mapping[str, Any]) -> list[Run]:
    """The exhibit's runs. `block` has the settings under the study's name."""
    given = decoded(block)
    known = [name for each in study.exhibits for grid in each.grids for name in parameters(grid)]
    for name in (name for name in given if name not in known):
        raise UserError(
            f"{study.name}.{name}: unknown setting.{hint(name, known)} "
            f"Allowed here: {', '.join(dict.fromkeys(known))}."
        )
    runs: dict[str, Run] = {}  # Where grids overlap, a run counts once.
    grids = [(grid, _axes(study, grid, given)) for grid in exhibit.grids]
    for grid, axes in grids:
        source, strings = study.source.behind(function := grid.function.__name__)
        named, alike = study.inputs(strings), [a for g, a in grids if g.function is grid.function]
        told = [n for n in axes if n in given or any(a.get(n) != axes[n][:1] for a in alike)]
        code = {"study": study.name, "function": function, "source": source}
        for values in product(*axes.values()):
            arguments = dict(zip(axes, values, strict=True))
            shown = (f"{name} {show(as_column(decoded(arguments[name])))}" for name in told)
            run = UsersRun(
                ON_DEVICE if _wants_device(grid, given) else STUDY,
                f"{study.name}.{function}: {', '.join(shown)}".removesuffix(": "),
                code | {"arguments": arguments},
                data=_data(study, arguments["data"]) if "data" in arguments else None,
                seconds=exhibit.seconds,
                columns={"exhibit": exhibit.name, "by_user": True},
                named=named,
            )
            runs.setdefault(run.key, run)
    return list(runs.values())


def _wants_device(grid: Grid, given: Mapping[str, Any]) -> bool:
    return takes_our_device(grid.function) and "device" not in (*grid.axes, *given)


def _data(study: "Study", name: Any) -> Data:
    if not isinstance(name, str) or name not in DATASETS:
        raise UserError(
            f"{study.source.axis('data')}: data must be one of {', '.join(DATASETS)} "
            f"(got {decoded(name)!r}). Give a file of your own to an argument of another name."
        )
    return named_data(name)


def _axes(study: "Study", grid: Grid, given: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Each argument's values as JSON: from the settings, or else the grid, or else its default."""
    axes, function, count = {}, grid.function.__name__, 1
    for name, parameter in parameters(grid).items():
        if name == "device" and _wants_device(grid, given):
            continue
        if name in given:
            values = as_axis(given[name]) if name in grid.axes else [given[name]]
        elif name in grid.axes:
            values = grid.axes[name]
        elif parameter.default is parameter.empty:
            raise UserError(
                f"{study.source.find(name)}: {function} needs a value for {name}. Give it in the "
                f"grid, as a default, or as the setting {study.name}.{name}."
            )
        else:
            with suppress(TypeError):  # Then the function's code, which is in the key, has it.
                axes[name] = [encoded(parameter.default)]
            continue
        try:
            axes[name] = list({json.dumps(each): each for each in map(encoded, values)}.values())
        except TypeError as error:
            place = f"{study.name}.{name}" if name in given else study.source.axis(name)
            raise UserError(
                f"{place}: {name} needs numbers, strings or lists, since {error}. For a class or a "
                f"function, pass a name and look it up in {function}."
            ) from None
        if not values:
            raise UserError(f"{study.name}.{name}: has no values.")
        if (count := count * len(values)) > MOST_RUNS:
            raise UserError(f"{study.source.find('runs')}: a grid can have {MOST_RUNS:,} runs.")
    return axes
