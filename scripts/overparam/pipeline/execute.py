"""Computes runs that are not stored yet, each at most once."""

import inspect
import json
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd
import torch
from filelock import FileLock

from overparam.datasets.catalog import DATASETS
from overparam.datasets.files import read_verified
from overparam.datasets.images import Images
from overparam.pipeline.devices import claim_device
from overparam.store import machine
from overparam.store.frames import is_intact, write_frame
from overparam.store.runs import Data, Run
from overparam.store.tracker import Tracker


def execute(runs: Iterable[Run], *, data_dir: Path, device: str) -> None:
    """Stores each run's result. Where another process is computing one, waits for it."""
    for run in runs:
        run.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(run.path.with_name(f".{run.key}.lock")):
            if is_intact(run.path, run.key):
                continue
            if run.path.exists():
                kept = run.path.replace(run.path.with_suffix(".damaged"))
                print(f"{run.path} is damaged. It is now {kept}; computing anew.", file=sys.stderr)
            _compute(run, data_dir, device)


@lru_cache(maxsize=1)
def load(data: Data, data_dir: Path) -> Images | Path:
    """A data set's images, or the path of a user's file, which its experiment reads."""
    if data.path:
        return data.path
    dataset = DATASETS[data.name]
    return resolve_name(dataset.decoder)(read_verified(dataset, data_dir))


def _compute(run: Run, data_dir: Path, wanted_device: str) -> None:
    experiment = resolve_name(run.experiment.function)
    takes = inspect.signature(experiment).parameters
    with ExitStack() as stack:
        device = stack.enter_context(claim_device(wanted_device)) if "device" in takes else "cpu"
        offered: dict[str, Any] = {"device": device, "data": run.data and load(run.data, data_dir)}
        offered["tracker"] = tracker = Tracker(run.path.with_suffix(".checkpoint"), run.says)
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
    write_frame(pd.DataFrame(rows).assign(**provenance), run.path)
    tracker.path.unlink(missing_ok=True)
    print(f"Computed {run.says} in {provenance['wall_seconds']:.1f} s", flush=True)
