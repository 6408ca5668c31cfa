"""Puts an exhibit's runs together, with their provenance in every row."""

from collections.abc import Iterable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from overparam.pipeline.catalog import EXHIBITS
from overparam.pipeline.plan import Plan
from overparam.store.frames import read_frame
from overparam.store.runs import Run

DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(("data", "hardware", "reduced", "changed", "adjusted", "rounded"), ""),
    **dict.fromkeys(("addition", "diverged", "stand_in_alike"), False),
    "choices": "[]",
    "recorded_with": "{}",
    "description": "a run",
    "stand_in_note": "Other data replace the paper's.",
}


def gathered(plan: Plan, exhibit: str, runs: Iterable[Run] | None = None) -> pd.DataFrame:
    """The exhibit's tidy rows, from `runs` or from all of its runs, which must be stored."""
    labelled = ((run, plan.columns(exhibit, run)) for run in runs or plan.runs[exhibit])
    return summarised(labelled, EXHIBITS[exhibit].summary)


def swept(plan: Plan) -> pd.DataFrame:
    """The swept exhibit's rows at every point, with the point's values as columns."""
    parts = (
        gathered(part.plan, part.exhibit).assign(**part.columns) for part in plan.parts("sweep")
    )
    return pd.concat(parts, ignore_index=True)


def read_exhibit(path: Path) -> pd.DataFrame:
    """An exhibit's parquet. Columns that an earlier release did not write get defaults."""
    frame = read_frame(path)
    later = DEFAULTS | dict(EXHIBITS[path.stem].later_columns if path.stem in EXHIBITS else {})
    return frame.assign(**{name: value for name, value in later.items() if name not in frame})


def summarised(runs: Iterable[tuple[Run, dict[str, Any]]], summary: str | None) -> pd.DataFrame:
    """The runs' rows with their added columns, through the function that `summary` names."""
    rows = pd.concat([_rows(run, columns) for run, columns in runs], ignore_index=True)
    return (resolve_name(summary)(rows) if summary else rows).reset_index(drop=True)


def _rows(run: Run, columns: dict[str, Any]) -> pd.DataFrame:
    frame = read_frame(run.path, run.key)
    known = _scalars(run.settings) | columns | {"diverged": False}
    added = {name: value for name, value in known.items() if name not in frame}
    return pd.concat([frame, pd.DataFrame(added, index=frame.index)], axis=1)


def _scalars(settings: dict[str, Any]) -> dict[str, Any]:
    """Every setting as a column: those of an inner block too, and a list as its text."""
    columns: dict[str, Any] = {}
    for name, value in settings.items():
        if isinstance(value, dict):
            columns = _scalars(value) | columns
        else:
            columns[name] = str(value) if isinstance(value, list) else value
    return columns
