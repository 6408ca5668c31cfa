"""From settings to runs, and from runs to jobs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from overparam.datasets.catalog import DATASETS
from overparam.errors import UserError
from overparam.pipeline.catalog import EXHIBITS, STANDARD, Settings
from overparam.settings.labels import Labels
from overparam.settings.merge import load_settings
from overparam.store.code import digest
from overparam.store.locations import STATE
from overparam.store.machine import memory_megabytes
from overparam.store.runs import Run

SHARED_SECONDS = 20  # Short runs share jobs of about this length, and so one import of torch.


@dataclass
class Job:
    """Runs of one experiment that one process computes."""

    runs: list[Run]

    @cached_property
    def name(self) -> str:
        return f"{self.runs[0].experiment.name}-{digest([run.key for run in self.runs])}"

    @property
    def mark(self) -> Path:
        """The job's declared output. Its runs are undeclared, so Snakemake never deletes one."""
        return STATE / "jobs" / f"{self.name}.done"

    @property
    def seconds(self) -> float:
        return sum(run.seconds for run in self.runs)

    @property
    def megabytes(self) -> int:
        return max(run.megabytes for run in self.runs)

    @property
    def downloads(self) -> list[str]:
        """The data sets that the job reads from `data_dir`."""
        names = {run.data.name for run in self.runs if run.data and not run.data.path}
        return sorted(name for name in names if DATASETS[name].folders)

    def __str__(self) -> str:
        more = f" (and {len(self.runs) - 1} more)" if len(self.runs) > 1 else ""
        return f"{self.runs[0].says}{more}"


class Plan:
    """What the user's settings ask for. Making one checks them, and writes nothing."""

    def __init__(self, user: Mapping[str, Any]) -> None:
        self.user = user
        _refuse_exhibits_as_blocks(user)
        self.settings = settings = load_settings(Settings, user)
        if unknown := [name for name in settings.exhibits if name not in STANDARD]:
            raise UserError(f"exhibits: must be among {', '.join(STANDARD)} (got {unknown[0]!r})")
        self.reviewed = [name for name in STANDARD if name in (settings.exhibits or STANDARD)]
        self.runs = {name: list(exhibit.runs(settings)) for name, exhibit in EXHIBITS.items()}
        self.data_dir = Path(settings.data_dir).expanduser()
        folder = f"{settings.scale}-{settings.variant}" if settings.variant else settings.scale
        self.results, self.figures = Path("results", folder), Path("figures", folder)

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.settings)

    @cached_property
    def job_of(self) -> dict[str, Job]:
        """Each run's job, by its key. Runs share a job only if the same exhibits need them."""
        runs: dict[str, Run] = {}
        needed_by: dict[str, set[str]] = defaultdict(set)
        for exhibit, own in self.runs.items():
            for run in own:
                runs.setdefault(run.key, run)
                needed_by[run.key].add(exhibit)
        groups = defaultdict(list)
        for key, run in runs.items():
            groups[run.experiment, frozenset(needed_by[key])].append(run)
        jobs = (job for group in groups.values() for job in _packed(group))
        return {run.key: job for job in jobs for run in job.runs}

    @cached_property
    def jobs(self) -> dict[str, Job]:
        return {job.name: job for job in self.job_of.values()}

    def parquet(self, name: str) -> Path:
        """An exhibit's numbers, or the verdicts."""
        return self.results / f"{name}.parquet"

    def drawings(self, exhibit: str) -> list[Path]:
        return [self.figures / f"{exhibit}.{suffix}" for suffix in EXHIBITS[exhibit].suffixes]

    def columns(self, exhibit: str, run: Run) -> dict[str, Any]:
        """What an exhibit adds to a run's rows: their origin, and what to say about them."""
        own = EXHIBITS[exhibit]
        rounded = {name: pair for name, pair in run.rounded.items() if pair[0] != pair[1]}
        return {
            **run.columns,
            **{name: ran for name, (_, ran) in rounded.items() if name in run.settings},
            "experiment": run.experiment.name,
            "description": run.says,
            "scale": self.settings.scale,
            "data": run.data.label if run.data else "synthetic",
            "stand_in": bool(run.data and run.data.stand_in),
            "stand_in_note": run.data.stand_in if run.data else "",
            "addition": own.addition,
            "rounded": "; ".join(f"{k} {a:g} ran as {b:g}" for k, (a, b) in rounded.items()),
            **self.labels.columns(own.blocks, run.columns.values(), borrowed=own.borrows),
        }

    def refuse_too_large(self, runs: Iterable[Run]) -> None:
        """Stops at a run that is still to be computed and would not fit in memory."""
        given = self.settings.max_memory_gb
        limit = 1000 * given if given else memory_megabytes()
        for run in runs:
            if run.megabytes > limit and not run.path.exists():
                cause = max(run.memory, key=run.memory.__getitem__, default="max_memory_gb")
                whose = "max_memory_gb allows" if given else "this machine has"
                raise UserError(
                    f"{cause}: a run would need about {run.megabytes / 1000:,.1f} GB of memory, "
                    f"and {whose} {limit / 1000:,.1f} ({run.says}). Lower the size, or set "
                    "max_memory_gb if the jobs have more."
                )


def _packed(runs: list[Run]) -> Iterator[Job]:
    job = Job([])
    for run in runs:
        if job.runs and (run.experiment.uses_gpu or job.seconds + run.seconds > SHARED_SECONDS):
            yield job
            job = Job([])
        job.runs.append(run)
    yield job


def _refuse_exhibits_as_blocks(user: Mapping[str, Any]) -> None:
    for name, exhibit in EXHIBITS.items():
        if name in user and name not in exhibit.blocks:
            where = f"are under {' and '.join(exhibit.blocks)}" if exhibit.blocks else "are none"
            raise UserError(f"{name}: unknown setting. This exhibit's settings {where}.")
