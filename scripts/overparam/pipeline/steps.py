"""The steps after the runs, and whether each is up to date, judged by content and never by time."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from overparam.catalog.exhibits import EXHIBITS
from overparam.locations import PACKAGE, REFERENCE, ROOT
from overparam.pipeline.atomic import write_text
from overparam.pipeline.code import code_digest, digest
from overparam.pipeline.commands import commands
from overparam.pipeline.plan import STATE, Plan


@dataclass(frozen=True)
class Step:
    """Makes `outputs` from `sources`. `recipe` digests its code and its settings."""

    receipt: Path
    recipe: str
    sources: Sequence[Path]
    outputs: Sequence[Path]

    def is_current(self) -> bool:
        """Whether the outputs are what this recipe made of these sources."""
        expected = self._receipt_text(_checksums(self.sources))
        return self.receipt.exists() and self.receipt.read_bytes() == expected.encode()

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


def gather(plan: Plan, exhibit: str) -> Step:
    """Runs to an exhibit's parquet."""
    runs, summary = plan.runs[exhibit], EXHIBITS[exhibit].summary
    code = code_digest(
        "overparam.pipeline.gather", *([f"overparam.summaries.{summary}"] if summary else [])
    )
    recipe = digest([code, summary, [plan.columns(exhibit, run) for run in runs]])
    sources = [run.path for run in runs]
    return Step(_receipt(plan, f"{exhibit}-gather"), recipe, sources, [plan.parquet(exhibit)])


def draw(plan: Plan, exhibit: str) -> Step:
    """An exhibit's parquet to its figure or table."""
    code = code_digest("overparam.plots.render", f"overparam.plots.{exhibit}")
    receipt = _receipt(plan, f"{exhibit}-draw")
    return Step(receipt, code, [plan.parquet(exhibit)], plan.drawings(exhibit))


def judge(plan: Plan) -> Step:
    """The exhibits' parquet to the verdicts."""
    recipe = digest([code_digest("overparam.review.verdicts"), commands(plan)])
    sources = [plan.parquet(name) for name in plan.reviewed]
    return Step(_receipt(plan, "claims"), recipe, sources, [plan.parquet("claims")])


def page(plan: Plan) -> Step:
    """Everything to the reviewer's page."""
    recipe = digest([code_digest("overparam.review.page"), commands(plan)])
    sources = [plan.parquet("claims"), PACKAGE / "review" / "page.html"]
    for name in plan.reviewed:
        sources += [plan.parquet(name), *plan.drawings(name), ROOT / REFERENCE / f"{name}.parquet"]
    return Step(_receipt(plan, "page"), recipe, sources, [plan.figures / "index.html"])


def _receipt(plan: Plan, name: str) -> Path:
    return STATE / "steps" / plan.results.name / f"{name}.receipt"


def _checksums(paths: Sequence[Path]) -> list[str | None]:
    return [hashlib.sha256(p.read_bytes()).hexdigest() if p.exists() else None for p in paths]
