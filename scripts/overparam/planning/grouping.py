"""Runs, grouped into the jobs that compute them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from overparam.datasets.catalog import DATASETS
from overparam.store.code import digest
from overparam.store.locations import JOBS
from overparam.store.runs import Run

SHARED_SECONDS = 15  # Short runs share jobs of about this length.


@dataclass
class Job:
    """Runs of one experiment that one process computes."""

    runs: list[Run]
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
    needed_by: dict[str, set[str]] = defaultdict(set)
    for exhibit, needed in needs.items():
        for run in (run for run in needed if not run.recorded):
            runs.setdefault(run.key, run)
            needed_by[run.key].add(exhibit)
    groups = defaultdict(list)
    for key, run in runs.items():
        groups[run.experiment, frozenset(needed_by[key])].append(run)
    jobs = (job for group in groups.values() for job in _packed(group, target))
    return {run.key: job for job in jobs for run in job.runs}


def _packed(runs: list[Run], target: str) -> Iterator[Job]:
    job = Job([], target)
    for run in runs:
        if job.runs and job.seconds + run.seconds > SHARED_SECONDS:
            yield job
            job = Job([], target)
        job.runs.append(run)
    yield job
