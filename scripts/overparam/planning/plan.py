"""From settings to runs, jobs and files."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from overparam.drawing.style import Look, file_endings, look
from overparam.errors import UserError
from overparam.planning import catalog, sweeps
from overparam.planning.catalog import CHECK, EXHIBITS, RECORDED, STANDARD, SWEEPS
from overparam.planning.grouping import Job, grouped
from overparam.settings.general import RECORDED_SCALE
from overparam.settings.labels import Labels
from overparam.settings.merge import load_settings
from overparam.store.locations import RECORD
from overparam.store.record import recorded_files
from overparam.store.runs import Run
from overparam.studies.exhibit import Exhibit
from overparam.studies.extension import adopted, studies_of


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

    is_record = False  # Whether its folders are those of the project's recorded results.

    def __init__(
        self,
        user: Mapping[str, Any],
        exhibits: Collection[str] | None = None,
        record: Path = RECORD,
    ) -> None:
        self.user, self.studies = user, studies_of(user)
        users = {each.name: each for study in self.studies.values() for each in study.exhibits}
        self.exhibits = catalog.Exhibits(EXHIBITS | users)
        for name in user.keys() & self.exhibits.keys():
            if name not in (blocks := self.exhibits[name].blocks):
                where = f"are under {' and '.join(blocks)}" if blocks else "are none"
                raise UserError(f"{name}: unknown setting. This exhibit's settings {where}.")
        self.settings = s = load_settings(catalog.settings_model(*self.studies), user)
        self.reviewed = self._reviewed() if exhibits is None else list(exhibits)
        self._recorded = recorded_files(record) if s.scale == RECORDED_SCALE else {}
        planned = (e for e in self.exhibits.values() if exhibits is None or e.name in exhibits)
        self.runs = {each.name: list(map(self._placed, self._runs(each))) for each in planned}
        self.data_dir = Path(s.data_dir).expanduser()
        self.device = "cuda" if s.gpus and s.device == "auto" else s.device  # Never the CPU unsaid.
        folder = f"{s.scale}-{s.variant}" if s.variant else s.scale
        self.results, self.figures = Path("results", folder), Path("figures", folder)
        self.parts, self.job_of = cache(self._parts), cache(self._job_of)

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.settings)

    def runs_of(self, name: str) -> list[Run]:
        """The runs behind an exhibit, the sweep, the test of robustness or `check`."""
        return [run for part in self.parts(name) for run in part.runs]

    def title(self, name: str) -> str:
        return SWEEPS.get(name) or self.exhibits[name].heading

    def functions(self, name: str) -> dict[str, str]:
        """As `catalog.functions_of`, with full names."""
        usual = catalog.FUNCTIONS.get(name) or catalog.functions_of(self.exhibits[name])
        return {job: f"overparam.{function}" for job, function in usual.items()}

    def plot(self, name: str) -> str:
        """The function that draws an exhibit."""
        functions = self.functions(name)
        return (functions.get("figure") or functions["table"]).removeprefix("overparam.")

    def summary(self, name: str) -> str:
        """The last function that an exhibit's rows pass through on their way to its parquet."""
        functions = self.functions(name)
        return (functions.get("summary") or functions["gather"]).removeprefix("overparam.")

    def parquet(self, name: str) -> Path:
        """An exhibit's numbers, or the verdicts."""
        return self.results / f"{name}.parquet"

    def drawings(self, name: str) -> list[Path]:
        """An exhibit's figure or table. The first file is the one that a screen shows."""
        endings, functions = file_endings(self.settings.style), self.functions(name)
        return [self.figures / f"{name}.{e}" for e, job in endings.items() if job in functions]

    def look(self, name: str) -> Look:
        """How an exhibit is drawn. Adding an optimiser that it does not show changes nothing."""
        added = list(dict.fromkeys(optimizer for _, optimizer, _ in self.settings.optimizers()))
        shown = {str(run.settings.get("optimizer")) for run in self.runs_of(name)} if added else ()
        return look(self.settings.style, {name: i for i, name in enumerate(added) if name in shown})

    def columns(self, exhibit: str, run: Run) -> dict[str, Any]:
        """What an exhibit adds to a run's rows: their origin, and what to say about them.

        Two of a run's own columns only steer this: `reduced` names a reduction that the settings do
        not show, and `borrowed` says that the paper states its settings for another exhibit.
        """
        own, data = dict(run.columns), run.data
        reduced, borrowed = own.pop("reduced", ""), own.pop("borrowed", False)
        rounded = {name: pair for name, pair in run.rounded.items() if pair[0] != pair[1]}
        labels = self.labels.columns(self.exhibits[exhibit].blocks, own.values(), borrowed=borrowed)
        return {
            **own,
            **{name: ran for name, (_, ran) in rounded.items() if name in run.settings},
            "experiment": run.experiment.name,
            "description": run.says,
            "scale": self.settings.scale,
            "data": data.label if data else "synthetic",
            "stand_in": bool(data and data.stand_in),
            "stand_in_note": data.stand_in if data else "",
            "stand_in_alike": bool(data and data.alike),
            "from_record": bool(run.recorded),
            "addition": exhibit in EXHIBITS and exhibit.startswith("theory"),
            "rounded": "; ".join(f"{k} {a:g} ran as {b:g}" for k, (a, b) in rounded.items()),
            **labels,
            "reduced": "; ".join(filter(None, [labels["reduced"], reduced])),
        }

    def _runs(self, exhibit: Exhibit) -> Any:
        if callable(exhibit.runs):  # `general` is no block, so it gets all the settings.
            return exhibit.runs(
                *(getattr(self.settings, n, self.settings) for n in exhibit.parameters)
            )
        return self.studies[exhibit.study].runs(exhibit, getattr(self.settings, exhibit.study))

    def _placed(self, run: Run) -> Run:
        """The run, in the record if that has it."""
        run = adopted(run)
        file = self._recorded and self._recorded.get(run.key)
        return replace(run, recorded=file) if file else run

    def _reviewed(self) -> list[str]:
        """The exhibits that `all` builds. With a user's study, ours are built only if named."""
        users = [name for name in self.exhibits if name not in EXHIBITS]
        allowed, named = [*users, *RECORDED], set(self.settings.exhibits)
        for unknown in sorted(named.difference(allowed)):
            raise UserError(f"exhibits: must be among {', '.join(allowed)} (got {unknown!r})")
        judged = [name for study in self.studies.values() for name in study.judged(self.exhibits)]
        if named.isdisjoint(users):
            named.update(users, judged)
        return [name for name in allowed if name in (named or STANDARD)]

    def _parts(self, name: str) -> list[Part]:
        if name in self.exhibits:
            return [Part(self, name, {}, self.runs[name])]
        s = self.settings
        if name == CHECK:
            from overparam.planning.ledger import find_claim, runs_read  # pandas is slow to import.

            claim = find_claim(s.claim, self.studies)
            plan = Plan(self.user, [claim.exhibit])
            return [Part(plan, claim.exhibit, {}, runs_read(claim, plan.runs[claim.exhibit]))]
        is_sweep = name == "sweep"
        points = sweeps.sweep(self.user, s, self.exhibits) if is_sweep else sweeps.robustness(s)
        plans = ((Plan(p.user, [p.exhibit]), p) for p in points)
        return [Part(plan, p.exhibit, p.columns, plan.runs[p.exhibit]) for plan, p in plans]

    def _job_of(self, target: str) -> dict[str, Job]:
        """Each run's job, by its key. A sweep adds jobs for the runs that no exhibit has."""
        if target == CHECK:
            return grouped({part.exhibit: part.runs for part in self.parts(CHECK)}, CHECK)
        if target not in SWEEPS:
            return self.job_of("") if target else grouped(self.runs)
        shared = self.job_of("")
        further = [run for run in self.runs_of(target) if run.key not in shared]
        return shared | grouped({target: further}, target)
