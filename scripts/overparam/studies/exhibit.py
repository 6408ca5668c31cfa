"""What a study declares about each of its figures and tables, and about a run's cost."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypedDict

from overparam.store.runs import Run


class Outcome(NamedTuple):
    """What a sweep draws: `column` for each value of `by`, where the columns `at` are largest."""

    column: str
    by: tuple[str, ...] = ()
    at: tuple[str, ...] = ()


@dataclass(frozen=True)
class ExhibitEntry:
    """One figure or table.

    `runs` gives its runs under some settings, of which it depends on the `blocks`. `borrows` says
    that the paper states those for another exhibit, so here they are our choice. `addition` says
    that the papers have no such exhibit. A user's exhibit names its `study`.

    The function of the exhibit's name in its study's plots.py draws it. `more` names one there that
    draws a second picture for the page, and `summary` one in summary.py that first reshapes the
    runs' rows. The catalogue turns all three into "module:function", which only a job imports.
    """

    name: str
    title: str
    runs: Callable[[Any], Iterable[Run]]
    blocks: tuple[str, ...]
    draw: str = ""
    outcome: Outcome | None = None
    summary: str = ""
    more: str = ""
    addition: bool = False
    borrows: bool = False
    by_default: bool = True
    study: str = ""

    def within(self, package: str | None) -> "ExhibitEntry":
        """The exhibit, with its functions in the study that is that package."""
        return replace(
            self,
            draw=f"{package}.plots:{self.name}",
            summary=self.summary and f"{package}.summary:{self.summary}",
            more=self.more and f"{package}.plots:{self.more}",
        )

    @property
    def is_table(self) -> bool:
        return self.draw.endswith(":table") if self.study else self.name.startswith("table")


class Cost(TypedDict):
    """A run's seconds on one core, and the bytes of its arrays by the settings that size them."""

    seconds: float
    memory: dict[str, float]
