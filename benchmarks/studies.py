"""What a user's study pays for a process of its own for each run, and for being watched."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.timing import report
from overparam.store.locations import ROOT

BASELINE = "96fe444"  # Its runs share a process, and nothing notes what they read.
STUDY = """
import numpy as np
from overparam import lab

def train(*, width, seed):
    return {"error": np.random.default_rng(seed).normal(size=width).mean()}

RUNS = lab.grid(train, width=range(1, 11), seed=range(100))
means = lambda rows: rows.groupby("width")["error"].mean()
EXHIBITS = [lab.Exhibit(name="errors", runs=RUNS, table=means, seconds=0.1)]
CLAIMS = [
    lab.Claim(id="small", exhibit="errors", says="The error is small.", where={"width": 1},
              measure=lambda rows: lab.mean(rows["error"]), criterion=lab.below(1))
]
"""
# Each Python process adds its own CPU time to a file. Nobody waits for the forks that run jobs,
# so their time is in no parent's account.
ACCOUNTING = """
import atexit, os, time

def account(status=None, leave=os._exit):
    with open(os.environ["CPU_SECONDS"], "a") as file:
        file.write(f"{time.process_time()}\\n")
    if status is not None:
        leave(status)

os._exit = account
atexit.register(account)
"""


def short_runs() -> None:
    """The CPU time of a whole build of 1,000 runs, on one core. Needs the git history."""
    with tempfile.TemporaryDirectory() as old:
        archive = subprocess.check_output(["git", "archive", BASELINE], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=old, check=True)
        _build(Path(old), "-n")  # Compiles its modules.
        (before, theirs), (now, ours) = _build(Path(old)), _build(ROOT)
    report(f"A study of 1,000 short runs, against {BASELINE}", before, now, same=ours == theirs)


def _build(source: Path, *flags: str) -> tuple[float, list[float]]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "mine.py").write_text(STUDY)
        Path(folder, "hooks").mkdir()
        Path(folder, "hooks/sitecustomize.py").write_text(ACCOUNTING)
        account, result = Path(folder, "seconds"), Path(folder, "results/quick/errors.parquet")
        command = [sys.executable, "-m", "snakemake", "-s", source / "Snakefile", "-c1", *flags]
        subprocess.run(
            [*map(str, command), "--config", "studies=[mine]"],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": f"{folder}/hooks", "CPU_SECONDS": str(account)},
            capture_output=True,
            check=True,
        )
        errors = pd.read_parquet(result)["error"].tolist() if result.exists() else []
        return sum(map(float, account.read_text().split())), errors
