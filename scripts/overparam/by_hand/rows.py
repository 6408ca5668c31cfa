"""`overparam.run`: one run in this process, with no workflow, stored result or checkpoint."""

import inspect
import json
import shlex
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from importlib import import_module
from threading import Event, Thread
from typing import Any

import pandas as pd
import torch
from tqdm import tqdm

from overparam.by_hand.single_run import SingleRun
from overparam.datasets.catalog import DATASETS
from overparam.datasets.download import download
from overparam.errors import UserError
from overparam.jobs.compute import load
from overparam.jobs.devices import claim_device
from overparam.jobs.gather import scalars
from overparam.planning.cpu_time import SLOW_BFLOAT16, is_slow_here
from overparam.planning.refusals import refuse_too_large
from overparam.store.machine import duration
from overparam.store.runs import Run
from overparam.store.untracked import Untracked

QUIET_SECONDS = 3.0  # A shorter run shows no progress bar.
SECONDS_BETWEEN_SIGNS = 30.0


def rows_of_run(experiment: str, given: Mapping[str, Any], **general: Any) -> pd.DataFrame:
    """See `overparam.run`. `general` has settings that belong to no study, such as `scale`."""
    try:
        single = SingleRun(experiment, {k: _plain(value) for k, value in given.items()}, general)
        refuse_too_large(plan := single.plan, [run := single.run])
    except UserError as error:
        raise ValueError(error) from None
    arguments = single.arguments(run)
    print(experiment, *(as_word(*each) for each in arguments.items()), file=sys.stderr)
    if run.data and run.data.stand_in:
        print(f"STAND-IN DATA. {run.data.stand_in}", file=sys.stderr)
    if run.data and not run.data.path:
        download(DATASETS[run.data.name], plan.data_dir, plan.settings.mirrors)
    # With `import_module`, the key of a study that calls `overparam.run` covers every experiment.
    module, _, name = run.experiment.function.partition(":")
    function, data = (
        getattr(import_module(module), name),
        run.data and load(run.data, plan.data_dir),
    )
    takes = inspect.signature(function).parameters
    with (
        claim_device(plan.device if run.experiment.uses_gpu else "cpu") as device,
        _as_in_a_job(run),
        tqdm(desc=experiment, unit="step", delay=QUIET_SECONDS, mininterval=1) as bar,
        nullcontext() if "tracker" in takes else _showing_time(run),
    ):
        if device == "cpu" and is_slow_here(run):
            print(f"Warning: {SLOW_BFLOAT16} Here, give precision=float32.", file=sys.stderr)
        offered = {"data": data, "device": device, "tracker": Untracked(bar)}
        result = function(**run.settings, **{k: v for k, v in offered.items() if k in takes})
    rows = pd.DataFrame(result)
    if "diverged" in rows and rows["diverged"].any():
        print(f"{experiment}: the run DIVERGED, so it stopped early.", file=sys.stderr)
    return rows.assign(**{k: v for k, v in scalars(arguments).items() if k not in rows})


def as_word(name: str, value: Any) -> str:
    """An argument as it is typed in a shell."""
    text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
    return shlex.quote(f"{name}={text}")


def _plain(value: Any) -> Any:
    """Python's own numbers and lists in place of numpy's, and of tuples."""
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value.tolist() if hasattr(value, "tolist") else value


@contextmanager
def _as_in_a_job(run: Run) -> Iterator[None]:
    """Gives a small run one thread, which decides its rounding. The caller's state is restored."""
    threads = torch.get_num_threads()
    torch.set_num_threads(threads if run.experiment.uses_gpu else 1)
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def _showing_time(run: Run) -> Iterator[None]:
    """Prints the time so far at intervals, for an experiment that does not count its steps."""
    start, finished = time.monotonic(), Event()

    def report() -> None:
        while not finished.wait(SECONDS_BETWEEN_SIGNS):
            print(
                f"{run.experiment.name}: {time.monotonic() - start:.0f} s so far. The nearest "
                f"planned run takes about {duration(run.seconds)}.",
                file=sys.stderr,
            )

    Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
