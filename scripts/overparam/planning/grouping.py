"""Runs, grouped into the jobs that compute them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from overparam.datasets.catalog import DATASETS
from overparam.store.code import digest
from overparam.store.locations import STATE
from overparam.store.runs import Run

SHARED_SECONDS = 15  # Short runs share jobs of about this length.


@dataclass
class Job:
    """Runs of one experiment that one process computes."""

    runs: list[Run]
    survey: str = ""  # "sweep" or "robustness", if no exhibit needs the job.

    @cached_property
    def name(self) -> str:
        keys = digest([run.key for run in self.runs])
        return f"{self.runs[0].experiment.name}-{keys}_{self.survey}".removesuffix("_")

    @property
    def marker(self) -> Path:
        """An empty file, the job's one declared output. So Snakemake never deletes its runs."""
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


def grouped(needs: Mapping[str, Iterable[Run]], survey: str = "") -> dict[str, Job]:
    """Each run's job, by its key. Runs share a job only if the same exhibits need them."""
    runs: dict[str, Run] = {}
    needed_by: dict[str, set[str]] = defaultdict(set)
    for exhibit, needed in needs.items():
        for run in needed:
            runs.setdefault(run.key, run)
            needed_by[run.key].add(exhibit)
    groups = defaultdict(list)
    for key, run in runs.items():
        groups[run.experiment, frozenset(needed_by[key])].append(run)
    jobs = (job for group in groups.values() for job in _packed(group, survey))
    return {run.key: job for job in jobs for run in job.runs}


def _packed(runs: list[Run], survey: str) -> Iterator[Job]:
    job = Job([], survey)
    for run in runs:
        if job.runs and job.seconds + run.seconds > SHARED_SECONDS:
            yield job
            job = Job([], survey)
        job.runs.append(run)
    yield job
