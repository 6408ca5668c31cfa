"""What a claim is, and how an interval becomes a verdict."""

import math
from collections.abc import Callable, Mapping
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
        refuted = "" if self.refuted_above is None else f"; refuted above {self.refuted_above:.3g}"
        return f"{'below' if self.strict else 'at most'} {self.most:.3g}{refuted}"


def above(least: float) -> Criterion:
    return Criterion(least=least, strict=True)


def below(most: float) -> Criterion:
    return Criterion(most=most, strict=True)


def at_most(most: float, refuted_above: float | None = None) -> Criterion:
    return Criterion(most=most, refuted_above=refuted_above)


@dataclass(frozen=True)
class Claim:
    """One claim about the rows of `exhibit` that match `where`. `says` is our paraphrase.

    `needs_training` rules out briefly trained networks. `testable_at` is the least scale with real
    data that tests the claim.
    """

    id: str
    exhibit: str
    place: str
    says: str
    statistic: str
    measure: Callable[[pd.DataFrame], Estimate]
    criterion: Criterion
    where: Mapping[str, Any] = field(default_factory=dict)
    paper: float = math.nan
    remark: str = ""
    needs_training: bool = False
    testable_at: str = "laptop"
