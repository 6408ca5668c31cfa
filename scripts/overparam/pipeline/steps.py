"""The steps after the runs, and whether each is up to date, judged by content and never by time."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from filelock import FileLock

from overparam.pipeline.catalog import EXHIBITS, SURVEYS
from overparam.pipeline.commands import commands
from overparam.pipeline.looks import writing_code
from overparam.pipeline.plan import Plan
from overparam.store.atomic import write_text
from overparam.store.code import code_digest, digest
from overparam.store.locations import PACKAGE, REFERENCE, ROOT, STATE

GATHERING = {
    "": "overparam.pipeline.gather:summarised",
    "sweep": "overparam.pipeline.gather:swept",
    "robustness": "overparam.pipeline.robustness",
}


@dataclass(frozen=True, eq=False)
class Step:
    """Makes `outputs` from `sources`. `recipe` digests its code and its settings."""

    receipt: Path
    recipe: str
    sources: Sequence[Path]
    outputs: Sequence[Path]

    def is_current(self) -> bool:
        """Whether the outputs are what this recipe made of these sources."""
        if not self.receipt.exists():
            return False
        return self.receipt.read_bytes() == self._receipt_text(_checksums(self.sources)).encode()

    @contextmanager
    def making(self) -> Iterator[None]:
        """Wraps the making of the outputs, and writes the receipt once they are complete."""
        self.receipt.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.receipt.with_suffix(".lock")):
            sources = _checksums(self.sources)
            yield
            write_text(self.receipt, self._receipt_text(sources))

    def _receipt_text(self, sources: list[str | None]) -> str:
        return digest([self.recipe, sources, _checksums(self.outputs)])


class Steps:
    """A plan's steps, each worked out when it is first asked for."""

    def __init__(self, plan: Plan, targets: Collection[str] = ()) -> None:
        self.plan, self.targets, self.names = plan, targets, [*EXHIBITS, *SURVEYS]
        self.gather, self.draw = cache(self._gather), cache(self._draw)
        self.judge, self.page = cache(self._judge), cache(self._page)
        self.is_stale = cache(self._is_stale)
        self.verdict_files = [
            plan.parquet("claims"),
            plan.figures / "review.md",
            plan.figures / "claims.tex",
        ]
        self._makers: dict[Path, Callable[[], Step]] = {plan.parquet("claims"): self.judge}
        for name in self.names:
            self._makers[plan.parquet(name)] = partial(self.gather, name)
            self._makers |= dict.fromkeys(plan.drawings(name), partial(self.draw, name))

    def robustness(self) -> Path:
        """This folder's test of robustness, if it is asked for or up to date; else the recorded."""
        own = self.plan.parquet("robustness")
        if "robustness" in self.targets or (
            own.exists() and not self.is_stale(self.draw("robustness"))
        ):
            return own
        return ROOT / REFERENCE / own.name

    def made(self, paths: Iterable[Path]) -> list[Path]:
        """Those of `paths` that a step makes."""
        return [path for path in paths if path in self._makers]

    def _is_stale(self, step: Step) -> bool:
        earlier = (self._makers[path]() for path in self.made(step.sources))
        return not step.is_current() or any(map(self.is_stale, earlier))

    def _gather(self, name: str) -> Step:
        parts = self.plan.parts(name)
        summaries = {EXHIBITS[part.exhibit].summary for part in parts}
        code = [GATHERING.get(name, GATHERING[""]), *sorted(filter(None, summaries))]
        columns = [[p.columns, *(p.plan.columns(p.exhibit, run) for run in p.runs)] for p in parts]
        sources = [run.path for run in self.plan.runs_of(name)]
        return self._step(f"{name}-gather", code, columns, sources, [self.plan.parquet(name)])

    def _draw(self, name: str) -> Step:
        plan, exhibit = self.plan, (EXHIBITS | SURVEYS)[name]
        code = [exhibit.draw, *writing_code(exhibit)]
        settings = [exhibit.title, asdict(plan.look(name))]
        return self._step(f"{name}-draw", code, settings, [plan.parquet(name)], plan.drawings(name))

    def _judge(self) -> Step:
        plan = self.plan
        code = [f"overparam.pipeline.judging:{name}" for name in ("verdicts", "write_verdicts")]
        sources = [plan.parquet(name) for name in plan.reviewed]
        sources += [tries := self.robustness(), ROOT / REFERENCE / "claims.parquet"]
        sources += plan.drawings("robustness") if tries in self._makers else []
        return self._step("claims", code, self._commands(), sources, self.verdict_files)

    def _page(self) -> Step:
        plan, code = self.plan, ["overparam.pipeline.judging:present"]
        sources = [plan.parquet("claims"), PACKAGE / "review" / "page.html"]
        for name in [*plan.reviewed, *["robustness"] * (self.robustness() in self._makers)]:
            sources += [plan.parquet(name), *plan.drawings(name)]
        return self._step("page", code, self._commands(), sources, [plan.figures / "index.html"])

    def _commands(self) -> list[Any]:
        return [commands(self.plan, name) for name in self.plan.reviewed]

    def _step(
        self, name: str, code: list[str], settings: Any, sources: list[Path], outputs: list[Path]
    ) -> Step:
        receipt = STATE / "steps" / self.plan.results.name / f"{name}.receipt"
        return Step(receipt, digest([code, code_digest(*code), settings]), sources, outputs)


def _checksums(paths: Sequence[Path]) -> list[str | None]:
    return [hashlib.sha256(p.read_bytes()).hexdigest() if p.exists() else None for p in paths]
