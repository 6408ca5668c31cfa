"""Computes runs that are not stored yet, each at most once."""

import inspect
import json
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import torch

from overparam.datasets.catalog import DATASETS
from overparam.datasets.files import read_verified
from overparam.datasets.images import Images
from overparam.errors import OptimizerError, UserError
from overparam.pipeline.devices import claim_device
from overparam.pipeline.edits import refuse_edited_code, unchanged_data
from overparam.store import machine
from overparam.store.atomic import write_text
from overparam.store.locks import waiting_for
from overparam.store.runs import Data, Run
from overparam.store.tracker import Tracker


def execute(runs: Iterable[Run], *, data_dir: Path, device: str) -> None:
    """Stores each run's result. Where another process is computing one, waits for it."""
    import pandas as pd  # `compute` must work without it.

    from overparam.store.frames import is_intact, take_in, write_frame

    for run in runs:
        with locked(run):
            if take_in(run) and is_intact(run.path, run.key):
                continue
            if run.path.exists():
                kept = run.path.replace(run.path.with_suffix(".damaged"))
                print(f"{run.path} is damaged. It is now {kept}; computing anew.", file=sys.stderr)
            run.failure.unlink(missing_ok=True)
            try:
                with claim_device(device if run.experiment.uses_gpu else "cpu") as claimed:
                    rows, provenance = compute(run, data_dir, claimed)
            except OptimizerError as error:  # Gathering the exhibit will stop with this cause.
                write_text(run.failure, f"The optimiser {run.settings['optimizer']}: {error}")
                print(f"{run.says} failed. {error}", file=sys.stderr)
                continue
            write_frame(frame := pd.DataFrame(rows).assign(**provenance), run.path)
            run.checkpoint.unlink(missing_ok=True)
            refuse_edited_code(run)  # The run is right for its key, but no longer wanted.
            for column in run.expected.keys() - set(frame):
                raise UserError(run.expected[column])


def locked(run: Run) -> AbstractContextManager[None]:
    """The lock that whoever computes a run holds."""
    path = run.path.with_name(f".{run.key}.lock")
    return waiting_for(path, f"another process, which computes {run.says}")


@lru_cache(maxsize=1)
def load(data: Data, data_dir: Path) -> Images | Path:
    """A data set's images, or the path of a user's file, which its experiment reads."""
    if data.path:
        return data.path
    dataset = DATASETS[data.name]
    return resolve_name(dataset.decoder)(read_verified(dataset, data_dir))


def compute(run: Run, data_dir: Path, device: str) -> tuple[Any, dict[str, Any]]:
    """A run's rows and their provenance. It resumes from its checkpoint, and leaves that there."""
    if device == "cpu" and run.warning_on_cpu:
        print(f"Warning: {run.warning_on_cpu}", file=sys.stderr, flush=True)
    refuse_edited_code(run)
    experiment = resolve_name(run.experiment.function)
    takes = inspect.signature(experiment).parameters
    offered: dict[str, Any] = {"device": device, "data": run.data and load(run.data, data_dir)}
    offered["tracker"] = tracker = Tracker(run.checkpoint, run.says)
    with unchanged_data(run):
        rows = experiment(**run.settings, **{k: v for k, v in offered.items() if k in takes})
    provenance = {
        "run_key": run.key,
        "settings": json.dumps(run.settings, sort_keys=True),
        "data_checksum": run.data.checksum if run.data else "",
        "code_digest": run.own_code,
        "versions": machine.versions(),
        "hardware": machine.processor() if device == "cpu" else torch.cuda.get_device_name(device),
        "threads": torch.get_num_threads(),
        "peak_megabytes": machine.peak_megabytes(),
        **tracker.seconds,
    }
    print(f"Computed {run.says} in {provenance['wall_seconds']:.1f} s", flush=True)
    return rows, provenance
