"""From a user's exhibits to runs and exhibits like ours."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import product
from typing import Any

from overparam.datasets.catalog import DATASETS
from overparam.errors import UserError
from overparam.lab import parts
from overparam.lab.loading import Study, hint, parameters
from overparam.lab.parts import MOST_RUNS, takes_our_device
from overparam.settings.labels import show
from overparam.store.arguments import as_column, decoded, encoded
from overparam.store.runs import Data, Experiment, Run
from overparam.studies.exhibit import ExhibitEntry, Outcome
from overparam.studies.sources import named_data

STUDY = Experiment("study", "overparam.lab.train:run")
ON_DEVICE = Experiment("study_on_device", STUDY.function, uses_gpu=True)


def exhibits(study: Study) -> Iterator[ExhibitEntry]:
    """The study's exhibits. Their settings are the block of the study's name."""
    for name, declared in study.exhibits.items():
        yield ExhibitEntry(
            name,
            declared.heading,
            partial(_runs, study, declared),
            (study.name,),
            draw=f"overparam.lab.{'tables:table' if declared.table else 'plots:figure'}",
            outcome=Outcome(declared.outcome),
            summary="overparam.lab.divergence:marked",
            by_default=False,
            study=study.name,
        )


def _runs(study: Study, exhibit: parts.Exhibit, settings: Any) -> list[Run]:
    given = decoded(getattr(settings, study.name))
    _refuse_unknown_settings(study, given)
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
            run = Run(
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


def _wants_device(grid: parts.Grid, given: Mapping[str, Any]) -> bool:
    return takes_our_device(grid.function) and "device" not in (*grid.axes, *given)


def _data(study: Study, name: Any) -> Data:
    if not isinstance(name, str) or name not in DATASETS:
        raise UserError(
            f"{study.source.axis('data')}: data must be one of {', '.join(DATASETS)} "
            f"(got {decoded(name)!r}). Give a file of your own to an argument of another name."
        )
    return named_data(name)


def _refuse_unknown_settings(study: Study, given: Mapping[str, Any]) -> None:
    grids = (grid for exhibit in study.exhibits.values() for grid in exhibit.grids)
    known = list(dict.fromkeys(name for grid in grids for name in parameters(grid)))
    for name in given:
        if name not in known:
            raise UserError(
                f"{study.name}.{name}: unknown setting.{hint(name, known)} "
                f"Allowed here: {', '.join(known)}."
            )


def _axes(study: Study, grid: parts.Grid, given: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Each argument's values as JSON: from the settings, or else the grid, or else its default."""
    axes, function, count = {}, grid.function.__name__, 1
    for name, parameter in parameters(grid).items():
        if name == "device" and _wants_device(grid, given):
            continue
        if name in given:
            values = parts.as_axis(given[name]) if name in grid.axes else [given[name]]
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
