"""Checks a recommended setting by real runs, in each way in which people draw batches."""

from collections.abc import Iterator
from typing import NamedTuple

from torch import Tensor

from overparam.review.estimates import Estimate, mean
from overparam.volterra.training import final_errors

SECONDS = 5  # The number of runs is chosen so that one way of drawing takes about this long.
CELLS = 25_000_000  # Of all runs' batches together.
FAR_ABOVE = 2  # The factor by which the runs may end above the prediction.
UNLEARNT = 0.1  # The share of the start's error above the floor that uneven epochs may leave.
DIVERGED = 1.1  # The factor by which they may end above their start, if there is little to learn.
ROUNDING = 1e-12  # Of the error at the start. A smaller excess cannot be measured.


class Setting(NamedTuple):
    """Arguments of torch.optim.SGD."""

    lr: float
    momentum: float
    nesterov: bool


class TrialResult(NamedTuple):
    """The runs' error above the floor, and its ratio to the predicted one."""

    excess: Estimate
    ratio: float
    diverged: bool
    at_floor: bool
    passed: bool

    def __str__(self) -> str:
        if self.diverged:
            return "diverged"
        if self.at_floor:
            return "at the floor, to rounding"
        value, low, high = self.excess
        interval = f" ({max(low, 0):.3g} to {high:.3g})" if low < high else ""
        return f"{value:.3g}{interval}, {self.ratio:.3g} times predicted"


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

    @property
    def mean_batch_size(self) -> float:
        """The harmonic mean over the steps, if each epoch ends with the rows that are left over."""
        whole, left_over = divmod(len(self.X), self.batch_size)
        if not (short := self.steps // (whole + 1) if left_over else 0):
            return self.batch_size
        return self.steps / ((self.steps - short) / self.batch_size + short / left_over)

    def outcomes(self, setting: Setting, predicted: float) -> Iterator[tuple[str, TrialResult]]:
        """Each way of drawing batches by its name, and what it makes of `setting`."""
        yield "fresh batches", self.outcome(setting, predicted)
        yield "epochs in order", self.outcome(setting, predicted, epochs=True, shuffle=False)
        yield "shuffled epochs", self.outcome(setting, predicted, epochs=True)
        if len(self.X) % self.batch_size:
            yield "  with drop_last", self.outcome(setting, predicted, epochs=True, drop_last=True)

    def outcome(
        self,
        setting: Setting,
        predicted: float,
        *,
        epochs: bool = False,
        shuffle: bool = True,
        drop_last: bool = False,
    ) -> TrialResult:
        """What real runs make of `setting`, whose error above the floor was `predicted`.

        The prediction is for random batches of one size. Epochs in order, or with a short batch,
        may be far above it and still be good, so they also pass if they learn nearly all there is.
        """
        errors = final_errors(
            self.X,
            self.y,
            **setting._asdict(),
            batch_size=self.batch_size,
            steps=self.steps,
            runs=self.runs if shuffle else 1,
            epochs=epochs,
            shuffle=shuffle,
            drop_last=drop_last,
        )
        start = self.y.square().mean().item()
        shares = (errors - self.floor).clamp(0, 1e100 * start) / start  # Of the start.
        excess = mean(shares) if shuffle else Estimate(*3 * [shares.item()])
        ratio = max(excess.value, ROUNDING) / max(predicted / start, ROUNDING)
        diverged = excess.value + self.floor / start > DIVERGED
        has_short_batch = not drop_last and self.mean_batch_size < self.batch_size
        uneven = epochs and (has_short_batch or not shuffle)
        learnt = excess.value <= UNLEARNT * (1 - self.floor / start)
        return TrialResult(
            Estimate(*(start * value for value in excess)),
            ratio,
            diverged,
            at_floor=excess.value < ROUNDING,
            passed=not diverged and (ratio <= FAR_ABOVE or (uneven and learnt)),
        )
