"""Computes runs that are not stored yet, each at most once."""

import inspect
import json
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock

from overparam.datasets import images
from overparam.datasets.catalog import DATASETS
from overparam.datasets.files import read_verified
from overparam.pipeline import machine
from overparam.pipeline.devices import claim_device
from overparam.pipeline.runs import Data, Run
from overparam.pipeline.store import write_frame
from overparam.pipeline.tracker import Tracker


def execute(runs: Iterable[Run], *, data_dir: Path, device: str) -> None:
    """Stores each run's result. Where another process is computing one, waits for it."""
    for run in runs:
        run.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(run.path.with_name(f".{run.key}.lock")):
            if not run.path.exists():
                _compute(run, data_dir, device)


@lru_cache(maxsize=1)
def load(data: Data, data_dir: Path) -> images.Images | Path:
    """A data set's images, or the path of a user's file, which its experiment reads."""
    return data.path or getattr(images, data.name)(read_verified(DATASETS[data.name], data_dir))


def _compute(run: Run, data_dir: Path, wanted_device: str) -> None:
    experiment = import_module(f"overparam.experiments.{run.experiment}").run
    takes = inspect.signature(experiment).parameters
    with ExitStack() as stack:
        device = stack.enter_context(claim_device(wanted_device)) if "device" in takes else "cpu"
        offered: dict[str, Any] = {"device": device, "data": run.data and load(run.data, data_dir)}
        offered["tracker"] = tracker = Tracker(run.path.with_suffix(".checkpoint"), str(run))
        frame = experiment(**run.settings, **{k: v for k, v in offered.items() if k in takes})
    provenance = {
        "run_key": run.key,
        "settings": json.dumps(run.settings, sort_keys=True),
        "data_checksum": run.data.checksum if run.data else "",
        "code_digest": run.code,
        "versions": machine.versions(),
        "hardware": machine.processor() if device == "cpu" else torch.cuda.get_device_name(device),
        "threads": torch.get_num_threads(),
        "peak_megabytes": machine.peak_megabytes(),
        **tracker.seconds,
    }
    write_frame(frame.assign(**provenance), run.path)
    tracker.path.unlink(missing_ok=True)
    print(f"Computed {run} in {provenance['wall_seconds']:.1f} s", file=sys.stderr)
