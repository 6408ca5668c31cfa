"""A statistic with its 95% interval. An interval that the data cannot give is NaN."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

RESAMPLES = 2000


class Estimate(NamedTuple):
    """Our value, and the ends of its interval."""

    value: float
    low: float = math.nan
    high: float = math.nan

    def in_words(self) -> str:
        """The value to three digits, with its interval if it has one."""
        value, low, high = (f"{number + 0:.3g}" for number in self)
        if math.isnan(self.value):
            return "-"
        return value if math.isnan(self.low) or low == high else f"{value} ({low} to {high})"


def exact(value: float) -> Estimate:
    """A value that no sampling touches."""
    return Estimate(value, value, value)


def mean(values: Any) -> Estimate:
    """The mean of independent values, with Student's interval."""
    x = np.asarray(values, dtype=float)
    if len(x) < 2:
        return Estimate(x.mean() if len(x) else math.nan)
    return _student(x.mean(), stats.sem(x), len(x) - 1)


def proportion(outcomes: Any) -> Estimate:
    """The fraction of independent outcomes that are true, with Clopper and Pearson's interval."""
    test = stats.binomtest(int(np.sum(outcomes)), len(outcomes))
    return Estimate(test.statistic, *test.proportion_ci())


def slope(x: Any, y: Any) -> Estimate:
    """The least squares slope of y on x over independent runs, with Student's interval."""
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    if len(set(x)) < 2 or not np.isfinite(y).all():
        return Estimate(math.nan)
    fit = stats.linregress(x, y)
    return _student(fit.slope, fit.stderr if np.ptp(y) else 0, len(x) - 2)


def log_slope(x: Any, y: Any) -> Estimate:
    """The slope of log y on log x."""
    return slope(np.log(np.asarray(x, dtype=float)), np.log(np.asarray(y, dtype=float)))


def ratio_difference(first: Any, second: Any) -> Estimate:
    """sum(a) / sum(b) over the (a, b) rows of `first`, less that of `second`, by the bootstrap."""
    first, second = np.asarray(first), np.asarray(second)

    def difference(i: Any, j: Any, axis: int = -1) -> Any:
        (a, b), (c, d) = first.T[:, i].sum(axis), second.T[:, j].sum(axis)
        return a / b - c / d

    rows = np.arange(len(first)), np.arange(len(second))
    found = stats.bootstrap(rows, difference, n_resamples=RESAMPLES, method="percentile", rng=0)
    return Estimate(difference(*rows), *found.confidence_interval)


def _student(value: float, error: float, freedom: int) -> Estimate:
    low, high = stats.t.interval(0.95, freedom)
    return Estimate(value, value + low * error, value + high * error)
