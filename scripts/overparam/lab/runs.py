"""From a user's exhibits to runs and exhibits like ours."""

import json
import math
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import partial
from itertools import product
from typing import Any

from overparam.errors import UserError
from overparam.lab import parts
from overparam.lab.columns import RESERVED, TRAINING
from overparam.lab.loading import Study, hint, parameters
from overparam.settings.labels import show
from overparam.store.runs import Experiment, Run
from overparam.studies.exhibit import Exhibit, Outcome

STUDY = Experiment("study", "overparam.lab.train:run")
MOST_RUNS = 10_000
SURELY_A_TYPO = 0.8  # difflib's measure of likeness.


def exhibits(study: Study) -> Iterator[Exhibit]:
    """The study's exhibits. Their settings are the block of the study's name."""
    for name, declared in study.exhibits.items():
        series = [axis for axis, values in declared.grids[0].axes.items() if len(values) > 1]
        by = tuple(axis for axis in series if axis != "seed")
        yield Exhibit(
            name,
            declared.heading,
            partial(_runs, study, declared),
            (study.name,),
            draw=f"overparam.lab.plots:{'table' if declared.table else 'figure'}",
            outcome=Outcome(declared.outcome, by, ("iteration",)),
            by_default=False,
            study=study.name,
        )


def _runs(study: Study, exhibit: parts.Exhibit, settings: Any) -> Iterator[Run]:
    given = getattr(settings, study.name)
    _refuse_unknown_settings(study, given)
    expected = _doubtful_columns(study, exhibit)
    for grid in exhibit.grids:
        function, axes = grid.function.__name__, _axes(study, grid, given)
        source = study.source.digest(function)
        for values in product(*axes.values()):
            arguments = dict(zip(axes, values, strict=True))
            told = ", ".join(
                f"{name} {show(arguments[name])}" for name in axes if len(axes[name]) > 1
            )
            yield Run(
                STUDY,
                f"{study.name}.{function}: {told}".removesuffix(": "),
                {
                    "study": study.name,
                    "function": function,
                    "source": source,
                    "arguments": arguments,
                },
                seconds=exhibit.seconds,
                columns={"exhibit": exhibit.name, "by_user": True},
                expected=expected if len(exhibit.grids) == 1 else {},
            )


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
    """Each argument's values: from the settings, or else the grid, or else its default."""
    axes, function = {}, grid.function.__name__
    for name, parameter in parameters(grid).items():
        if name in given:
            values = parts.as_axis(given[name]) if name in grid.axes else [given[name]]
        elif name in grid.axes:
            values = grid.axes[name]
        elif parameter.default is parameter.empty:
            raise UserError(
                f"{study.source.find(name)}: {function} needs a value for {name}. Give it in the "
                f"grid, as a default, or as the setting {study.name}.{name}."
            )
        elif _stored([parameter.default]) is None:
            continue  # The function's code, which is in the key, has this default.
        else:
            values = [parameter.default]
        if not (stored := _stored(values)):
            place = f"{study.name}.{name}" if name in given else study.source.axis(name)
            raise UserError(
                f"{place}: {name} needs numbers, strings or lists, which can be stored with a run. "
                f"For a class or a function, pass a name and look it up in {function}."
            )
        axes[name] = stored
    if math.prod(map(len, axes.values())) > MOST_RUNS:
        raise UserError(f"{study.source.find('runs')}: a grid can have {MOST_RUNS:,} runs.")
    return axes


def _stored(values: list[Any]) -> list[Any] | None:
    """The distinct values as JSON gives them back, or None if it cannot hold them."""
    try:
        texts = [json.dumps(value, default=lambda number: number.item()) for value in values]
    except (AttributeError, RuntimeError, TypeError, ValueError):
        return None
    return [json.loads(text) for text in dict.fromkeys(texts)]


def _doubtful_columns(study: Study, exhibit: parts.Exhibit) -> dict[str, str]:
    """The columns that the study reads and that its runs' code never names, each with its error.

    The first run shows whether they exist. One that is nearly a known name is refused at once.
    """
    source = study.source
    functions = [grid.function.__name__ for grid in exhibit.grids]
    known = TRAINING.union(RESERVED, *map(source.words_behind, functions))
    doubtful = {}
    for column, place in _columns_read(study, exhibit):
        if column not in known:
            near = get_close_matches(column, sorted(known), 1, SURELY_A_TYPO)
            doubtful[column] = (
                f"{place}: {exhibit.name} has no column {column!r}.{hint(column, near)}"
            )
            if near and not any(map(source.composes_words, functions)):
                raise UserError(doubtful[column])
    return doubtful


def _columns_read(study: Study, exhibit: parts.Exhibit) -> Iterator[tuple[str, str]]:
    """Each column that the exhibit or one of its claims plainly reads, with the place."""
    source, named = study.source, [exhibit.outcome] if exhibit.outcome else []
    readers: list[object] = [exhibit.draw, exhibit.table]
    for claim in study.claims:
        if claim.exhibit == exhibit.name:
            readers.append(claim.measure)
            named += claim.where
            for control in () if isinstance(claim.controls, str) else claim.controls:
                readers.append(control.change)
                named += [*control.where, *control.columns]
    yield from ((column, source.find(column, last=True)) for column in named)
    for reader in readers:
        yield from (
            (column, source.at(line)) for column, line in source.columns_read(reader).items()
        )
