"""Runs, grouped into the jobs that compute them."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from overparam.datasets.catalog import DATASETS
from overparam.store.code import digest
from overparam.store.locations import STATE
from overparam.store.runs import Run

SHARED_SECONDS = 15  # Short runs share jobs of about this length.
WIDEST = 256  # An addressed job's runs lie among this many consecutive ones.


@dataclass
class Job:
    """Runs of one experiment that one process computes."""

    runs: list[Run]
    address: str = ""  # Of a job that only a sweep or the test of robustness needs.

    @cached_property
    def name(self) -> str:
        keys = digest([run.key for run in self.runs])
        return f"{self.runs[0].experiment.name}-{keys}{self.address}"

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


def grouped(needs: Mapping[str, Iterable[Run]]) -> dict[str, Job]:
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
    jobs = (job for group in groups.values() for job in _packed(group))
    return {run.key: job for job in jobs for run in job.runs}


def addressed(target: str, points: Iterable[list[Run]], done: Container[str]) -> dict[str, Job]:
    """Jobs for the runs of a target's `points`, but for the keys in `done`.

    Each job's name ends in its address: the target, the point where it starts, its first run's
    place there, and one bit for each run from there on. So it need not plan the other points.
    """
    jobs: dict[str, Job] = {}
    growing: dict[str, tuple[Job, str, int, int]] = {}  # By experiment: start, position and bits.
    places = ((f"{p}_{i}", run) for p, runs in enumerate(points) for i, run in enumerate(runs))
    for position, (place, run) in enumerate(places):
        if run.key in done or run.key in jobs:
            continue
        fresh = Job([]), place, position, 0
        job, start, first, bits = growing.get(run.experiment.name, fresh)
        if job.seconds + run.seconds > SHARED_SECONDS or position - first >= WIDEST:
            job, start, first, bits = fresh
        bits |= 1 << (position - first)
        job.runs.append(run)
        job.address, jobs[run.key] = f"_{target}_{start}_{bits:x}", job
        growing[run.experiment.name] = job, start, first, bits
    return jobs


def at_address(name: str, points_from: Callable[[str, int], Iterable[list[Run]]]) -> Job | None:
    """The job that is now at the address in `name`. None if that has no address."""
    if not (found := re.search(r"(?<=-[0-9a-f]{16})_([a-z]+)_(\d+)_(\d+)_([0-9a-f]+)$", name)):
        return None
    first, bits = int(found[3]), int(found[4], 16)
    runs = chain.from_iterable(points_from(found[1], int(found[2])))
    near = islice(runs, first, first + bits.bit_length())
    return Job([run for index, run in enumerate(near) if bits >> index & 1], found[0])


def _packed(runs: list[Run]) -> Iterator[Job]:
    job = Job([])
    for run in runs:
        if job.runs and job.seconds + run.seconds > SHARED_SECONDS:
            yield job
            job = Job([])
        job.runs.append(run)
    yield job
