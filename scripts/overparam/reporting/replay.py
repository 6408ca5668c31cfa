"""Computes a random sample of the recorded runs again, and compares them with the record."""

import io
import os
import random
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from overparam.datasets.catalog import DATASETS
from overparam.datasets.files import missing
from overparam.jobs.gather import read_exhibit
from overparam.reporting.audit import Finding
from overparam.reporting.recording import origins
from overparam.store.rounding import BETWEEN_PROCESSORS, Tolerance, are_close
from overparam.store.runs import Run
from overparam.studies.chapter_4.exhibits import RELU_DESCENT, first_steps

TOLERANCE = BETWEEN_PROCESSORS
FIRST_STEPS, AT_THE_START = 15, (5e-4, 0.0)
LONGEST = 1 / 8  # The share of the sample's time that one run may take, by its estimate.
RENUMBERED = "run"  # An exhibit counts its simulations on from one problem to the next.


class Recorded(NamedTuple):
    """A run, its rows in a recorded exhibit, and how closely it must give them again."""

    run: Run
    exhibit: str
    rows: pd.DataFrame
    tolerance: Tolerance = TOLERANCE


@dataclass
class Sample:
    """Of the `recorded` runs: those to compute whole, in their order, and those to start."""

    recorded: int = 0
    whole: list[Recorded] = field(default_factory=list)
    starts: list[Recorded] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)


def choose(
    folder: Path, names: Sequence[str], seed: int, seconds: float, data_dir: Path | None
) -> Sample:
    """Shuffles the runs by `seed`. The experiments take turns, so that a short sample has each."""
    found = _recorded_runs(folder, names)
    random.Random(seed).shuffle(found)
    sample, by_experiment = Sample(len(found)), dict[str, list[Recorded]]()
    for each in found:
        run = each.run
        if run.sensitive:
            sample.left_out["in which rounding can grow until two processors differ"] += 1
        elif _lacks_data(run, data_dir):
            sample.left_out[
                "whose data is not in --data-dir" if data_dir else "that need --data-dir"
            ] += 1
        elif run.experiment.uses_gpu or run.seconds > LONGEST * seconds:
            sample.left_out["that take too long"] += 1
        else:
            by_experiment.setdefault(run.experiment.name, []).append(each)
    sample.whole = list(filter(None, chain.from_iterable(zip_longest(*by_experiment.values()))))

    spent = 0.0
    for run, exhibit, rows, _ in found:
        if run.experiment == RELU_DESCENT and not _lacks_data(run, data_dir):
            start = first_steps(run, FIRST_STEPS)
            if spent + start.seconds <= seconds / 4:
                spent += start.seconds
                early = rows.loc[rows["iteration"] <= FIRST_STEPS, ["iteration", "loss"]]
                sample.starts.append(Recorded(start, exhibit, early, AT_THE_START))
    return sample


def prepare(scratch: str) -> None:
    """Gives a process of the audit one thread, and a folder in which it can do no harm."""
    import torch

    torch.set_num_threads(1)
    os.chdir(scratch)


def again(data_dir: Path | None, deadline: float, recorded: Recorded) -> Finding:
    """Each recorded row must be among the new ones, in every numeric column that both have."""
    from overparam.jobs.compute import compute

    if time.time() > deadline:
        return Finding()
    run, exhibit, rows, tolerance = recorded
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        new = pd.DataFrame(compute(run, data_dir or Path(), "cpu")[0])
    columns = [
        str(c) for c in new.select_dtypes(["number", "bool"]) if c in rows and c != RENUMBERED
    ]
    for _, row in rows[columns].astype(float).drop_duplicates().iterrows():
        close = np.array([are_close(row[c], new[c].to_numpy(float), tolerance) for c in columns])
        if not close.all(axis=0).any():
            nearest = close.sum(axis=0).argmax()
            column = columns[close[:, nearest].argmin()]
            told = (
                f"{exhibit}: {run.says} (key {run.key}) is recorded with the {column} "
                f"{row[column]:.6g}, and now gives {new[column].iloc[nearest]:.6g}."
            )
            return Finding(1, [told])
    return Finding(1)


def _recorded_runs(folder: Path, names: Sequence[str]) -> list[Recorded]:
    """Each run that has rows of its own, with those of the exhibit that shows most of them."""
    found: dict[str, Recorded] = {}
    for name in names:
        for plan, part in origins(name, read_exhibit(folder / f"{name}.parquet")):
            runs = {run.key: run for run in plan.runs[name]}
            for keys, rows in part.groupby("run_key"):
                key = str(keys).partition("+")[0]  # The rows are the first run's, with additions.
                if key in runs and (key not in found or len(rows) > len(found[key].rows)):
                    found[key] = Recorded(runs[key], name, rows)
    return [each for each in found.values() if not (each.run.data and each.run.data.path)]


def _lacks_data(run: Run, data_dir: Path | None) -> bool:
    if not run.data or not (dataset := DATASETS[run.data.name]).folders:
        return False
    return data_dir is None or bool(missing(dataset, data_dir))
