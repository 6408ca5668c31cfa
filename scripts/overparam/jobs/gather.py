"""Puts an exhibit's runs together, with their provenance in every row."""

import json
from collections.abc import Iterable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from overparam.errors import UserError
from overparam.planning.plan import Plan
from overparam.store.arguments import as_column, decoded
from overparam.store.frames import read_frame
from overparam.store.migrations import with_later_columns
from overparam.store.runs import Run

# The arguments of Table 6.1's optimisers. An added optimiser's mean the same, and share the column.
SHARED_ARGUMENTS = {"lr", "momentum", "betas", "weight_decay"}


def gathered(plan: Plan, exhibit: str, runs: list[Run] | None = None) -> pd.DataFrame:
    """The exhibit's tidy rows, from `runs` or from all of its runs, which must be stored."""
    runs = runs or plan.runs[exhibit]
    failed = (run.failure for run in runs if run.failure.exists() and not run.path.exists())
    if causes := dict.fromkeys(path.read_text(encoding="utf-8") for path in failed):
        remedy = "The other runs are stored. Mend that optimiser, or take it out of the settings."
        raise UserError("\n".join([*causes, remedy]))
    frames = [(run, _rows(run, plan.columns(exhibit, run))) for run in runs]
    taken = {str(name) for _, frame in frames for name in frame} - SHARED_ARGUMENTS
    rows = _joined(frame.assign(**_arguments(run, taken)) for run, frame in frames)
    summary = plan.functions(exhibit).get("summary")
    return (resolve_name(summary)(rows) if summary else rows).reset_index(drop=True)


def swept(plan: Plan, name: str) -> pd.DataFrame:
    """The swept exhibit's rows at every point, with the point's values as columns."""
    rows = _joined(gathered(p.plan, p.exhibit).assign(**p.columns) for p in plan.parts(name))
    keys = [key.partition(".")[2] for key in plan.settings.sweep.over]

    def without_swept(adjusted: str) -> str:  # The axes show those settings.
        return "; ".join(
            item for item in adjusted.split("; ") if item.partition(" ")[0] not in keys
        )

    return rows.assign(adjusted=rows["adjusted"].map(without_swept))


def rows_of_job(runs: Iterable[Run]) -> pd.DataFrame:
    """The rows of a job's runs, each with its settings. One that failed has none."""
    frames = [_rows(run, {}) for run in runs if run.path.exists()]
    return _joined(frames) if frames else pd.DataFrame()


def read_exhibit(path: Path) -> pd.DataFrame:
    """An exhibit's parquet, whichever version wrote it."""
    return with_later_columns(path.stem, read_frame(path))


def _rows(run: Run, columns: dict[str, Any]) -> pd.DataFrame:
    frame, settings = read_frame(run.path, run.key), run.settings
    if plugin := settings.get("plugin"):  # `options` are then not those of the row's optimiser.
        settings = settings | {"options": {}, "plugin": plugin | {"arguments": {}}}
    known = scalars(settings)
    if "study" in settings:  # Each argument is one column, whatever it holds.
        known = {name: as_column(decoded(value)) for name, value in settings["arguments"].items()}
        known |= {name: value for name, value in settings.items() if name != "arguments"}
    known |= columns | {"diverged": False}
    added = {name: value for name, value in known.items() if name not in frame}
    return pd.concat([frame, pd.DataFrame(added, index=frame.index)], axis=1)


def _arguments(run: Run, taken: set[str]) -> dict[str, Any]:
    """An added optimiser's arguments: all as JSON, and each as a column if its name is free."""
    if not (plugin := run.settings.get("plugin")):
        return {}
    columns = {name: v for name, v in scalars(plugin["arguments"]).items() if name not in taken}
    return columns | {"arguments": json.dumps(plugin["arguments"])}


def scalars(settings: dict[str, Any]) -> dict[str, Any]:
    """Every setting as a column: those of an inner block too, and a list as its text."""
    columns: dict[str, Any] = {}
    for name, value in settings.items():
        if isinstance(value, dict):
            columns = scalars(value) | columns
        else:
            columns[name] = str(value) if isinstance(value, list) else value
    return columns


def _joined(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One table. Parquet has one type for a column, so one that mixes types becomes text."""
    rows = pd.concat(frames, ignore_index=True)
    for name in rows.columns[rows.dtypes == "object"]:
        kind = pd.api.types.infer_dtype(rows[name])
        if kind in ("mixed", "mixed-integer") and rows[name].map(pd.api.types.is_scalar).all():
            rows[name] = rows[name].map(str, na_action="ignore")
    return rows
