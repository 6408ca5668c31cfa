"""What a study declares about each of its figures and tables."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from overparam.store.runs import Run


@dataclass(frozen=True)
class Exhibit:
    """One figure or table.

    `draw` turns its rows into a figure or a table, and `summary` reshapes its runs' rows first.
    Each is a "module:function", which only the job that needs it imports. `blocks` are the settings
    that it depends on. `borrows` says that the paper states those for another exhibit, so here
    they are our choice. `addition` says that the papers have no such exhibit.
    """

    name: str
    title: str
    runs: Callable[[Any], Iterable[Run]]
    blocks: tuple[str, ...]
    draw: str
    summary: str | None = None
    addition: bool = False
    borrows: bool = False

    @property
    def suffixes(self) -> tuple[str, str]:
        """The endings of its files; the first is the one that a screen shows."""
        return ("md", "tex") if self.name.startswith("table") else ("png", "pdf")
