"""The default run against an earlier commit; a dry run and a redraw against Snakemake alone."""

import subprocess
import sys
import tempfile
from functools import partial
from itertools import count
from pathlib import Path
from shutil import copy, copytree

import numpy as np

from benchmarks.timing import best_times, report
from overparam.store.frames import read_frame
from overparam.store.locations import ROOT

ONE_RULE = 'rule one:\n    output: "one"\n    shell: "touch {output}"\n'
BASELINE = "a394d8b"
COMPARED = {"table_3_1": "n_ridge", "theory_bounds": "exact"}


def default_run() -> None:
    """Two whole runs from nothing, on 2 cores, which take minutes. Needs the git history."""
    with tempfile.TemporaryDirectory() as old, tempfile.TemporaryDirectory() as new:
        archive = subprocess.check_output(["git", "archive", BASELINE], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=old, check=True)
        runs = partial(_snakemake, old, old, "-c2"), partial(_snakemake, ROOT, new, "-c2")
        (slow, fast), outputs = best_times(*runs, repeats=1)
        same = all(np.allclose(_column(old, n), _column(new, n), rtol=0.01) for n in COMPARED)
    report(f"The default run, against {BASELINE}'s", slow, fast, same=same)
    print("  Lines printed:", " and ".join(str(len(text.splitlines())) for text in outputs))


def dry_run() -> None:
    """With nothing to do, and then after an edit to one plot. Makes this checkout's default run."""
    _snakemake(ROOT, ROOT, "-call")
    with tempfile.TemporaryDirectory() as plain, tempfile.TemporaryDirectory() as ours:
        Path(plain, "Snakefile").write_text(ONE_RULE)
        _snakemake(plain, plain, "-c1")
        for name in ("scripts", "workflow", "profiles", "envs", "results", "figures"):
            copytree(ROOT / name, Path(ours, name))
        copy(ROOT / "Snakefile", ours)
        _snakemake(ours, ours, "-c2")
        calls = (partial(_snakemake, place, place, "-n") for place in (plain, ours))
        (least, dry), outputs = best_times(*calls, repeats=7)
        same = all("Nothing to be done" in output for output in outputs)
        report("A dry run, against a one-rule Snakefile's", least, dry, same=same)

        plot, edits = Path(ours, "scripts/overparam/studies/chapter_6/patches/plots.py"), count()
        source = plot.read_text(encoding="utf-8")

        def redraw() -> str:
            edited = source.replace("Inner product", f"Inner product {next(edits)}")
            plot.write_text(edited, encoding="utf-8")
            return _snakemake(ours, ours, "fig_6_2", "-c1")

        [seconds], [output] = best_times(redraw, repeats=5)
        report("Redrawing Figure 6.2, against that dry run", dry, seconds, same="Drawing" in output)


def _column(folder: str, exhibit: str) -> np.ndarray:
    frame = read_frame(Path(folder, f"results/quick/{exhibit}.parquet"))
    return frame[COMPARED[exhibit]].to_numpy()


def _snakemake(source: Path | str, folder: Path | str, *arguments: str) -> str:
    command = [sys.executable, "-m", "snakemake", *arguments, "-s", f"{source}/Snakefile"]
    return subprocess.check_output(command, cwd=folder, stderr=subprocess.STDOUT, text=True)
