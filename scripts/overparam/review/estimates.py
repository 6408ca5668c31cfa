"""A statistic with its 95% interval. An interval that the data cannot give is NaN."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

RESAMPLES = 2000


class Estimate(NamedTuple):
    """Our value, and the ends of its interval."""

    value: float
    low: float = math.nan
    high: float = math.nan


def exact(value: float) -> Estimate:
    """A value that no sampling touches."""
    return Estimate(value, value, value)


def mean(values: Any) -> Estimate:
    """The mean of independent values, with Student's interval."""
    x = np.asarray(values, dtype=float)
    if len(x) < 2:
        return Estimate(x.mean() if len(x) else math.nan)
    return _student(x.mean(), x.std(ddof=1) / len(x) ** 0.5, len(x) - 1)


def log_slope(x: Any, y: Any) -> Estimate:
    """The least squares slope of log y on log x over independent runs, with Student's interval."""
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    if len(set(x)) < 2 or not (np.isfinite(y) & (y > 0)).all():
        return Estimate(math.nan)
    u, v = np.log(x) - np.log(x).mean(), np.log(y) - np.log(y).mean()
    slope, freedom = u @ v / (u @ u), len(x) - 2
    if not freedom:
        return Estimate(slope)
    return _student(slope, math.sqrt(((v - slope * u) ** 2).sum() / freedom / (u @ u)), freedom)


def ratio_difference(first: Any, second: Any) -> Estimate:
    """sum(a) / sum(b) over the (a, b) rows of `first`, less that of `second`, by the bootstrap."""
    draws, values, resampled = np.random.default_rng(0), [], []
    for rows in (np.asarray(first), np.asarray(second)):
        sums = rows[draws.integers(len(rows), size=(RESAMPLES, len(rows)))].sum(axis=1)
        values.append(rows[:, 0].sum() / rows[:, 1].sum())
        resampled.append(sums[:, 0] / sums[:, 1])
    return Estimate(
        values[0] - values[1], *np.quantile(resampled[0] - resampled[1], [0.025, 0.975])
    )


def _student(value: float, error: float, freedom: int) -> Estimate:
    half = stdtrit(freedom, 0.975) * error
    return Estimate(value, value - half, value + half)
