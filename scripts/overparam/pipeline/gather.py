"""Puts an exhibit's runs together, with their provenance in every row."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

import pandas as pd

from overparam.pipeline.runs import Run
from overparam.pipeline.store import DamagedFile, read_frame


def gather(
    exhibit: str, summary: str | None, runs: Iterable[tuple[Run, dict[str, Any]]]
) -> pd.DataFrame:
    """The exhibit's tidy rows, from each run and the columns to add to it."""
    rows = pd.concat([_rows(run, columns) for run, columns in runs], ignore_index=True)
    if summary:
        rows = getattr(import_module(f"overparam.summaries.{summary}"), exhibit)(rows)
    return rows.reset_index(drop=True)


def _rows(run: Run, columns: dict[str, Any]) -> pd.DataFrame:
    try:
        frame = read_frame(run.path)
        if "run_key" not in frame or (frame["run_key"] != run.key).any():
            raise DamagedFile(f"{run.path} holds another run than its name says.")
    except DamagedFile as error:
        kept = run.path.replace(run.path.with_suffix(".damaged"))
        raise DamagedFile(
            f"{error} It is now {kept}. Run the same command again to compute it anew."
        ) from error
    scalars = {k: v for k, v in run.settings.items() if isinstance(v, str | int | float)}
    added = {k: v for k, v in (scalars | columns | {"diverged": False}).items() if k not in frame}
    return pd.concat([frame, pd.DataFrame(added, index=frame.index)], axis=1)
