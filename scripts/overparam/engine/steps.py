"""The steps after the runs, and whether each is up to date, judged by content and never by time."""

import hashlib
import json
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from overparam.jobs.own_folder import working_in
from overparam.planning.catalog import EXHIBITS, SWEEPS
from overparam.planning.commands import commands
from overparam.planning.drawing_files import writing_code
from overparam.planning.plan import CHECK, RECORD, Plan
from overparam.store.atomic import write_text
from overparam.store.code import code_digest, digest
from overparam.store.inputs import Inputs
from overparam.store.locations import CONFIG, PACKAGE, RUNS, STATE
from overparam.store.locks import waiting_for

# The digest of each setting, code or data set, by a name for the reader. What follows a "#" only
# makes a name unique.
Dependencies = dict[str, str]
INPUT = "#input"  # Ends the name of an input of a user's code, which also changes by appearing.


def dependencies_of_runs(plan: Plan, name: str) -> Dependencies:
    """The settings, the code and the data behind an exhibit's runs."""
    parts = plan.parts(name)
    blocks = {block for part in parts for block in EXHIBITS[part.exhibit].blocks}
    settings = plan.settings.model_dump(mode="json", include={*blocks, name, "functions"})
    found: Dependencies = {}
    for block, values in settings.items():
        inner = values.items() if isinstance(values, dict) else [("", values)]
        found |= {f"the setting {block}.{key}".rstrip("."): digest(value) for key, value in inner}
    data: dict[str, set[str]] = {}
    for run in plan.runs_of(name):
        found[f"the code#{run.experiment.name} {run.references}"] = run.code
        if plugin := run.settings.get("plugin"):
            found[f"the code of {plugin['class']}"] = plugin["source"]
        if study := run.settings.get("study"):
            found[f"the code of {study}.{run.settings['function']}"] = run.settings["source"]
        if run.users_module:
            found |= _as_dependencies(run.inputs)
        if run.data:
            data.setdefault(run.experiment.name, set()).add(run.data.checksum)
    return found | {f"the data#{key}": digest(sorted(sums)) for key, sums in data.items()}


def changed_dependencies(before: Mapping[str, Any], now: Dependencies) -> list[str]:
    """A phrase for each dependency that has changed."""
    compared = (
        name
        for name in {**now, **before}
        if name.endswith(INPUT) or (name in now and name in before)
    )
    names = (name for name in compared if before.get(name) != now.get(name))
    return unique(f"{name.partition('#')[0]} changed" for name in names)


def _as_dependencies(inputs: Inputs) -> Dependencies:
    return {name + INPUT: content for name, content in sorted(inputs.items())}


def unique(phrases: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(phrases))


MOST_CAUSES = 3
GATHERING = {
    "": "overparam.jobs.gather:summarised",
    "sweep": "overparam.jobs.gather:swept",
    "robustness": "overparam.reporting.robustness",
    CHECK: "overparam.reporting.check:checked",
}


@dataclass(frozen=True, eq=False)
class Step:
    """Makes `outputs` from `sources`, as one rule does. `recipe` digests its code and settings.

    When it is done it writes a manifest, which says what it made and from what. `dependencies` only
    serve to say what has changed. A step that calls a user's code has that code's `inputs`.
    """

    manifest: Path
    recipe: str
    sources: Sequence[Path]
    outputs: Sequence[Path]
    dependencies: Callable[[], Dependencies]
    inputs: Inputs | None = None

    def is_current(self) -> bool:
        """Whether the outputs are what this recipe made of these sources."""
        if (manifest := _read(self.manifest)).get("recipe") != self.recipe:
            return False
        now = digest(_checksums(self.sources)), _checksums(self.outputs)
        return (manifest["sources"], manifest["outputs"]) == now

    @contextmanager
    def making(self) -> Iterator[None]:
        """Wraps the making of the outputs, and writes the manifest once they are complete."""
        waited_for = f"another process, which makes {self.outputs[0]}"
        with waiting_for(self.manifest.with_suffix(".lock"), waited_for):
            sources = digest(_checksums(self.sources))
            with nullcontext() if self.inputs is None else self._in_own_folder(self.inputs):
                yield
            manifest = {
                "recipe": self.recipe,
                "sources": sources,
                "outputs": _checksums(self.outputs),
                "dependencies": self.dependencies(),
                "runs": sorted({path.stem for path in self.sources if path.is_relative_to(RUNS)}),
            }
            write_text(self.manifest, json.dumps(manifest))

    def _in_own_folder(self, inputs: Inputs) -> AbstractContextManager[None]:
        """The user's code finds its inputs and the runs' files, and we find ours as usual."""
        folder = RUNS.parent / self.manifest.parent.name / f"{self.manifest.stem}.files"
        shutil.rmtree(folder, ignore_errors=True)
        ours = [*self.sources, *self.outputs, RUNS, CONFIG, RECORD]
        (built := self.outputs[-1].parent).mkdir(parents=True, exist_ok=True)
        return working_in(folder, inputs, ours, [RUNS.parent, built.parent])


class Steps:
    """A plan's steps, each worked out when it is first asked for."""

    def __init__(self, plan: Plan, targets: Collection[str] = ()) -> None:
        self.plan, self.targets, self.names = plan, targets, [*plan.exhibits, *SWEEPS]
        self.gather, self.draw = cache(self._gather), cache(self._draw)
        self.judge, self.page = cache(self._judge), cache(self._page)
        self.is_stale, self._causes = cache(self._is_stale), cache(self._find_causes)
        self.verdict_files = [
            plan.parquet("claims"),
            plan.figures / "review.md",
            plan.figures / "claims.tex",
        ]
        self._makers: dict[Path, Callable[[], Step]] = {
            plan.parquet("claims"): self.judge,
            plan.parquet(CHECK): partial(self.gather, CHECK),
        }
        for name in self.names:
            self._makers[plan.parquet(name)] = partial(self.gather, name)
            self._makers |= dict.fromkeys(plan.drawings(name), partial(self.draw, name))

    def robustness(self) -> Path:
        """This folder's test of robustness, if it is asked for or up to date; else the recorded."""
        here = self.plan.parquet("robustness")
        if "robustness" in self.targets or (
            here.exists() and not self.is_stale(self.draw("robustness"))
        ):
            return here
        return RECORD / here.name

    def made(self, paths: Iterable[Path]) -> list[Path]:
        """Those of `paths` that a step makes."""
        return [path for path in paths if path in self._makers]

    def why_stale(self, step: Step) -> str:
        """What has changed since the step was done, in a few words."""
        causes = self._causes(step)
        more = f"; and {len(causes) - MOST_CAUSES} more" if len(causes) > MOST_CAUSES else ""
        return "; ".join(causes[:MOST_CAUSES]) + more

    def _find_causes(self, step: Step) -> list[str]:
        if not (manifest := _read(step.manifest)):
            exists = step.outputs[0].exists()
            return ["there is no record of how it was made" if exists else "not made yet"]
        earlier = (self._makers[path]() for path in self.made(step.sources))
        inherited = [
            cause for each in earlier if self.is_stale(each) for cause in self._causes(each)
        ]
        own = changed_dependencies(manifest.get("dependencies", {}), step.dependencies())
        if causes := [*own, *inherited]:
            return unique(causes)
        if manifest["recipe"] != step.recipe:
            return ["a setting changed"]
        if manifest["outputs"] != _checksums(step.outputs):
            return [f"a file of {step.outputs[0].stem} is missing, damaged or edited"]
        if manifest["runs"]:
            return ["a run is missing, damaged or new"]
        return ["the numbers changed"]

    def _is_stale(self, step: Step) -> bool:
        earlier = (self._makers[path]() for path in self.made(step.sources))
        return not step.is_current() or any(map(self.is_stale, earlier))

    def _gather(self, name: str) -> Step:
        parts = self.plan.parts(name)
        summaries = {EXHIBITS[part.exhibit].summary for part in parts}
        code = [GATHERING.get(name, GATHERING[""]), *sorted(filter(None, summaries))]
        columns: list[Any] = [
            [p.columns, *([run.key, p.plan.columns(p.exhibit, run)] for run in p.runs)]
            for p in parts
        ]
        studies = (EXHIBITS[part.exhibit] for part in parts if EXHIBITS[part.exhibit].study)
        columns += [[exhibit.outcome] for exhibit in studies]  # It decides which runs diverged.
        sources = list(dict.fromkeys(run.path for run in self.plan.runs_of(name)))
        judging = [study.name for study in self.plan.studies if name == CHECK]
        if name == CHECK:
            columns += [self.plan.settings.claim, self._user_code(judging)]
            sources += [RECORD / "claims.parquet", RECORD / "robustness.parquet"]
        outputs, digests = [self.plan.parquet(name)], partial(dependencies_of_runs, self.plan, name)
        return self._step(f"{name}-gather", code, columns, sources, outputs, digests, judging)

    def _draw(self, name: str) -> Step:
        plan, exhibit = self.plan, (EXHIBITS | SWEEPS)[name]
        code = [plan.plot(name), *writing_code(exhibit)]
        settings = [exhibit.title, asdict(plan.look(name))]
        digests = {"the style": digest(settings)} | self._user_code([exhibit.study])
        files = [plan.parquet(name)], plan.drawings(name)
        return self._step(f"{name}-draw", code, digests, *files, digests.copy, [exhibit.study])

    def _judge(self) -> Step:
        plan = self.plan
        code = [f"overparam.reporting.judging:{name}" for name in ("verdicts", "write_verdicts")]
        sources = [plan.parquet(name) for name in plan.reviewed]
        sources += [tries := self.robustness(), RECORD / "claims.parquet"]
        sources += plan.drawings("robustness") if tries in self._makers else []
        users = self._user_code(studies := [study.name for study in plan.studies])
        settings = [self._commands(), users]
        return self._step(
            "claims", code, settings, sources, self.verdict_files, users.copy, studies
        )

    def _page(self) -> Step:
        plan, code = self.plan, ["overparam.reporting.judging:present"]
        sources = [plan.parquet("claims"), PACKAGE / "review" / "page.html"]
        tested_here = self.robustness() in self._makers
        for name in [*plan.reviewed, "robustness"] if tested_here else plan.reviewed:
            sources += [plan.parquet(name), *plan.drawings(name)]
        page, studies = [plan.figures / "index.html"], [study.name for study in plan.studies]
        return self._step("page", code, self._commands(), sources, page, studies=studies)

    def _user_code(self, studies: Collection[str]) -> Dependencies:
        return {
            f"{study.name}.py": study.source.whole_digest()
            for study in self.plan.studies
            if study.name in studies
        } | _as_dependencies(self._inputs(studies) or {})

    def _inputs(self, studies: Collection[str]) -> Inputs | None:
        """All that these studies may read when they draw and judge, or None without a study."""
        found = [s.inputs(s.source.code.strings) for s in self.plan.studies if s.name in studies]
        return {name: each[name] for each in found for name in each} if found else None

    def _commands(self) -> list[Any]:
        return [commands(self.plan, name) for name in self.plan.reviewed]

    def _step(
        self,
        name: str,
        code: list[str],
        settings: Any,
        sources: list[Path],
        outputs: list[Path],
        digests: Callable[[], Dependencies] = dict,
        studies: Collection[str] = (),
    ) -> Step:
        of_code = digest([code, code_digest(*code)])
        return Step(
            _manifest(self.plan.results, name),
            digest([of_code, settings]),
            sources,
            outputs,
            lambda: digests() | {"the code": of_code},
            self._inputs(studies),
        )


def runs_behind(parquet: Path) -> set[str] | None:
    """The keys of the runs that an exhibit's parquet was made from, if its manifest has them."""
    manifest = _read(_manifest(parquet.parent, f"{parquet.stem}-gather"))
    return set(manifest["runs"]) if manifest.get("outputs") == _checksums([parquet]) else None


def _manifest(results: Path, name: str) -> Path:
    return STATE / "steps" / results.name / f"{name}.json"


def _read(manifest: Path) -> dict[str, Any]:
    """A manifest, or nothing where it is missing or damaged."""
    with suppress(OSError, ValueError):
        return dict(json.loads(manifest.read_bytes()))
    return {}


def _checksums(paths: Sequence[Path]) -> list[str | None]:
    return [hashlib.sha256(p.read_bytes()).hexdigest() if p.exists() else None for p in paths]
