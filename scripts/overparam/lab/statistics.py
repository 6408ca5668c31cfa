"""Our statistics for a user's claim, which remember how many values they took as independent."""

from typing import Any

from overparam.review import estimates
from overparam.review.estimates import Estimate


class Counted(Estimate):
    """An estimate from `size` independent values."""

    size: int


def mean(values: Any) -> Estimate:
    """The mean of one value for each run, with Student's 95% interval."""
    return _counted(estimates.mean(values), len(values))


def log_slope(x: Any, y: Any) -> Estimate:
    """The slope of log y on log x, from one point for each run, with Student's 95% interval."""
    return _counted(estimates.log_slope(x, y), len(y))


def _counted(estimate: Estimate, size: int) -> Counted:
    counted = Counted(*estimate)
    counted.size = size
    return counted
