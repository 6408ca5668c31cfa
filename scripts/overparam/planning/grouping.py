"""Runs, grouped into the jobs that compute them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from overparam.datasets.catalog import DATASETS
from overparam.store.code import digest
from overparam.store.locations import JOBS
from overparam.store.runs import Run

SHARED_SECONDS = 15  # Short runs share jobs of about this length.
MOST_RUNS = 1000  # Of one job, whose command has their keys.


@dataclass
class Job:
    """Runs of one experiment that one process computes."""

    runs: list[Run]
    planned_by: str  # An exhibit or a sweep that has all these runs.
    target: str = ""  # "sweep", "robustness" or "check", if it is no job of the exhibits.

    @cached_property
    def name(self) -> str:
        return f"{digest([run.key for run in self.runs])}_{self.target}".removesuffix("_")

    @property
    def output(self) -> Path:
        """A copy of its runs' rows. Snakemake may delete this file, and never a stored run."""
        return JOBS / self.runs[0].experiment.name / f"{self.name}.parquet"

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


def grouped(needs: Mapping[str, Iterable[Run]], target: str = "") -> dict[str, Job]:
    """Each run's job, by its key. A recorded run has none.

    Runs share a job only if the same exhibits need them.
    """
    runs: dict[str, Run] = {}
    needed_by: dict[str, dict[str, None]] = defaultdict(dict)
    for exhibit, needed in needs.items():
        for run in (run for run in needed if not run.recorded):
            runs.setdefault(run.key, run)
            needed_by[run.key][exhibit] = None
    jobs, filling = {}, dict[object, Job]()
    for key, run in runs.items():
        job = filling.get(kind := (run.experiment, *needed_by[key]))
        if not job or job.seconds + run.seconds > SHARED_SECONDS or len(job.runs) == MOST_RUNS:
            job = filling[kind] = Job([], next(iter(needed_by[key])), target)
        job.runs.append(run)
        jobs[key] = job
    return jobs
