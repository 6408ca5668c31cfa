"""Checks a recommended setting by real runs, in each way in which people draw batches."""

from typing import NamedTuple

from torch import Tensor

from overparam.review.estimates import Estimate, mean
from overparam.volterra.training import final_errors

SECONDS = 5  # The number of runs is chosen so that one way of drawing takes about this long.
CELLS = 25_000_000  # Of all runs' batches together.
FAR_ABOVE = 2  # The factor by which the runs may end above the prediction.
DIVERGED = 1.1  # The factor by which they may end above their start, if there is little to learn.
ROUNDING = 1e-12  # Of the error at the start. A smaller excess cannot be measured.


class Setting(NamedTuple):
    """Arguments of torch.optim.SGD."""

    lr: float
    momentum: float
    nesterov: bool


class Outcome(NamedTuple):
    """The runs' error above the floor, and its ratio to the predicted one."""

    excess: Estimate
    ratio: float
    diverged: bool
    at_floor: bool

    @property
    def passed(self) -> bool:
        return self.ratio <= FAR_ABOVE and not self.diverged

    def __str__(self) -> str:
        if self.diverged:
            return "diverged"
        if self.at_floor:
            return "at the floor, to rounding"
        value, low, high = self.excess
        return f"{value:.3g} ({max(low, 0):.3g} to {high:.3g}), {self.ratio:.3g} times predicted"


class Trials(NamedTuple):
    """A problem to run settings on, and the error of its least squares fit."""

    X: Tensor
    y: Tensor
    floor: float
    batch_size: int
    steps: int

    @property
    def runs(self) -> int:
        """How many runs time and memory allow, from 3 to 100."""
        cells = self.batch_size * self.X.shape[1]
        affordable = int(SECONDS / (self.steps * (3e-5 + 1e-8 * cells)))
        return max(3, min(100, affordable, CELLS // max(cells, len(self.X))))

    def outcome(
        self, setting: Setting, predicted: float, *, epochs: bool = False, drop_last: bool = False
    ) -> Outcome:
        """What real runs make of `setting`, whose error above the floor was `predicted`."""
        errors = final_errors(
            self.X,
            self.y,
            **setting._asdict(),
            batch_size=self.batch_size,
            steps=self.steps,
            runs=self.runs,
            epochs=epochs,
            drop_last=drop_last,
        )
        start = self.y.square().mean().item()
        excess = mean((errors - self.floor).clamp(0, 1e100 * start) / start)  # Of the start.
        return Outcome(
            Estimate(*(start * value for value in excess)),
            ratio=max(excess.value, ROUNDING) / max(predicted / start, ROUNDING),
            diverged=excess.value + self.floor / start > DIVERGED,
            at_floor=excess.value < ROUNDING,
        )
