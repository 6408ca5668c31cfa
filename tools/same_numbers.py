"""`make same-numbers`: lets stored runs outlive a refactor.

tests/fixtures/runs/ holds a few tiny runs of each experiment, as its earliest code wrote them. This
computes them with today's code. Where all of an experiment's agree, its digest goes into the table
of equivalent digests. Naming an experiment instead replaces its samples: its numbers have changed.
"""

import csv
import json
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from overparam.datasets.catalog import DATASETS
from overparam.pipeline.execute import execute
from overparam.pipeline.plan import Plan
from overparam.store.frames import read_frame, write_frame
from overparam.store.locations import ROOT
from overparam.store.runs import SAME_NUMBERS, Run
from overparam.studies.sources import file_data, named_data

FIXTURES = ROOT / "tests" / "fixtures"
SAMPLES = FIXTURES / "runs"
MACHINE = ["wall_seconds", "cpu_seconds", "peak_megabytes", "threads", "versions", "hardware"]
ROUNDING = 2e-3  # Of a column's largest value, between processors.


def tiny_runs() -> dict[str, list[Run]]:
    """Each experiment's runs at the tests' size."""
    tiny = yaml.safe_load((ROOT / "tests" / "tiny.yaml").read_bytes())
    tiny["custom"]["path"] = str(FIXTURES / "mine.csv")
    found: dict[str, list[Run]] = {}
    for job in {j.name: j for j in Plan(tiny).job_of("").values()}.values():
        found.setdefault(job.runs[0].experiment.name, []).extend(job.runs)
    return found


def samples(like: Run) -> list[tuple[Run, pd.DataFrame]]:
    """The stored samples of an experiment, each with today's run of the same settings and data."""
    part = file_data("cifar5m", "CIFAR-5M", FIXTURES / "part.npz")
    sources = [like.data, part, *map(named_data, DATASETS)]
    found = []
    for path in sorted((SAMPLES / like.experiment.name).glob("*.parquet")):
        stored = read_frame(path)
        name, settings = path.stem.rpartition("-")[0], json.loads(stored["settings"].iloc[0])
        data = next((source for source in sources if source and source.name == name), None)
        found.append((Run(like.experiment, path.name, settings, data), stored))
    return found


def computed(run: Run) -> pd.DataFrame:
    """What today's code gives."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        execute([run], data_dir=Path(), device="cpu")
        return read_frame(run.path)


def differences(stored: pd.DataFrame, fresh: pd.DataFrame) -> list[str]:
    """The columns in which two results differ by more than rounding."""

    def agree(name: str) -> bool:
        if name not in stored or name not in fresh:
            return False
        old, new = (np.hstack(frame[name].tolist()) for frame in (stored, fresh))
        if old.dtype.kind != "f" or old.shape != new.shape:
            return np.array_equal(old, new)
        size = np.abs(old[np.isfinite(old)]).max(initial=0)
        return np.allclose(old, new, ROUNDING, ROUNDING * size, equal_nan=True)

    names = {*stored, *fresh} - {*MACHINE, "run_key", "code_digest"}
    return sorted(str(name) for name in names if not agree(str(name)))


def main(renewed: list[str]) -> None:
    lines, changed = set(), []
    for name, runs in tiny_runs().items():
        if name in renewed:
            _renew(SAMPLES / name, runs)
        pairs = samples(runs[0])
        if columns := {c for run, stored in pairs for c in differences(stored, computed(run))}:
            changed.append(f"{name} gives other numbers, in {', '.join(sorted(columns))}.")
        elif not pairs:
            changed.append(f"{name} has no samples.")
        else:
            lines |= {(name, run.own_code, stored["code_digest"].iloc[0]) for run, stored in pairs}
    with SAME_NUMBERS.open("w", encoding="utf-8", newline="") as stream:
        rows = sorted(line for line in lines if line[1] != line[2])
        csv.writer(stream, lineterminator="\n").writerows(
            [("experiment", "code", "earliest"), *rows]
        )
    if changed:
        sys.exit("\n".join([*changed, "If that is meant, run: make same-numbers ARGS=EXPERIMENT"]))


def _renew(folder: Path, runs: list[Run]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for run in {run.key: run for run in (runs[0], runs[len(runs) // 2], runs[-1])}.values():
        name = f"{run.data.name if run.data else 'synthetic'}-{run.key}.parquet"
        write_frame(computed(run), folder / name)


if __name__ == "__main__":
    main(sys.argv[1:])
