"""The project's recorded runs: a store by key, like results/runs/, with many runs in a file."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from overparam.errors import UserError
from overparam.store.atomic import write_text

if TYPE_CHECKING:
    import pandas as pd

INDEX = "runs/index.json"  # The keys that each file holds.


def recorded_files(folder: Path) -> dict[str, Path]:
    """For each key that the record in `folder` has, the file that holds its run."""
    if not (index := folder / INDEX).exists() and not any(index.parent.glob("*.parquet")):
        return {}
    remedy = "Restore it, as with `git restore figures/reference`, or install the package again."
    try:
        files = {
            index.with_name(name): keys for name, keys in json.loads(index.read_bytes()).items()
        }
    except (OSError, ValueError, AttributeError) as error:
        raise UserError(f"{index} is missing or damaged ({error}). {remedy}") from None
    for path in (path for path in files if not path.is_file()):
        raise UserError(f"{path} is missing from the recorded runs. {remedy}")
    return {key: path for path, keys in files.items() for key in keys}


def write_record(folder: Path, runs: Iterable[tuple[str, "pd.DataFrame"]]) -> None:
    """Makes these runs, each with its experiment's name, all that the record holds.

    An experiment's runs share a file if they have the same columns.
    """
    import pandas as pd

    from overparam.store.frames import write_frame

    groups: dict[str, dict[str, list[pd.DataFrame]]] = {}
    for experiment, rows in sorted(runs, key=lambda run: run[1]["run_key"].iloc[0]):
        groups.setdefault(experiment, {}).setdefault(str(rows.dtypes.to_dict()), []).append(rows)
    index, keys = folder / INDEX, {}
    for experiment, by_columns in sorted(groups.items()):
        for number, frames in enumerate(by_columns.values(), 1):
            name = f"{experiment}-{number}.parquet"
            write_frame(pd.concat(frames), index.with_name(name))
            keys[name] = [rows["run_key"].iloc[0] for rows in frames]
    write_text(index, json.dumps(keys, indent=0))
    for path in index.parent.glob("*.parquet"):
        if path.name not in keys:
            path.unlink()
