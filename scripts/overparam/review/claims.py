"""What a claim is, and how an interval becomes a verdict."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from overparam.review.estimates import Estimate

VERDICTS = REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE, NOT_TESTED = (
    "reproduced",
    "not reproduced",
    "inconclusive",
    "not tested",
)
HIDDEN = "The result hides constants, so this tests a growth rate."


@dataclass(frozen=True)
class Criterion:
    """The statistic must lie from `least` to `most`; strictly inside, if `strict`.

    For an asymptotic claim, a miss refutes it only beyond `refuted_above`: affordable sizes cannot
    tell a smaller miss from the constants and logarithms that the claim hides.
    """

    least: float = -math.inf
    most: float = math.inf
    strict: bool = False
    refuted_above: float | None = None

    def verdict(self, estimate: Estimate) -> str:
        """Reproduced if the whole interval meets the criterion, and not if none of it does."""
        _, low, high = estimate
        if self._allows(low) and self._allows(high):
            return REPRODUCED
        most = self.most if self.refuted_above is None else self.refuted_above
        if high < self.least or low > most or (self.strict and (high == self.least or low == most)):
            return NOT_REPRODUCED
        return INCONCLUSIVE

    def _allows(self, value: float) -> bool:
        return self.least < value < self.most if self.strict else self.least <= value <= self.most

    def __str__(self) -> str:
        if self.most == math.inf:
            return f"{'above' if self.strict else 'at least'} {self.least:.3g}"
        if self.least > -math.inf:
            return f"from {self.least:.3g} to {self.most:.3g}"
        refuted = {None: "", math.inf: "; a miss refutes nothing"}.get(
            self.refuted_above, f"; refuted above {self.refuted_above or 0:.3g}"
        )
        return f"{'below' if self.strict else 'at most'} {self.most:.3g}{refuted}"


def above(least: float) -> Criterion:
    return Criterion(least=least, strict=True)


def below(most: float) -> Criterion:
    return Criterion(most=most, strict=True)


def at_most(most: float, refuted_above: float | None = None) -> Criterion:
    return Criterion(most=most, refuted_above=refuted_above)


@dataclass(frozen=True)
class Control:
    """A deliberately wrong version: the claim's rows, or those that `where` picks, changed."""

    says: str
    change: Callable[[pd.DataFrame], pd.DataFrame] = lambda rows: rows
    where: Mapping[str, Any] = field(default_factory=dict)


def instead(says: str, **columns: str) -> Control:
    """The control in which each of `columns` holds another column's values."""
    return Control(says, lambda rows: rows.assign(**{a: rows[b] for a, b in columns.items()}))


def shuffled(column: str, name: str, by: str = "seed") -> Control:
    """The control in which `column` says nothing: its levels rotate among the runs, by seed."""

    def rotated(rows: pd.DataFrame) -> pd.DataFrame:
        level, levels = pd.factorize(rows[column], sort=True)
        turn, turns = pd.factorize(rows[by], sort=True)
        shift = (turn + 0.5) * len(levels) // len(turns)
        return rows.assign(**{column: levels[(level + shift.astype(int)) % len(levels)]})

    return Control(f"the {name} shuffled among the runs", rotated)


@dataclass(frozen=True)
class Claim:
    """One claim about the rows of `exhibit` that match `where`. `says` is our paraphrase.

    `controls` must not pass; a sentence in their place says why there can be none. `untestable`
    gives the reason why some rows cannot decide the claim, or "". `testable_at` is the least scale
    with real data that can. `detail` reports what else the rows show, and `cause` explains a miss.
    A claim `on_published` numbers rests on none of our runs.
    """

    id: str
    exhibit: str
    place: str
    says: str
    statistic: str
    measure: Callable[[pd.DataFrame], Estimate]
    criterion: Criterion
    controls: Sequence[Control] | str
    where: Mapping[str, Any] = field(default_factory=dict)
    paper: float = math.nan
    remark: str = ""
    untestable: Callable[[pd.DataFrame], str] = lambda rows: ""
    testable_at: str = "laptop"
    detail: Callable[[pd.DataFrame], str] = lambda rows: ""
    cause: str = ""
    on_published: bool = False
