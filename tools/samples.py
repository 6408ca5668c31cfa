"""The small runs on which two versions of an experiment's code are compared."""

import json
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import yaml

from overparam.datasets.catalog import DATASETS
from overparam.planning.plan import Plan
from overparam.store.frames import read_frame, write_frame
from overparam.store.locations import ROOT
from overparam.store.runs import DECODERS, Run
from overparam.studies.sources import file_data, named_data

FIXTURES = ROOT / "tests" / "fixtures"
STORED = FIXTURES / "runs"
LISTED = ROOT / "tests" / "samples"


class Sample(NamedTuple):
    """One call of an experiment. Without settings, it is the decoding of a data set alone."""

    settings: dict[str, Any] | None
    data: str | Path | None
    device: str = "cpu"
    interrupt_at: int = 0

    def __str__(self) -> str:
        if self.settings is None:
            return f"the decoding of {self.data}"
        return json.dumps(self.settings, sort_keys=True)


def tiny_runs() -> dict[str, list[Run]]:
    """Each experiment's runs at the tests' size."""
    tiny = yaml.safe_load((ROOT / "tests" / "tiny.yaml").read_bytes())
    tiny["custom"]["path"] = str(FIXTURES / "mine.csv")
    found: dict[str, dict[str, Run]] = {}
    for runs in Plan(tiny).runs.values():
        for run in runs:
            found.setdefault(run.experiment.name, {}).setdefault(run.key, run)
    return {name: list(runs.values()) for name, runs in found.items()}


def listed(experiment: str) -> list[dict[str, Any]]:
    """The further samples in tests/samples/, each as its changes to the first tiny run."""
    path = LISTED / f"{experiment}.yaml"
    return yaml.safe_load(path.read_bytes()) if path.exists() else []


def unreachable() -> set[str]:
    """The names of the code that, for a stated reason, no sample has to execute."""
    reasons = yaml.safe_load((LISTED / "unreachable.yaml").read_bytes())
    return {name for name, reason in reasons.items() if reason}


def all_samples(runs: list[Run]) -> list[Sample]:
    """An experiment's tiny `runs`, its stored and its listed samples, and every decoder."""
    first, found = runs[0], []
    for run in [*runs, *(run for run, _ in stored_samples(first))]:
        found.append(Sample(run.settings, (run.data.path or run.data.name) if run.data else None))
    for entry in listed(first.experiment.name):
        changes = dict(entry)
        how = {name: changes.pop(name) for name in Sample._fields[1:] if name in changes}
        if "." in how.get("data", ""):
            how["data"] = FIXTURES / how["data"]
        found.append(found[0]._replace(settings=first.settings | changes, **how))
    if DECODERS in first.references:
        found += [Sample(None, name) for name in (*DATASETS, "cifar10_pickled")]
    return list({repr([str(sample), *sample[1:]]): sample for sample in found}.values())


def stored_samples(like: Run) -> list[tuple[Run, pd.DataFrame]]:
    """What an experiment's earliest code wrote, each with today's run of the same settings."""
    part = file_data("cifar5m", "CIFAR-5M", FIXTURES / "part.npz")
    sources = [like.data, part, *map(named_data, DATASETS)]
    found = []
    for path in sorted((STORED / like.experiment.name).glob("*.parquet")):
        stored = read_frame(path)
        name, settings = path.stem.rpartition("-")[0], json.loads(stored["settings"].iloc[0])
        data = next((source for source in sources if source and source.name == name), None)
        found.append((Run(like.experiment, path.name, settings, data), stored))
    return found


def store_samples(runs: list[Run]) -> None:
    """Makes today's code the experiment's earliest, so that its runs get new keys."""
    picked = [runs[0], runs[len(runs) // 2], runs[-1]]
    picked += [run for run, _ in stored_samples(runs[0]) if run.references != runs[0].references]
    frames = {
        f"{run.data.name if run.data else 'synthetic'}-{run.key}.parquet": computed(run)
        for run in picked
    }
    shutil.rmtree(folder := STORED / runs[0].experiment.name, ignore_errors=True)
    for name, frame in frames.items():
        write_frame(frame, folder / name)


def computed(run: Run) -> pd.DataFrame:
    """What a job stores today."""
    from overparam.jobs.compute import execute  # torch is slow to import.

    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        execute([run], data_dir=Path(), device="cpu")
        return read_frame(run.path)
