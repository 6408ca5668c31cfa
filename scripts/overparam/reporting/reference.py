"""The recorded results in figures/reference/."""

import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from hashlib import sha256
from multiprocessing import get_context
from pathlib import Path

from overparam.drawing.style import Look
from overparam.errors import UserError
from overparam.jobs.draw import render
from overparam.planning.catalog import RECORDED
from overparam.planning.plan import Plan
from overparam.reporting.judging import Plans, present, verdicts, write_summaries
from overparam.reporting.recording import record_exhibits
from overparam.reporting.robustness import renewed
from overparam.settings.general import RECORDED_SCALE
from overparam.settings.merge import shipped
from overparam.store.atomic import write_text
from overparam.store.frames import read_frame, write_frame
from overparam.store.locations import REFERENCE

DRAWING_PROCESSES = 2
REPORTS = ("index.html", "review.md", "claims.tex")
CHECKSUMS = "SHA256SUMS"
ROBUSTNESS = REFERENCE / "robustness.parquet"


def record_runs() -> None:
    """Records the exhibits, and the test of robustness, as far as their runs are stored."""
    record_exhibits()
    recorded = read_frame(ROBUSTNESS) if ROBUSTNESS.exists() else None
    if (rows := renewed(Plan({"scale": "paper"}, []), recorded)) is not None:
        write_frame(rows, ROBUSTNESS)
        print("Recorded robustness", file=sys.stderr)


def redraw_reference() -> None:
    """Draws, judges and presents the recorded parquet. Needs no runs and no data."""
    if not (plans := recorded_plans(REFERENCE)):
        raise UserError(
            f"{Path.cwd() / REFERENCE} holds no results. Build exhibits, then `record`."
        )
    with ProcessPoolExecutor(DRAWING_PROCESSES, get_context("spawn")) as pool:
        list(pool.map(_redraw, [*plans, "robustness"] if ROBUSTNESS.exists() else plans))
    write_frame(verdicts(REFERENCE, plans, ROBUSTNESS, recorded=True), REFERENCE / "claims.parquet")
    write_reports(REFERENCE, REFERENCE)
    sums = checksums(REFERENCE).items()
    write_text(REFERENCE / CHECKSUMS, "".join(f"{sum}  {name}\n" for name, sum in sums))
    print(f"Recorded page: {REFERENCE / 'index.html'}", file=sys.stderr)


def write_reports(folder: Path, figures: Path) -> None:
    """Writes the `REPORTS` on the record in `folder` into `figures`, which has its pictures."""
    plans, parquet = recorded_plans(folder), folder / "claims.parquet"
    exhibits = [folder / f"{name}.parquet" for name in plans]
    paths = [parquet, figures / "review.md", figures / "claims.tex"]
    write_summaries(read_frame(parquet), exhibits, paths, "Recorded results", recorded=True)
    present(folder, figures, plans, curve=(folder / ROBUSTNESS.name).exists(), recorded=True)


def checksums(folder: Path) -> dict[str, str]:
    """The SHA-256 of each recorded file, by its path. The file of checksums has no ending."""
    files = (path for path in sorted(folder.rglob("[!.]*.*")) if path.is_file())
    return {str(path.relative_to(folder)): sha256(path.read_bytes()).hexdigest() for path in files}


def recorded_plans(folder: Path, names: Sequence[str] = RECORDED) -> Plans:
    """For each exhibit that is recorded in `folder`, the plan that computes its runs again."""
    plan = Plan(shipped(RECORDED_SCALE) | {"scale": "paper"}, names)
    return {name: plan for name in names if (folder / f"{name}.parquet").exists()}


def recorded_drawings(name: str) -> list[Path]:
    """An exhibit's recorded figure or table. The pieces of a table for LaTeX are left out."""
    paths = (REFERENCE / path.name for path in Plan({}, []).drawings(name))
    return [path for path in paths if not path.name.endswith((".tabular.tex", ".numbers.tex"))]


def _redraw(name: str) -> None:
    render(REFERENCE / f"{name}.parquet", recorded_drawings(name), Look(), recorded=True)
