"""From settings to runs, jobs and files."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from overparam.drawing.style import Look
from overparam.errors import UserError
from overparam.planning import sweeps
from overparam.planning.catalog import EXHIBITS, RECORDED, STANDARD, SWEEPS
from overparam.planning.drawing_files import file_endings, look_of
from overparam.planning.edits import Edited
from overparam.planning.grouping import Job, grouped
from overparam.planning.user_studies import settings_model, studies_of
from overparam.settings.general import RECORDED_SCALE
from overparam.settings.labels import Labels
from overparam.settings.merge import load_settings
from overparam.store.locations import REFERENCE, ROOT
from overparam.store.machine import memory_megabytes
from overparam.store.record import recorded_files
from overparam.store.runs import Run

RECORD = ROOT / REFERENCE
CHECK = "check"  # The target that judges one claim, on only the runs that it reads.


class Part(NamedTuple):
    """One exhibit's runs under one choice of settings. In a sweep, `columns` name that choice."""

    plan: "Plan"
    exhibit: str
    columns: dict[str, Any]
    runs: list[Run]


class Plan:
    """What the user's settings ask for. Making one checks them, and writes nothing.

    It plans the runs of all exhibits, or only of those among `exhibits`. At the scale `recorded`
    it takes the runs that the folder `record` has.
    """

    def __init__(
        self,
        user: Mapping[str, Any],
        exhibits: Collection[str] | None = None,
        record: Path = RECORD,
    ) -> None:
        self.user, self.studies = user, studies_of(user)
        names = [study.name for study in self.studies]
        self.exhibits = [name for name, each in EXHIBITS.items() if each.study in ("", *names)]
        _refuse_exhibits_as_blocks(user, self.exhibits)
        self.settings = settings = load_settings(settings_model(*names), user)
        self.reviewed = self._reviewed()
        self._recorded = recorded_files(record) if settings.scale == RECORDED_SCALE else {}
        planned = (name for name in self.exhibits if exhibits is None or name in exhibits)
        self.runs = {
            name: list(map(self._placed, EXHIBITS[name].runs(settings))) for name in planned
        }
        self.data_dir = Path(settings.data_dir).expanduser()
        folder = f"{settings.scale}-{settings.variant}" if settings.variant else settings.scale
        self.results, self.figures = Path("results", folder), Path("figures", folder)
        self.parts, self.job_of = cache(self._parts), cache(self._job_of)
        self._jobs: dict[str, Job] = {}  # By name, those found so far.

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.settings)

    @property
    def device(self) -> str:
        """Asking for GPUs rules out a silent run on the CPU."""
        s = self.settings
        return "cuda" if s.gpus and s.device == "auto" else s.device

    def runs_of(self, name: str) -> list[Run]:
        """The runs behind an exhibit, the sweep, the test of robustness or `check`."""
        return [run for part in self.parts(name) for run in part.runs]

    def job(self, name: str) -> Job:
        """The job of that name."""
        if name not in self._jobs:
            self.job_of(name.partition("_")[2])
        if name not in self._jobs:
            raise Edited
        return self._jobs[name]

    def parquet(self, name: str) -> Path:
        """An exhibit's numbers, or the verdicts."""
        return self.results / f"{name}.parquet"

    def drawings(self, name: str) -> list[Path]:
        """An exhibit's figure or table. The first file is the one that a screen shows."""
        endings = file_endings((EXHIBITS | SWEEPS)[name], self.settings.style)
        return [self.figures / f"{name}.{ending}" for ending in endings]

    def plot(self, name: str) -> str:
        """The "module:function" that draws an exhibit."""
        return self.settings.functions.get(f"plot {name}", (EXHIBITS | SWEEPS)[name].draw)

    def look(self, name: str) -> Look:
        """How an exhibit is drawn."""
        return look_of(self.settings, self.runs_of(name))

    def columns(self, exhibit: str, run: Run) -> dict[str, Any]:
        """What an exhibit adds to a run's rows: their origin, and what to say about them."""
        declared, data = EXHIBITS[exhibit], run.data
        rounded = {name: pair for name, pair in run.rounded.items() if pair[0] != pair[1]}
        labels = self.labels.columns(
            declared.blocks, run.columns.values(), borrowed=declared.borrows
        )
        return {
            **run.columns,
            **{name: ran for name, (_, ran) in rounded.items() if name in run.settings},
            "experiment": run.experiment.name,
            "description": run.says,
            "scale": self.settings.scale,
            "data": data.label if data else "synthetic",
            "stand_in": bool(data and data.stand_in),
            "stand_in_note": data.stand_in if data else "",
            "stand_in_alike": bool(data and data.alike),
            "from_record": bool(run.recorded),
            "addition": declared.addition,
            "rounded": "; ".join(f"{k} {a:g} ran as {b:g}" for k, (a, b) in rounded.items()),
            **labels,
            "reduced": "; ".join(filter(None, [labels["reduced"], run.reduced])),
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

    def _placed(self, run: Run) -> Run:
        """The run, with the function that its rule names, and in the record if that has it."""
        if function := self.settings.functions.get(f"train {run.experiment.name}"):
            run = replace(run, experiment=run.experiment._replace(function=function))
        file = self._recorded and self._recorded.get(run.key)
        return replace(run, recorded=file) if file else run

    def _reviewed(self) -> list[str]:
        """The exhibits of `all`. A study brings its own, and of ours only those that are named."""
        users = [name for study in self.studies for name in study.exhibits]
        allowed, named = [*users, *RECORDED], set(self.settings.exhibits)
        for unknown in sorted(named.difference(allowed)):
            raise UserError(f"exhibits: must be among {', '.join(allowed)} (got {unknown!r})")
        if named.isdisjoint(users):
            named.update(users, (claim.exhibit for study in self.studies for claim in study.claims))
        return [name for name in allowed if name in (named or STANDARD)]

    def _parts(self, name: str) -> list[Part]:
        if name in EXHIBITS:
            return [Part(self, name, {}, self.runs[name])]
        s = self.settings
        if name == CHECK:
            from overparam.planning.ledger import find_claim, runs_read  # pandas is slow to import.

            claim = find_claim(s.claim, self.studies)
            return [Part(self, claim.exhibit, {}, runs_read(claim, self.runs[claim.exhibit]))]
        points = sweeps.sweep(self.user, s) if name == "sweep" else sweeps.robustness(s)
        plans = ((Plan({**p.user, "functions": s.functions}, [p.exhibit]), p) for p in points)
        return [Part(plan, p.exhibit, p.columns, plan.runs[p.exhibit]) for plan, p in plans]

    def _job_of(self, target: str) -> dict[str, Job]:
        """Each run's job, by its key. A sweep adds jobs for the runs that no exhibit has."""
        if target in (*SWEEPS, CHECK):
            shared = {} if target == CHECK else self.job_of("")
            further = [run for run in self.runs_of(target) if run.key not in shared]
            jobs = shared | grouped({target: further}, target)
        elif target:
            return self.job_of("")
        else:
            jobs = grouped(self.runs)
        self._jobs |= {job.name: job for job in jobs.values()}
        return jobs


def _refuse_exhibits_as_blocks(user: Mapping[str, Any], exhibits: Iterable[str]) -> None:
    for name in exhibits:
        exhibit = EXHIBITS[name]
        if name in user and name not in exhibit.blocks:
            where = f"are under {' and '.join(exhibit.blocks)}" if exhibit.blocks else "are none"
            raise UserError(f"{name}: unknown setting. This exhibit's settings {where}.")
