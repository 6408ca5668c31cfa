"""The steps after the runs, and whether each is up to date, judged by content and never by time."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from filelock import FileLock

from overparam.pipeline.catalog import EXHIBITS
from overparam.pipeline.commands import commands
from overparam.pipeline.plan import Plan
from overparam.store.atomic import write_text
from overparam.store.code import code_digest, digest
from overparam.store.locations import PACKAGE, REFERENCE, ROOT, STATE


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

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.gather, self.draw = cache(self._gather), cache(self._draw)
        self.judge, self.page = cache(self._judge), cache(self._page)
        self.is_stale = cache(self._is_stale)
        self._makers: dict[Path, Callable[[], Step]] = {plan.parquet("claims"): self.judge}
        for name in EXHIBITS:
            self._makers[plan.parquet(name)] = partial(self.gather, name)
            self._makers |= dict.fromkeys(plan.drawings(name), partial(self.draw, name))

    def made(self, paths: Iterable[Path]) -> list[Path]:
        """Those of `paths` that a step makes."""
        return [path for path in paths if path in self._makers]

    def _is_stale(self, step: Step) -> bool:
        earlier = (self._makers[path]() for path in self.made(step.sources))
        return not step.is_current() or any(map(self.is_stale, earlier))

    def _gather(self, exhibit: str) -> Step:
        plan, summary = self.plan, EXHIBITS[exhibit].summary
        runs = plan.runs[exhibit]
        code = ["overparam.pipeline.gather:summarised", *([summary] if summary else [])]
        columns = [plan.columns(exhibit, run) for run in runs]
        sources = [run.path for run in runs]
        return self._step(f"{exhibit}-gather", code, columns, sources, [plan.parquet(exhibit)])

    def _draw(self, exhibit: str) -> Step:
        plan, code = self.plan, ["overparam.drawing.export:render", EXHIBITS[exhibit].draw]
        return self._step(
            f"{exhibit}-draw", code, None, [plan.parquet(exhibit)], plan.drawings(exhibit)
        )

    def _judge(self) -> Step:
        plan, code = self.plan, ["overparam.review.verdicts", "overparam.pipeline.ledger"]
        sources = [plan.parquet(name) for name in plan.reviewed]
        return self._step("claims", code, commands(plan), sources, [plan.parquet("claims")])

    def _page(self) -> Step:
        plan = self.plan
        sources = [plan.parquet("claims"), PACKAGE / "review" / "page.html"]
        for name in plan.reviewed:
            recorded = ROOT / REFERENCE / f"{name}.parquet"
            sources += [plan.parquet(name), *plan.drawings(name), recorded]
        outputs = [plan.figures / "index.html"]
        return self._step("page", ["overparam.review.page"], commands(plan), sources, outputs)

    def _step(
        self, name: str, code: list[str], settings: Any, sources: list[Path], outputs: list[Path]
    ) -> Step:
        receipt = STATE / "steps" / self.plan.results.name / f"{name}.receipt"
        return Step(receipt, digest([code, code_digest(*code), settings]), sources, outputs)


def _checksums(paths: Sequence[Path]) -> list[str | None]:
    return [hashlib.sha256(p.read_bytes()).hexdigest() if p.exists() else None for p in paths]
