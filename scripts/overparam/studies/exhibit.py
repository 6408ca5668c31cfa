"""What a study declares about each of its figures and tables, and about a run's cost."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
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

    `draw` turns its rows into a figure or a table, and `summary` reshapes its runs' rows first.
    Each is a "module:function", which only the job that needs it imports. `blocks` are the settings
    that it depends on. `borrows` says that the paper states those for another exhibit, so here
    they are our choice. `addition` says that the papers have no such exhibit. `more` draws a
    second picture of the same rows, which the page offers beneath the figure.

    It is recorded from the scales in `recorded_from`, each value of the column `part` by itself.
    `part_setting` is the block and the key that list those values, if a setting does.
    It is recorded once under each of the settings in `recorded_with`, and the "module:function"
    `before_recording` then sees all those rows together.

    A user's exhibit names its `study`.
    """

    name: str
    title: str
    runs: Callable[[Any], Iterable[Run]]
    blocks: tuple[str, ...]
    draw: str
    outcome: Outcome | None = None
    summary: str | None = None
    more: str | None = None
    addition: bool = False
    borrows: bool = False
    by_default: bool = True
    recorded_from: tuple[str, ...] = ("quick", "laptop", "paper")
    recorded_with: tuple[Mapping[str, Any], ...] = ({},)
    before_recording: str | None = None
    part: str | None = None
    part_setting: tuple[str, str] | None = None
    study: str = ""

    @property
    def is_table(self) -> bool:
        return self.draw.endswith(":table") if self.study else self.name.startswith("table")


class Cost(TypedDict):
    """A run's seconds on one core, and the bytes of its arrays by the settings that size them."""

    seconds: float
    memory: dict[str, float]
