"""How a user declares runs and exhibits."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

MOST_RUNS = 10_000


@dataclass(frozen=True)
class Grid:
    """One run of `function` for each combination of the values in `axes`."""

    function: Callable[..., Any]
    axes: Mapping[str, list[Any]]


def grid(function: Callable[..., Any], /, **axes: Any) -> Grid:
    """One run of `function` for each combination of the values that its arguments are given.

    Each keyword has a list or a range of values, or one value. A value is a number, a string, a
    boolean, None, a path, a numpy array, or a list, a tuple, a set or a dict of those, and reaches
    the function unchanged. The function returns a dict for one row, or a list of dicts or a
    DataFrame for several.

    The argument `data` names a data set, "mnist" or "cifar10", and the function gets its images.
    """
    return Grid(function, {name: as_axis(values) for name, values in axes.items()})


def takes_our_device(function: Callable[..., Any]) -> bool:
    """Whether it has an argument `device`, with no default but one that we could choose."""
    if not (parameter := inspect.signature(function).parameters.get("device")):
        return False
    return parameter.default is parameter.empty or str(parameter.default) in ("None", "cpu", "cuda")


def as_axis(values: Any) -> list[Any]:
    """The values that an argument goes through. Of too many, just enough to refuse them."""
    values = values.tolist() if hasattr(values, "tolist") else values
    several = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
    if isinstance(values, set | frozenset):
        return sorted(values, key=lambda value: (type(value).__name__, value))
    return list(islice(values, MOST_RUNS + 1)) if several else [values]


@dataclass(frozen=True, kw_only=True)
class Exhibit:
    """One figure or table of your own. Give it either `draw` or `table`.

    Attributes:
        name: Its target, and the name of its files.
        runs: A `grid`, or a list of them.
        draw: `draw(rows, axes)` plots the runs' rows. `axes` is one matplotlib Axes, or a list of
            them if there are several `panels`.
        table: `table(rows)` returns the DataFrame to print.
        title: Its heading on the page, and the start of its caption.
        note: What a reader must know, printed under it.
        panels: The number of panels.
        outcome: The column that a sweep shows, unless the setting `sweep.outcome` names another.
        seconds: A rough time of one run. Shorter runs share a job, and a cluster's time limit is
            five times this, plus five minutes.
    """

    name: str
    runs: Grid | Sequence[Grid]
    draw: Callable[[Any, Any], object] | None = None
    table: Callable[[Any], Any] | None = None
    title: str = ""
    note: str = ""
    panels: int = 1
    outcome: str = ""
    seconds: float = 20

    @property
    def heading(self) -> str:
        return self.title or self.name.replace("_", " ").capitalize()

    @property
    def grids(self) -> list[Grid]:
        return list(self.runs) if isinstance(self.runs, list | tuple) else [self.runs]  # type: ignore[list-item]
