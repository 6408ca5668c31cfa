"""The default run on one core and on two, and a dry run against that of a one-rule Snakefile."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.timing import best_times, report
from overparam.store.locations import ROOT

ONE_RULE = 'rule one:\n    output: "one"\n    shell: "touch {output}"\n'


def cores() -> None:
    """Two whole runs from nothing, which take minutes."""
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as two:
        runs = (
            partial(_snakemake, ROOT, folder, f"-c{n}") for n, folder in enumerate((one, two), 1)
        )
        (slow, fast), _ = best_times(*runs, repeats=1)
        pictures = [
            [p.read_bytes() for p in sorted(Path(f).glob("figures/*/*.p*"))] for f in (one, two)
        ]
        report("The default run on 2 cores, against 1", slow, fast, same=pictures[0] == pictures[1])


def dry_run() -> None:
    """With nothing to do, in this checkout. The default run is made first if it is not there."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Snakefile").write_text(ONE_RULE)
        _snakemake(folder, folder, "-c1")
        _snakemake(ROOT, ROOT, "-call")
        calls = (partial(_snakemake, place, place, "-n") for place in (folder, ROOT))
        (least, ours), outputs = best_times(*calls, repeats=7)
    same = all("Nothing to be done" in output for output in outputs)
    report("A dry run, against a one-rule Snakefile's", least, ours, same=same)


def _snakemake(source: Path | str, folder: Path | str, flag: str) -> str:
    command = [sys.executable, "-m", "snakemake", "-s", os.fspath(Path(source, "Snakefile")), flag]
    return subprocess.check_output(command, cwd=folder, stderr=subprocess.STDOUT, text=True)
